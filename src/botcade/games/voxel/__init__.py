"""The voxel sandbox: mobs that follow or flee a player among blocks."""
