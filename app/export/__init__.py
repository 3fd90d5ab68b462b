"""Writing figures to files. Only the dialog needs a display."""
