"""Sparse voxel storage: hashed blocks of 8x8x8 voxels, with no bounds."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Ints
from crossnav.mapping.key_index import KeyIndex, find_row, grown

BLOCK = 8
SUBDIVISIONS = 256  # of a voxel's side, for the point that it keeps


class VoxelGrid:
    """Every layer is indexed by `[block's row, x, y, z]`."""

    def __init__(self, voxel_size: float) -> None:
        self.voxel_size = voxel_size
        self.blocks = KeyIndex()
        shape = (0, BLOCK, BLOCK, BLOCK)
        self.evidence = np.zeros(shape, np.int8)  # above 0 a surface, below 0 free, 0 unknown
        self.last_hit = np.zeros(shape, np.uint8)  # a frame counter, so that a frame counts once
        # The highest point seen in the voxel, since a voxel alone cannot measure a riser.
        self.across = np.zeros((*shape, 2), np.uint8)
        self.top = np.zeros(shape, np.uint8)
        self.label = np.zeros(shape, np.uint8)  # 0, or a stair's VoxelState
        self.cell = np.zeros(shape, np.int32)  # 0, or 1 + the id of the walkable cell on it

    def reserve(self, blocks: int) -> None:
        self.blocks.reserve(blocks)
        for name in ("evidence", "last_hit", "across", "top", "label", "cell"):
            setattr(self, name, grown(getattr(self, name), len(self.blocks) + blocks))

    def locate(self, voxels: Ints) -> tuple[Ints, ...]:
        """An index into any layer for (N, 3) voxels, whose blocks are made where missing."""
        self.reserve(int((self.blocks.find(voxels // BLOCK) < 0).sum()))
        return (self.blocks.add(voxels // BLOCK), *(voxels % BLOCK).T)

    def window(self, layer: NDArray[Any], low: Ints, high: Ints) -> NDArray[Any]:
        """A dense copy of a layer from voxel `low` up to, but without, voxel `high`."""
        dense = np.zeros(high - low, layer.dtype)
        _copy_window(self.blocks.table, layer, low, high, dense)
        return dense


@njit(cache=True)
def _copy_window(table: Ints, layer: Ints, low: Ints, high: Ints, dense: Ints) -> None:
    for i in range(low[0] // BLOCK, (high[0] - 1) // BLOCK + 1):
        for j in range(low[1] // BLOCK, (high[1] - 1) // BLOCK + 1):
            for k in range(low[2] // BLOCK, (high[2] - 1) // BLOCK + 1):
                row = find_row(table, i, j, k)
                if row < 0:
                    continue
                x0, y0, z0 = i * BLOCK - low[0], j * BLOCK - low[1], k * BLOCK - low[2]
                for x in range(max(0, -x0), min(BLOCK, dense.shape[0] - x0)):
                    for y in range(max(0, -y0), min(BLOCK, dense.shape[1] - y0)):
                        for z in range(max(0, -z0), min(BLOCK, dense.shape[2] - z0)):
                            dense[x0 + x, y0 + y, z0 + z] = layer[row, x, y, z]
