"""The window, the figures and the command line."""
