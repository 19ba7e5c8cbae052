"""Groups triangles into small boxes, so that a frame can skip the hidden ones in bulk."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints

MOST_TRIANGLES = 64
SMALLEST_BOX = 0.25  # metres; small triangles share a box of up to this side
ALONE = 1.0  # metres; a triangle larger than this gets a box of its own


class Clusters(NamedTuple):
    """Triangles reordered so that cluster `i` is `starts[i]:starts[i + 1]`."""

    triangles: Floats  # (T, 3, 3)
    ids: Ints  # (T,) their places in the scene's order
    starts: Ints  # (C + 1,)
    centres: Floats  # (C, 3)
    half_sizes: Floats  # (C, 3)


def cluster(triangles: Floats) -> Clusters:
    """Sort by size, then along a Z-order curve, and cut the list into compact runs."""
    a, b, c = triangles[:, 0], triangles[:, 1], triangles[:, 2]
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    keys, limits = _keys_and_limits(low, high)
    ids = np.argsort(keys, kind="stable").astype(np.int32)
    low, high = low.take(ids, axis=0), high.take(ids, axis=0)
    starts = _cut(low, high, limits[ids])
    low = np.minimum.reduceat(low, starts[:-1]).astype(float)
    high = np.maximum.reduceat(high, starts[:-1]).astype(float)
    return Clusters(triangles.take(ids, axis=0), ids, starts, (low + high) / 2, (high - low) / 2)


@njit(cache=True)
def _keys_and_limits(low: Floats, high: Floats) -> tuple[Ints, Floats]:
    """Each triangle's sorting key, and the side of the largest box that it may share."""
    keys = np.zeros(len(low), np.int64)
    limits = np.zeros(len(low))
    for t in range(len(low)):
        size = max(high[t, 0] - low[t, 0], high[t, 1] - low[t, 1], high[t, 2] - low[t, 2])
        level = 0
        while size > SMALLEST_BOX * 2**level / 2 and size <= ALONE:
            level += 1
        limits[t] = SMALLEST_BOX * 2**level if size <= ALONE else 0.0
        key = (level if size <= ALONE else 15) << 48
        for axis in range(3):
            centimetres = int(np.floor((low[t, axis] + high[t, axis]) * 50))
            for bit in range(16):
                key |= (centimetres >> bit & 1) << (3 * bit + axis)
        keys[t] = key
    return keys, limits


@njit(cache=True)
def _cut(low: Floats, high: Floats, limits: Floats) -> Ints:
    starts = [0]
    box = np.stack((low[0], high[0]))
    for t in range(1, len(low)):
        fits = t - starts[-1] < MOST_TRIANGLES and limits[t] == limits[t - 1]
        for axis in range(3):
            box[0, axis] = min(box[0, axis], low[t, axis])
            box[1, axis] = max(box[1, axis], high[t, axis])
            fits &= box[1, axis] - box[0, axis] <= limits[t]
        if not fits:
            starts.append(t)
            box[0], box[1] = low[t], high[t]
    starts.append(len(low))
    return np.array(starts)
