"""Where triangles and boxes fall in an image. Points are `(column * z, row * z, z)`."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints

Vector = tuple[float, float, float]
Window = tuple[int, int, int, int]  # first and last column, first and last row

NEAR = 1e-4  # metres
SLACK = 1e-4  # pixels; closes rounding cracks where a corner lies on another triangle's edge


@njit(cache=True)
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True)
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True)
def in_view(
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
def _project(p: Floats, x: float, y: float, z: float) -> Vector:
    """A point as `(column * depth, row * depth, depth)`."""
    return (
        p[0, 0] * x + p[0, 1] * y + p[0, 2] * z + p[0, 3],
        p[1, 0] * x + p[1, 1] * y + p[1, 2] * z + p[1, 3],
        p[2, 0] * x + p[2, 1] * y + p[2, 2] * z + p[2, 3],
    )


@njit(cache=True, inline="always")
def corners(triangles: Floats, t: int, projection: Floats) -> tuple[Vector, Vector, Vector]:
    return (
        _project(projection, triangles[t, 0, 0], triangles[t, 0, 1], triangles[t, 0, 2]),
        _project(projection, triangles[t, 1, 0], triangles[t, 1, 1], triangles[t, 1, 2]),
        _project(projection, triangles[t, 2, 0], triangles[t, 2, 1], triangles[t, 2, 2]),
    )


@njit(cache=True, error_model="numpy")
def _grow(bounds: tuple, point: Vector) -> tuple:
    scale = 1 / point[2]
    x, y = point[0] * scale, point[1] * scale
    return min(bounds[0], x), max(bounds[1], x), min(bounds[2], y), max(bounds[3], y)


@njit(cache=True)
def pixels_between(low: float, high: float, count: int) -> tuple[int, int]:
    first = np.ceil(min(max(low - SLACK, 0.0), count))
    return int(first), int(np.floor(max(min(high + SLACK, count - 1.0), -1.0)))


@njit(cache=True)
def _window(bounds: tuple, width: int, height: int) -> Window:
    left, right = pixels_between(bounds[0], bounds[1], width)
    top, bottom = pixels_between(bounds[2], bounds[3], height)
    return left, right, top, bottom


@njit(cache=True)
def is_empty(window: Window) -> bool:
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
def triangle_window(a: Vector, b: Vector, c: Vector, width: int, height: int) -> Window:
    bounds = _grow_by_edge((np.inf, -np.inf, np.inf, -np.inf), a, b)
    return _window(_grow_by_edge(_grow_by_edge(bounds, b, c), c, a), width, height)


@njit(cache=True)
def box_window(centre: Floats, half: Floats, projection: Floats, width: int, height: int) -> Window:
    bounds = (np.inf, -np.inf, np.inf, -np.inf)
    for x in (centre[0] - half[0], centre[0] + half[0]):
        for y in (centre[1] - half[1], centre[1] + half[1]):
            for z in (centre[2] - half[2], centre[2] + half[2]):
                bounds = _grow(bounds, _project(projection, x, y, z))
    return _window(bounds, width, height)
