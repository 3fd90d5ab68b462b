"""Widgets that edit the scene, and the canvas that shows a figure."""
