"""Slices a scene into upright columns, each a sorted list of solid spans."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError

CELL = 0.025  # metres; narrow stairs do not connect at twice this
SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))  # of a column
MOST_COLUMNS = 16_000_000  # a hectare
JOIN = 0.005  # metres; spans closer than this are one
BOTTOM, TOP, FOOTING = 0, 1, 2  # of `heights`; FOOTING is the highest surface gentle enough
ABOVE, TRIANGLE = 0, 1  # of `links`; the next span up or -1, and the triangle of the footing


class Solids(NamedTuple):
    """Column `(i, j)` covers `origin + (i, j) * CELL` to one cell more."""

    origin: Floats  # (2,)
    lowest: Ints  # (I, J) each column's first span, or -1
    heights: Floats  # (S, 3)
    links: Ints  # (S, 2)


def slice_scene(triangles: Floats, max_slope_degrees: float, margin: float) -> Solids:
    """Every column that a triangle touches gets a span. `margin` metres round them stay empty."""
    low = np.array([triangles[..., axis].min() for axis in (0, 1)], dtype=float)
    high = np.array([triangles[..., axis].max() for axis in (0, 1)], dtype=float)
    # The odd shift keeps walls at round coordinates off the borders between columns.
    origin = (np.floor((low - margin) / CELL) - 2.46) * CELL
    shape = np.ceil((high + margin - origin) / CELL) + 2
    if shape.prod() > MOST_COLUMNS:
        raise CrossNavError(
            f"The scene is {high[0] - low[0]:.0f} by {high[1] - low[1]:.0f} m, and the embedded "
            f"simulator takes up to {MOST_COLUMNS * CELL**2:.0f} square metres. Is it in metres?"
        )
    lowest = np.full(shape.astype(int), -1, dtype=np.int32)
    least_upright = np.cos(np.radians(max_slope_degrees)) - 1e-6
    return Solids(origin, lowest, *_fill(triangles, origin, least_upright, lowest))


@njit(cache=True)
def _fill(
    triangles: Floats, origin: Floats, least_upright: float, lowest: Ints
) -> tuple[Floats, Ints]:
    heights, links = np.empty((0, 3), np.float32), np.empty((0, 2), np.int32)
    count = 0
    whole, strip = np.empty((3, 3)), np.empty((6, 3))
    for t in range(len(triangles)):
        if count + lowest.size > len(links):  # a triangle adds at most one span to each column
            more = count + 2 * lowest.size
            heights = np.concatenate((heights[:count], np.empty((more, 3), np.float32)))
            links = np.concatenate((links[:count], np.empty((more, 2), np.int32)))
        gentle = _uprightness(triangles, t) >= least_upright
        for corner in range(3):
            whole[corner, 0] = (triangles[t, corner, 0] - origin[0]) / CELL
            whole[corner, 1] = (triangles[t, corner, 1] - origin[1]) / CELL
            whole[corner, 2] = triangles[t, corner, 2]
        count = _add_triangle(whole, strip, t, gentle, lowest, heights, links, count)
    return heights[:count].copy(), links[:count].copy()


@njit(cache=True)
def _uprightness(triangles: Floats, t: int) -> float:
    """The cosine of a triangle's slope, whichever way it is wound."""
    ux, vx = triangles[t, 1, 0] - triangles[t, 0, 0], triangles[t, 2, 0] - triangles[t, 0, 0]
    uy, vy = triangles[t, 1, 1] - triangles[t, 0, 1], triangles[t, 2, 1] - triangles[t, 0, 1]
    uz, vz = triangles[t, 1, 2] - triangles[t, 0, 2], triangles[t, 2, 2] - triangles[t, 0, 2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    return abs(z) / (np.sqrt(x * x + y * y + z * z) + 1e-20)


@njit(cache=True)
def _add_triangle(
    whole: Floats,
    strip: Floats,
    triangle: int,
    gentle: bool,
    lowest: Ints,
    heights: Floats,
    links: Ints,
    count: int,
) -> int:
    x0, x1, x2 = whole[0, 0], whole[1, 0], whole[2, 0]
    for i in range(int(min(x0, x1, x2)), int(max(x0, x1, x2)) + 1):
        corners, first, last = 0, np.inf, -np.inf
        for a in range(3):  # the ends of the edges' pieces in this strip outline the polygon
            b = (a + 1) % 3
            enter, leave = _piece(whole[a, 0], whole[b, 0], i)
            if enter <= leave:
                for share in (enter, leave):
                    y = whole[a, 1] + share * (whole[b, 1] - whole[a, 1])
                    strip[corners, 1] = y
                    strip[corners, 2] = whole[a, 2] + share * (whole[b, 2] - whole[a, 2])
                    corners, first, last = corners + 1, min(first, y), max(last, y)
        if corners == 0:
            continue
        level = whole[0, 2] == whole[1, 2] == whole[2, 2]
        for j in range(int(first), int(last) + 1):
            bottom, top = (whole[0, 2], whole[0, 2]) if level else _extent(strip, corners, j)
            if bottom <= top:
                heights[count, BOTTOM], heights[count, TOP] = bottom, top
                heights[count, FOOTING] = top if gentle else -np.inf
                links[count, TRIANGLE] = triangle
                count += _insert(count, i, j, lowest, heights, links)
    return count


@njit(cache=True, error_model="numpy")
def _piece(a: float, b: float, cell: int) -> tuple[float, float]:
    """The shares of the way from `a` to `b` that lie in `cell..cell + 1`; reversed if none."""
    if a == b:
        return (0.0, 1.0) if cell <= a <= cell + 1 else (1.0, 0.0)
    enter, leave = (cell - a) / (b - a), (cell + 1 - a) / (b - a)
    return max(min(enter, leave), 0.0), min(max(enter, leave), 1.0)


@njit(cache=True, inline="always")
def _extent(strip: Floats, corners: int, j: int) -> tuple[float, float]:
    """The lowest and highest point of a strip's polygon in one column."""
    bottom, top = np.inf, -np.inf
    for a in range(corners):
        b = a + 1 if a + 1 < corners else 0
        enter, leave = _piece(strip[a, 1], strip[b, 1], j)
        if enter <= leave:
            rise = strip[b, 2] - strip[a, 2]
            one, other = strip[a, 2] + enter * rise, strip[a, 2] + leave * rise
            bottom, top = min(bottom, one, other), max(top, one, other)
    return bottom, top


@njit(cache=True, inline="always")
def _insert(new: int, i: int, j: int, lowest: Ints, heights: Floats, links: Ints) -> bool:
    """Link span `new` into a column. False if it merged into an old one, and its row is free."""
    below, span = -1, lowest[i, j]
    while span >= 0 and heights[span, TOP] + JOIN < heights[new, BOTTOM]:
        below, span = span, links[span, ABOVE]
    links[new, ABOVE] = span
    apart = span < 0 or heights[span, BOTTOM] - JOIN > heights[new, TOP]
    if apart and below < 0:
        lowest[i, j] = new
    elif apart:
        links[below, ABOVE] = new
    else:
        other = new
        while other >= 0 and (other == new or heights[other, BOTTOM] - JOIN <= heights[span, TOP]):
            heights[span, BOTTOM] = min(heights[span, BOTTOM], heights[other, BOTTOM])
            heights[span, TOP] = max(heights[span, TOP], heights[other, TOP])
            if heights[other, FOOTING] > heights[span, FOOTING]:
                heights[span, FOOTING] = heights[other, FOOTING]
                links[span, TRIANGLE] = links[other, TRIANGLE]
            if other != new:
                links[span, ABOVE] = links[other, ABOVE]
            other = links[span, ABOVE]
    return apart


@njit(cache=True)
def highest_below(solids: Solids, i: int, j: int, height: float) -> float:
    """The top of the highest span of a column that begins below a height, or -inf."""
    span, top = solids.lowest[i, j], -np.inf
    while span >= 0 and solids.heights[span, BOTTOM] < height:
        span, top = solids.links[span, ABOVE], solids.heights[span, TOP]
    return top
