"""Depth into voxels, and voxels into walkable cells and frontiers."""
