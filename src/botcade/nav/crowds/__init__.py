"""Crowds: units that find their way over a grid, and round each other."""
