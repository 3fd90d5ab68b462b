"""Pictures of results. They need no widget and no display, and may be painted on any thread."""
