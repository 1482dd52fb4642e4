"""Paths and fields on grids and voxel worlds."""
