"""The places where the robot can stand. Each stage that needs them keeps a copy up to date."""

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.mapping.key_index import grown
from crossnav.messages import Cells

# The directions of a cell's links: counter-clockwise from +x, so the odd ones are diagonal.
COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
OBSTACLE, DROP, UNSEEN = range(3)  # the columns of a cell's distances
# What lies on one side of a cell. A dip is air below the feet, whose depth the body may yet take.
# A shadow is a strip too narrow to hide a hazard, with ground that the body can reach beyond it.
# A step is a wall no higher than a riser, told apart only for a body with a true footprint.
OPEN, WALL, DIP, CLIFF, UNKNOWN, SHADOW, STEP = range(7)
COLUMNS = ("positions", "states", "links", "distances", "sides", "walls")
WALL_MIDDLE, WALL_STEPS = 128, 64  # a wall's point: the code of its column's middle, and of a voxel


def wall_offset(codes: Ints) -> Floats:
    """In voxels from the middle of the column beside the cell; 0 where no point is known."""
    return np.where(codes > 0, (codes.astype(float) - WALL_MIDDLE) / WALL_STEPS, 0.0)


class WalkGraph:
    """The columns of `Cells`, indexed by id."""

    def __init__(self) -> None:
        self.count = 0
        self.positions = np.zeros((0, 3), np.float32)
        self.states = np.zeros(0, np.uint8)
        self.links = np.zeros((0, 8), np.int32)
        self.distances = np.zeros((0, 3), np.float32)
        self.sides = np.zeros((0, 8), np.uint8)
        self.walls = np.zeros((0, 8, 2), np.uint8)

    def reserve(self, count: int) -> None:
        self.count = max(self.count, count)
        if count > len(self.states):
            for name in COLUMNS:
                setattr(self, name, grown(getattr(self, name), count, -1 if name == "links" else 0))

    def apply(self, cells: Cells) -> None:
        self.reserve(int(max(cells.ids.max(initial=-1), cells.links.max(initial=-1))) + 1)
        for name in COLUMNS:
            getattr(self, name)[cells.ids] = getattr(cells, name)

    def cells(self, ids: Ints) -> Cells:
        ids = ids.astype(np.int32)
        return Cells(ids, *(getattr(self, name).take(ids, axis=0) for name in COLUMNS))
