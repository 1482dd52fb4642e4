"""Readers of Tiled, LDtk, text and CSV maps."""
