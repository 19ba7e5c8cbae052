"""The places where the robot can stand. Each stage that needs them keeps a copy up to date."""

import numpy as np

from crossnav.arrays import Ints
from crossnav.mapping.key_index import grown
from crossnav.messages import Cells

# The directions of a cell's links: counter-clockwise from +x, so the odd ones are diagonal.
COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
OBSTACLE, DROP, UNSEEN = range(3)  # the columns of a cell's distances


class WalkGraph:
    """The columns of `Cells`, indexed by id."""

    def __init__(self) -> None:
        self.count = 0
        self.positions = np.zeros((0, 3), np.float32)
        self.states = np.zeros(0, np.uint8)
        self.links = np.zeros((0, 8), np.int32)
        self.distances = np.zeros((0, 3), np.float32)

    def reserve(self, count: int) -> None:
        self.count = max(self.count, count)
        self.positions = grown(self.positions, count)
        self.states = grown(self.states, count)
        self.links = grown(self.links, count, -1)
        self.distances = grown(self.distances, count)

    def apply(self, cells: Cells) -> None:
        self.reserve(int(max(cells.ids.max(initial=-1), cells.links.max(initial=-1))) + 1)
        self.positions[cells.ids] = cells.positions
        self.states[cells.ids] = cells.states
        self.links[cells.ids] = cells.links
        self.distances[cells.ids] = cells.distances

    def cells(self, ids: Ints) -> Cells:
        ids = ids.astype(np.int32)
        return Cells(
            ids, self.positions[ids], self.states[ids], self.links[ids], self.distances[ids]
        )
