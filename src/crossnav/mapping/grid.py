"""Sparse voxel storage: hashed blocks of 8x8x8 voxels, with no bounds."""

from typing import NamedTuple

import numpy as np

from crossnav.arrays import Bools, Ints
from crossnav.mapping.key_index import KeyIndex, grown

BLOCK = 8
SUBDIVISIONS = 256  # of a voxel's side, for the point that it keeps
FREE = -1  # the evidence of a voxel that was seen through
DOUBTED = 255  # the doubt of a point that any reading replaces
MOST_PASSES = 5
ROOM = 2048  # blocks at the start, enough for a house; memory is not taken until it is written
LAYERS = ("evidence", "across", "top", "doubt", "label", "cell")


class Window(NamedTuple):
    """The grid's layers, and their rows for a box of blocks, so that loops need no hashing."""

    first: Ints  # (3,) the box's lowest block
    rows: Ints  # (X, Y, Z); -1 for a block that does not exist
    evidence: Ints
    across: Ints
    top: Ints
    doubt: Ints
    label: Ints
    cell: Ints


class VoxelGrid:
    """Every layer is indexed by `[block's row, x, y, z]`."""

    def __init__(self, voxel_size: float) -> None:
        self.voxel_size = voxel_size
        self.blocks = KeyIndex()
        shape = (ROOM, BLOCK, BLOCK, BLOCK)
        self.evidence = np.zeros(shape, np.int8)  # above 0 a surface, below 0 free, 0 unknown
        # The highest point seen in the voxel, since a voxel alone cannot measure a riser.
        self.across = np.zeros((*shape, 2), np.uint8)
        self.top = np.zeros(shape, np.uint8)
        # By how much noise may have misplaced that point. A voxel that is no surface has its passes
        # here: the frames whose rays crossed some part of it, less 2 for each that ended one in it.
        self.doubt = np.zeros(shape, np.uint8)
        self.label = np.zeros(shape, np.uint8)  # 0, or a stair's VoxelState
        self.cell = np.zeros(shape, np.int32)  # 0, or 1 + the id of the walkable cell on it

    def reserve(self, blocks: int) -> None:
        self.blocks.reserve(blocks)
        if len(self.blocks) + blocks > len(self.evidence):
            for name in LAYERS:
                setattr(self, name, grown(getattr(self, name), len(self.blocks) + blocks))

    def locate(self, voxels: Ints) -> tuple[Ints, ...]:
        """An index into any layer for (N, 3) voxels, whose blocks are made where missing."""
        self.reserve(int((self.blocks.find(voxels // BLOCK) < 0).sum()))
        return (self.blocks.add(voxels // BLOCK), *(voxels % BLOCK).T)

    def window(self, low: Ints, high: Ints) -> Window:
        """The blocks that hold the voxels from `low` to `high`, both included."""
        first = low // BLOCK
        rows = self.blocks.find_box(first, high // BLOCK - first + 1)
        return Window(first, rows, *(getattr(self, name) for name in LAYERS))

    def window_of(self, first: Ints, wanted: Bools) -> Window:
        """The wanted blocks of a box, which are made where missing. The others' rows are -1."""
        rows = self.blocks.add_box(first, wanted)
        self.reserve(0)
        return Window(first, rows, *(getattr(self, name) for name in LAYERS))
