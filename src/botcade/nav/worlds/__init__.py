"""Readers of voxel world files."""
