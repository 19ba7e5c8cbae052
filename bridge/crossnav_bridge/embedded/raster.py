"""Finds what every pixel's ray hits first, a row of a triangle at a time.

The rays of a frame share an origin. With corners a, b and c as `(column * z, row * z, z)`, the ray
`d = (column, row, 1)` hits a triangle, from either side, where `d . (b x c)`, `d . (c x a)` and
`d . (a x b)` all have the sign of `a . (b x c)`. Their sum over that volume is 1 / depth. All are
linear along a row, so this gives a ray caster's answer without tracing the rays one by one.
"""

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav_bridge.embedded.clusters import Clusters
from crossnav_bridge.embedded.projection import (
    NEAR,
    SLACK,
    Vector,
    Window,
    box_window,
    corners,
    cross,
    dot,
    in_view,
    is_empty,
    pixels_between,
    triangle_window,
)

TILE = 8  # pixels; the side of the squares in which hidden clusters are found
TIE = np.float32(1 - 2e-5)  # of two coplanar faces the first drawn stays, without speckle


@njit(cache=True, error_model="numpy")
def first_hits(
    clusters: Clusters, projection: Floats, width: int, height: int
) -> tuple[Floats, Ints]:
    """Depth (0 for no hit) and triangle (-1), for a (3, 4) projection from the map frame."""
    triangles, ids, starts = clusters.triangles, clusters.ids, clusters.starts
    nearness = np.zeros((height, width), np.float32)  # 1 / depth
    hits = np.full((height, width), -1, np.int32)
    farthest = np.zeros((height // TILE + 1, width // TILE + 1), np.float32)
    stale = np.zeros(farthest.shape, np.bool_)
    seen, depths = in_view(clusters.centres, clusters.half_sizes, projection, width, height)
    for index in np.argsort(depths):
        group = seen[index]
        if starts[group + 1] - starts[group] == 1:
            a, b, c = corners(triangles, starts[group], projection)
            window = triangle_window(a, b, c, width, height)
        elif depths[index] > NEAR:
            centre, half_size = clusters.centres[group], clusters.half_sizes[group]
            window = box_window(centre, half_size, projection, width, height)
        else:
            window = (0, width - 1, 0, height - 1)
        if is_empty(window):
            continue
        if _is_hidden(window, 1 / max(depths[index], NEAR), nearness, farthest, stale):
            continue
        _draw(triangles, ids, starts[group], starts[group + 1], projection, nearness, hits)
        left, right, top, bottom = window
        stale[top // TILE : bottom // TILE + 1, left // TILE : right // TILE + 1] = True
    depth = nearness.reshape(-1)
    for pixel in range(depth.size):
        depth[pixel] = np.float32(1) / depth[pixel] if depth[pixel] > 0 else np.float32(0)
    return nearness, hits


@njit(cache=True)
def _is_hidden(
    window: Window, nearest: float, nearness: Floats, farthest: Floats, stale: Bools
) -> bool:
    """Whether all that is drawn in the window's tiles is nearer than `1 / nearest`."""
    height, width = nearness.shape
    for j in range(window[2] // TILE, window[3] // TILE + 1):
        for i in range(window[0] // TILE, window[1] // TILE + 1):
            if farthest[j, i] <= nearest and stale[j, i]:
                least = np.float32(np.inf)
                for row in range(j * TILE, min((j + 1) * TILE, height)):
                    for column in range(i * TILE, min((i + 1) * TILE, width)):
                        least = min(least, nearness[np.uint64(row), np.uint64(column)])
                farthest[j, i], stale[j, i] = least, False
            if farthest[j, i] <= nearest:
                return False
    return True


@njit(cache=True, error_model="numpy")
def _narrow(low: float, high: float, edge: Vector, row: int) -> tuple[float, float]:
    """The part of `low..high` on the inner side of an edge."""
    offset = edge[1] * row + edge[2]
    if edge[0] > 0:
        return max(low, offset * (-1 / edge[0])), high
    if edge[0] < 0:
        return low, min(high, offset * (-1 / edge[0]))
    return low, high if offset >= -SLACK * abs(edge[1]) else -1.0


@njit(cache=True, error_model="numpy")
def _draw(
    triangles: Floats,
    ids: Ints,
    first: int,
    end: int,
    projection: Floats,
    nearness: Floats,
    hits: Ints,
) -> None:
    height, width = nearness.shape
    for t in range(first, end):
        a, b, c = corners(triangles, t, projection)
        window = triangle_window(a, b, c, width, height)
        if is_empty(window):
            continue
        volume = dot(a, cross(b, c))
        if abs(volume) < 1e-9:  # seen edge-on, or without area
            continue
        if volume < 0:
            b, c, volume = c, b, -volume
        e, f, g = cross(b, c), cross(c, a), cross(a, b)
        per_column, per_row = (e[0] + f[0] + g[0]) / volume, (e[1] + f[1] + g[1]) / volume
        at_origin = (e[2] + f[2] + g[2]) / volume
        step, triangle = np.float32(per_column), ids[t]
        for row in range(window[2], window[3] + 1):
            low, high = _narrow(float(window[0]), float(window[1]), e, row)
            low, high = _narrow(low, high, f, row)
            low, high = _narrow(low, high, g, row)
            if low > high + 2 * SLACK:
                continue
            left, right = pixels_between(low, high, width)
            start = np.float32(at_origin + per_row * row + per_column * left)
            for offset in range(right - left + 1):
                pixel = np.uint64(row), np.uint64(left + offset)  # unsigned, so that it vectorises
                new, old = start + step * np.float32(np.int32(offset)), nearness[pixel]
                hit = hits[pixel]
                nearness[pixel] = new if new * TIE > old else old
                hits[pixel] = triangle if new * TIE > old else hit
