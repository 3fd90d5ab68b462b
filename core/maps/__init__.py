"""Many paths at once: basins, stability and tuning."""
