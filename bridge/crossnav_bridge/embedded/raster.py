"""Finds what every pixel's ray hits first, a row of a triangle at a time.

The rays of a frame share an origin. With corners a, b and c as `(column * z, row * z, z)`, the ray
`d = (column, row, 1)` hits a triangle, from either side, where `d . (b x c)`, `d . (c x a)` and
`d . (a x b)` all have the sign of `a . (b x c)`. Their sum over that volume is 1 / depth. All are
linear along a row, so this gives a ray caster's answer without tracing the rays one by one.
"""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.clusters import Clusters

Vector = tuple[float, float, float]
Window = tuple[int, int, int, int]  # first and last column, first and last row

NEAR = 1e-4  # metres
TILE = 8  # pixels; the side of the squares in which hidden clusters are found
TIE = np.float32(1 - 2e-6)  # of two coplanar faces the first drawn stays, without speckle
SLACK = 1e-4  # pixels; closes rounding cracks where a corner lies on another triangle's edge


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
    seen, depths = _in_view(clusters.centres, clusters.half_sizes, projection, width, height)
    for index in np.argsort(depths):
        group = seen[index]
        if starts[group + 1] - starts[group] == 1:
            a, b, c = _corners(triangles, starts[group], projection)
            window = _triangle_window(a, b, c, width, height)
        elif depths[index] > NEAR:
            centre, half_size = clusters.centres[group], clusters.half_sizes[group]
            window = _box_window(centre, half_size, projection, width, height)
        else:
            window = (0, width - 1, 0, height - 1)
        if _is_empty(window):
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
def _in_view(
    centres: Floats, half_sizes: Floats, projection: Floats, width: int, height: int
) -> tuple[Ints, Floats]:
    """The boxes that reach into the view, and the least depth of each."""
    x, y, z = projection[0], projection[1], projection[2]
    planes = np.stack((x + z, width * z - x, y + z, height * z - y, z))
    seen, depths = np.empty(len(centres), np.int64), np.empty(len(centres))
    count = 0
    for box in range(len(centres)):
        inside, middle, reach = True, 0.0, 0.0
        for plane in range(5):
            middle, reach = planes[plane, 3], 0.0
            for axis in range(3):
                middle += planes[plane, axis] * centres[box, axis]
                reach += abs(planes[plane, axis]) * half_sizes[box, axis]
            inside &= middle + reach >= 0
        seen[count], depths[count] = box, middle - reach
        count += inside
    return seen[:count], depths[:count]


@njit(cache=True, inline="always")
def project(p: Floats, x: float, y: float, z: float) -> Vector:
    """A point as `(column * depth, row * depth, depth)`."""
    return (
        p[0, 0] * x + p[0, 1] * y + p[0, 2] * z + p[0, 3],
        p[1, 0] * x + p[1, 1] * y + p[1, 2] * z + p[1, 3],
        p[2, 0] * x + p[2, 1] * y + p[2, 2] * z + p[2, 3],
    )


@njit(cache=True, inline="always")
def _corners(triangles: Floats, t: int, projection: Floats) -> tuple[Vector, Vector, Vector]:
    return (
        project(projection, triangles[t, 0, 0], triangles[t, 0, 1], triangles[t, 0, 2]),
        project(projection, triangles[t, 1, 0], triangles[t, 1, 1], triangles[t, 1, 2]),
        project(projection, triangles[t, 2, 0], triangles[t, 2, 1], triangles[t, 2, 2]),
    )


@njit(cache=True, error_model="numpy")
def _grow(bounds: tuple, point: Vector) -> tuple:
    scale = 1 / point[2]
    x, y = point[0] * scale, point[1] * scale
    return min(bounds[0], x), max(bounds[1], x), min(bounds[2], y), max(bounds[3], y)


@njit(cache=True)
def _pixels_between(low: float, high: float, count: int) -> tuple[int, int]:
    first = np.ceil(min(max(low - SLACK, 0.0), count))
    return int(first), int(np.floor(max(min(high + SLACK, count - 1.0), -1.0)))


@njit(cache=True)
def _window(bounds: tuple, width: int, height: int) -> Window:
    left, right = _pixels_between(bounds[0], bounds[1], width)
    top, bottom = _pixels_between(bounds[2], bounds[3], height)
    return left, right, top, bottom


@njit(cache=True)
def _is_empty(window: Window) -> bool:
    return window[0] > window[1] or window[2] > window[3]


@njit(cache=True, error_model="numpy")
def _grow_by_edge(bounds: tuple, a: Vector, b: Vector) -> tuple:
    if a[2] >= NEAR:
        bounds = _grow(bounds, a)
    if (a[2] >= NEAR) != (b[2] >= NEAR):
        share = (NEAR - a[2]) / (b[2] - a[2])
        bounds = _grow(bounds, (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), NEAR))
    return bounds


@njit(cache=True, inline="always")
def _triangle_window(a: Vector, b: Vector, c: Vector, width: int, height: int) -> Window:
    bounds = _grow_by_edge((np.inf, -np.inf, np.inf, -np.inf), a, b)
    return _window(_grow_by_edge(_grow_by_edge(bounds, b, c), c, a), width, height)


@njit(cache=True)
def _box_window(
    centre: Floats, half: Floats, projection: Floats, width: int, height: int
) -> Window:
    bounds = (np.inf, -np.inf, np.inf, -np.inf)
    for x in (centre[0] - half[0], centre[0] + half[0]):
        for y in (centre[1] - half[1], centre[1] + half[1]):
            for z in (centre[2] - half[2], centre[2] + half[2]):
                bounds = _grow(bounds, project(projection, x, y, z))
    return _window(bounds, width, height)


@njit(cache=True)
def _is_hidden(
    window: Window, nearest: float, nearness: Floats, farthest: Floats, stale: np.ndarray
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


@njit(cache=True)
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True)
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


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
        a, b, c = _corners(triangles, t, projection)
        window = _triangle_window(a, b, c, width, height)
        if _is_empty(window):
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
            left, right = _pixels_between(low, high, width)
            start = np.float32(at_origin + per_row * row + per_column * left)
            for offset in range(right - left + 1):
                pixel = np.uint64(row), np.uint64(left + offset)  # unsigned, so that it vectorises
                new, old = start + step * np.float32(np.int32(offset)), nearness[pixel]
                hit = hits[pixel]
                nearness[pixel] = new if new * TIE > old else old
                hits[pixel] = triangle if new * TIE > old else hit
