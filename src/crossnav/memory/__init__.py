"""The semantic memory: features in voxels, remembered objects, and the POIs of a goal."""
