"""Gives voxels consecutive rows, with no gaps after a removal, and finds them block by block."""

import numpy as np
from numba import njit

from crossnav.arrays import Ints
from crossnav.mapping.grid import BLOCK
from crossnav.mapping.key_index import KeyIndex, add_row, find_row, grown


class VoxelRows:
    def __init__(self) -> None:
        self.blocks = KeyIndex()
        self.slots = np.zeros((0, BLOCK**3), np.int32)  # 0, or 1 + the row of the voxel there
        self._voxels = np.zeros((0, 3), np.int32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def voxels(self) -> Ints:
        return self._voxels[: self._count]

    def find(self, voxels: Ints) -> Ints:
        """The rows of (N, 3) voxels, -1 for the unknown ones."""
        return _find(self.blocks.table, self.slots, np.ascontiguousarray(voxels, np.int32))

    def add(self, voxels: Ints) -> Ints:
        """The rows of (N, 3) voxels. New ones get the next rows, in their order."""
        voxels, blocks = np.array(voxels, np.int32, order="C"), self.blocks
        blocks.reserve(len(voxels))
        places = _places(blocks.table, blocks.keys, blocks.count, voxels)
        self.slots = grown(self.slots, len(blocks))
        self._voxels = grown(self._voxels, self._count + len(voxels))
        rows, self._count = _fill(self.slots.reshape(-1), places, voxels, self._voxels, self._count)
        return rows

    def remove(self, rows: Ints) -> tuple[Ints, Ints]:
        """Removes distinct rows. Gives the gaps, and the last rows, which have moved into them."""
        left = self._count - len(rows)
        gaps, moved = rows[rows < left], np.setdiff1d(np.arange(left, self._count), rows)
        self._point(self._voxels[rows], 0)
        self._point(self._voxels[moved], gaps + 1)
        self._voxels[gaps] = self._voxels[moved]
        self._count = left
        return gaps, moved

    def _point(self, voxels: Ints, values: Ints | int) -> None:
        blocks = self.blocks
        self.slots.reshape(-1)[_places(blocks.table, blocks.keys, blocks.count, voxels)] = values


@njit(cache=True, inline="always")
def _slot(x: int, y: int, z: int) -> int:
    return (x % BLOCK * BLOCK + y % BLOCK) * BLOCK + z % BLOCK


@njit(cache=True)
def _find(table: Ints, slots: Ints, voxels: Ints) -> Ints:
    rows = np.empty(len(voxels), np.int64)
    for n in range(len(voxels)):
        x, y, z = voxels[n, 0], voxels[n, 1], voxels[n, 2]
        block = find_row(table, x // BLOCK, y // BLOCK, z // BLOCK)
        rows[n] = slots[block, _slot(x, y, z)] - 1 if block >= 0 else -1
    return rows


@njit(cache=True)
def _places(table: Ints, keys: Ints, count: Ints, voxels: Ints) -> Ints:
    """Each voxel's index into the flattened slots. Missing blocks are added."""
    places = np.empty(len(voxels), np.int64)
    block = i = j = k = -1
    for n in range(len(voxels)):
        x, y, z = voxels[n, 0], voxels[n, 1], voxels[n, 2]
        if block < 0 or x // BLOCK != i or y // BLOCK != j or z // BLOCK != k:
            i, j, k = x // BLOCK, y // BLOCK, z // BLOCK
            block = add_row(table, keys, count, i, j, k)
        places[n] = block * BLOCK**3 + _slot(x, y, z)
    return places


@njit(cache=True)
def _fill(slots: Ints, places: Ints, voxels: Ints, known: Ints, count: int) -> tuple[Ints, int]:
    rows = np.empty(len(places), np.int64)
    for n in range(len(places)):
        if slots[places[n]] == 0:
            for axis in range(3):
                known[count, axis] = voxels[n, axis]
            count += 1
            slots[places[n]] = count
        rows[n] = slots[places[n]] - 1
    return rows, count
