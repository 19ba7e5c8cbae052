"""Flying pixels: readings that a stereo camera invents between an edge and its background."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats

BEND = 0.01  # of a reading, by which a surface may bend within a pixel
DEVIATIONS = 5  # of the noise, on top of that
MOST_SLANT = 8.0  # as a tangent; steeper than this it is a jump, not a surface


@njit(cache=True, fastmath=True)
def without_flying_pixels(depth: Floats, noise: float, focal: float) -> Floats:
    """Keeps a reading only if it lies midway between its neighbours, both across and down the
    image, as on any surface. It becomes the mean of the five, which has less noise."""
    height, width = depth.shape
    kept = np.zeros_like(depth)
    bend, spread, fifth = np.float32(BEND), np.float32(DEVIATIONS * noise), np.float32(0.2)
    slant, half = np.float32(2 * MOST_SLANT / focal), np.float32(0.5)
    for v in range(1, height - 1):
        up, row, down, out = depth[v - 1], depth[v], depth[v + 1], kept[v]
        for u in range(width - 2):
            d, across, along = row[u + 1], row[u] + row[u + 2], up[u + 1] + down[u + 1]
            slack = (bend + spread * d) * d
            flat = (abs(across - d - d) < slack) & (abs(along - d - d) < slack)
            flat &= (
                max(abs(row[u] - row[u + 2]), abs(up[u + 1] - down[u + 1]))
                < slant * d + slack * half
            )
            out[u + 1] = (d + across + along) * fifth if flat else np.float32(0)
    return kept
