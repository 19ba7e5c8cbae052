"""The stair masks, lifted to 3D and counted over frames."""

import numpy as np

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.key_index import KeyIndex, grown, voxel_keys
from crossnav.sensing.frame import Frame
from crossnav.sensing.sampling import sample

CELL = 0.2  # m; masks are coarse


class LiftedCue:
    def __init__(self, max_range: float) -> None:
        self._max_range = max_range
        self._index = KeyIndex()
        self._sightings = np.zeros(1, np.int32)

    def add(self, frame: Frame, mask: Bools) -> None:
        if mask.any():
            samples = sample(frame, self._max_range)
            points = samples.points[mask[samples.grid_cells(mask.shape)]]
            rows = self._index.add(voxel_keys(points, CELL))
            self._sightings = grown(self._sightings, len(self._index))
            self._sightings[np.unique(rows)] += 1

    def sightings(self, points: Floats) -> Ints:
        """In how many frames each point lay under the mask."""
        rows = self._index.find(voxel_keys(points, CELL))
        return np.where(rows >= 0, self._sightings[rows], 0)

    def rows(self) -> Ints:
        """Each cell, and its sightings."""
        count = len(self._index)
        return np.column_stack([self._index.keys[:count], self._sightings[:count]])

    def restore(self, rows: Ints) -> None:
        self._index, self._sightings = KeyIndex(), np.zeros(len(rows) + 1, np.int32)
        self._sightings[self._index.add(rows[:, :3])] = rows[:, 3]
