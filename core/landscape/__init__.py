"""Paths over a surface, one at a time."""
