"""What an untrained network does to a signal: measured, predicted and judged."""
