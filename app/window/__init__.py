"""The main window, its menus, and what it remembers between launches."""
