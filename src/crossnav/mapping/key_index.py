"""A hash table from integer triples to consecutive row numbers, usable inside numba."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import lean_loop


@njit(cache=True, inline="always")
def _slot(table: Ints, i: int, j: int, k: int) -> int:
    mask = len(table) - 1
    slot = ((i * 73856093 + j * 19349663 + k * 83492791) * 2654435761 >> 16) & mask
    while table[slot, 3] >= 0 and (
        table[slot, 0] != i or table[slot, 1] != j or table[slot, 2] != k
    ):
        slot = (slot + 1) & mask
    return slot


@lean_loop  # type: ignore[call-overload]
def find_row(table: Ints, i: int, j: int, k: int) -> int:
    """The key's row, or -1."""
    return table[_slot(table, i, j, k), 3]


@lean_loop  # type: ignore[call-overload]
def add_row(table: Ints, keys: Ints, count: Ints, i: int, j: int, k: int) -> int:
    """The key's row, new if need be. Room must have been reserved."""
    slot = _slot(table, i, j, k)
    if table[slot, 3] < 0:
        row = count[0]
        table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 3] = i, j, k, row
        keys[row, 0], keys[row, 1], keys[row, 2] = i, j, k
        count[0] += 1
    return table[slot, 3]


@njit(cache=True, nogil=True)
def _rows(table: Ints, keys: Ints, count: Ints, wanted: Ints, add: bool) -> Ints:
    rows = np.empty(len(wanted), np.int64)
    for n in range(len(wanted)):
        i, j, k = wanted[n, 0], wanted[n, 1], wanted[n, 2]
        rows[n] = add_row(table, keys, count, i, j, k) if add else find_row(table, i, j, k)
    return rows


@njit(cache=True)
def _box_rows(table: Ints, first: Ints, extent: Ints) -> Ints:
    rows = np.empty((extent[0], extent[1], extent[2]), np.int32)
    for i, j, k in np.ndindex(rows.shape):
        rows[i, j, k] = find_row(table, first[0] + i, first[1] + j, first[2] + k)
    return rows


@njit(cache=True)
def _added_rows(table: Ints, keys: Ints, count: Ints, first: Ints, wanted: Bools) -> Ints:
    rows = np.full(wanted.shape, -1, np.int32)
    for i, j, k in np.ndindex(rows.shape):
        if wanted[i, j, k]:
            rows[i, j, k] = add_row(table, keys, count, first[0] + i, first[1] + j, first[2] + k)
    return rows


def voxel_keys(points: Floats, voxel_size: float) -> Ints:
    return np.floor(points.astype(np.float64) / voxel_size).astype(np.int64)


def grown(array: NDArray[Any], rows: int, fill: float = 0) -> NDArray[Any]:
    """The array with room for at least that many rows. It grows by a fifth at the least."""
    if rows <= len(array):
        return array
    bigger = np.zeros((max(rows, 6 * len(array) // 5), *array.shape[1:]), array.dtype)
    bigger[: len(array)] = array
    if fill:
        bigger[len(array) :] = fill
    return bigger


class KeyIndex:
    def __init__(self) -> None:
        self.table = np.full((16, 4), -1, np.int32)
        self.keys = np.zeros((8, 3), np.int32)
        self.count = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return int(self.count[0])

    def reserve(self, extra: int) -> None:
        needed = len(self) + extra
        self.keys = grown(self.keys, needed)
        if 2 * needed > len(self.table):
            known = self.keys[: len(self)].astype(np.int64)
            self.table = np.full((1 << (2 * needed).bit_length(), 4), -1, np.int32)
            self.count[0] = 0
            _rows(self.table, self.keys, self.count, known, True)

    def find(self, keys: Ints) -> Ints:
        """The rows of (N, 3) keys, -1 for the unknown ones."""
        return _rows(self.table, self.keys, self.count, np.ascontiguousarray(keys, np.int64), False)

    def find_box(self, first: Ints, extent: Ints) -> Ints:
        """The rows of a box of keys, in its shape."""
        return _box_rows(self.table, first, extent)

    def add_box(self, first: Ints, wanted: Bools) -> Ints:
        """The rows of the wanted keys of a box, which are added where new, and -1 for the rest."""
        self.reserve(int(np.count_nonzero(wanted)))
        return _added_rows(self.table, self.keys, self.count, first, wanted)

    def add(self, keys: Ints) -> Ints:
        """The rows of (N, 3) keys, which are added where they are new."""
        self.reserve(len(keys))
        return _rows(self.table, self.keys, self.count, np.ascontiguousarray(keys, np.int64), True)
