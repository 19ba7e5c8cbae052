"""Flying pixels: readings that a stereo camera invents between an edge and its background."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats

SHARE = 0.03  # of a reading, on top of its noise, by which it may differ from its surface
REACH = 2  # pixels


@njit(cache=True, fastmath=True, error_model="numpy")
def without_flying_pixels(depth: Floats, noise: float) -> Floats:
    """Keeps a reading only if it continues a surface, both across and down the image."""
    height, width = depth.shape
    kept = np.zeros_like(depth)
    share, spread = np.float32(SHARE), np.float32(4 * noise)
    for v in range(REACH, height - REACH):
        row, out = depth[v], kept[v]
        up2, up, down, down2 = depth[v - 2], depth[v - 1], depth[v + 1], depth[v + 2]
        for u in range(width - 2 * REACH):
            d = row[u + 2]
            slack = (share + spread * d) * d
            across = _is_on_a_surface(row[u], row[u + 1], d, row[u + 3], row[u + 4], slack)
            along = _is_on_a_surface(up2[u + 2], up[u + 2], d, down[u + 2], down2[u + 2], slack)
            out[u + 2] = d if across & along else np.float32(0)
    return kept


@njit(cache=True, inline="always")
def _is_on_a_surface(a2: float, a: float, d: float, b: float, b2: float, slack: float) -> bool:
    """Whether the two readings on one side lead up to this one, or its neighbours agree."""
    from_before = (a2 > 0) & (abs(a + a - a2 - d) <= slack) & (abs(a - d) <= 3 * slack)
    from_after = (b2 > 0) & (abs(b + b - b2 - d) <= slack) & (abs(b - d) <= 3 * slack)
    return from_before | from_after | ((abs(a - d) <= slack) & (abs(b - d) <= slack))
