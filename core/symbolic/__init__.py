"""Expressions with exact derivatives: parsing them, and writing them out as Python."""
