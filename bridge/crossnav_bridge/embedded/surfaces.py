"""The normal and the colour of what each pixel of a row sees.

Along a row, a triangle's barycentric weights are linear but for a common divisor. So each field is
a line over that divisor, which is worked out once for each run of pixels.
"""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.materials import COLOUR, LEVELS, NORMAL, UV, Materials
from crossnav_bridge.embedded.projection import Vector, cross, dot

GAMMA = 2.2
TO_LINEAR = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
# A row's fields: the normal and the colour times the divisor, the divisor, and the face's normal.
DIVISOR, FACE, FIELDS = UV, UV + 1, UV + 4


@njit(cache=True, fastmath=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def read_row(
    triangles: Floats,
    materials: Materials,
    hits: Ints,
    depth: Floats,
    eye: Vector,
    rays: tuple[Vector, Vector],
    fields: Floats,
) -> None:
    """`rays` are the first pixel's, and the change to the next. The sky's fields are left alone."""
    corners, textures, levels, texels = materials
    f32, u64, (first, step), end = np.float32, np.uint64, rays, 0
    while end < len(hits):
        start, t = end, hits[end]
        while end < len(hits) and hits[u64(end)] == t:
            end += 1
        if t < 0:
            continue
        a, b, c = (
            _corner(triangles, t, 0, eye),
            _corner(triangles, t, 1, eye),
            _corner(triangles, t, 2, eye),
        )
        e, f, g = cross(b, c), cross(c, a), cross(a, b)
        face = e[0] + f[0] + g[0], e[1] + f[1] + g[1], e[2] + f[2] + g[2]
        area = np.sqrt(dot(face, face)) + 1e-30
        towards = (-1.0 if dot(face, a) > 0 else 1.0) / area
        ray = first[0] + start * step[0], first[1] + start * step[1], first[2] + start * step[2]
        weights = -towards * dot(ray, e), -towards * dot(ray, f), -towards * dot(ray, g)
        slopes = -towards * dot(step, e), -towards * dot(step, f), -towards * dot(step, g)
        divisor, widening = dot(weights, (1.0, 1.0, 1.0)), dot(slopes, (1.0, 1.0, 1.0))
        for field in range(NORMAL, DIVISOR):
            line = _blend(corners, t, field, weights), _blend(corners, t, field, slopes)
            _fill(fields, field, start, end, f32(line[0]), f32(line[1]))
        _fill(fields, DIVISOR, start, end, f32(divisor), f32(widening))
        for axis in range(3):
            _fill(fields, FACE + axis, start, end, f32(face[axis] * towards), f32(0))
        if textures[t] < 0:
            continue
        size = levels[textures[t], 0, 1] * levels[textures[t], 0, 2]
        density = _uv_area(corners, t) * size / area * dot(step, step)
        us = _blend(corners, t, UV, weights), _blend(corners, t, UV, slopes)
        vs = _blend(corners, t, UV + 1, weights), _blend(corners, t, UV + 1, slopes)
        for n in range(end - start):
            facing = divisor + n * widening + 1e-30
            u, v = (us[0] + n * us[1]) / facing, (vs[0] + n * vs[1]) / facing
            footprint = density * depth[start + n] ** 2 / (abs(facing) + 1e-3)
            tint = _sample(levels, texels, textures[t], u, v, footprint)
            for channel in range(3):
                fields[COLOUR + channel, start + n] *= tint[channel]


@njit(cache=True, inline="always")
def _fill(
    fields: Floats, field: int, start: int, end: int, value: np.float32, slope: np.float32
) -> None:
    for n in range(end - start):
        fields[field, np.uint64(start + n)] = value + slope * np.float32(np.int32(n))


@njit(cache=True, inline="always")
def _corner(triangles: Floats, t: int, n: int, eye: Vector) -> Vector:
    return triangles[t, n, 0] - eye[0], triangles[t, n, 1] - eye[1], triangles[t, n, 2] - eye[2]


@njit(cache=True, inline="always")
def _blend(corners: Floats, t: int, field: int, weights: Vector) -> float:
    return dot(weights, (corners[t, 0, field], corners[t, 1, field], corners[t, 2, field]))


@njit(cache=True, inline="always")
def _uv_area(corners: Floats, t: int) -> float:
    u1, v1 = corners[t, 1, UV] - corners[t, 0, UV], corners[t, 1, UV + 1] - corners[t, 0, UV + 1]
    u2, v2 = corners[t, 2, UV] - corners[t, 0, UV], corners[t, 2, UV + 1] - corners[t, 0, UV + 1]
    return abs(u1 * v2 - u2 * v1)


@njit(cache=True, inline="always")
def _sample(
    levels: Ints, texels: Ints, texture: int, u: float, v: float, footprint: float
) -> Vector:
    """A repeating texture's colour, bilinear at the level that suits the texels in one pixel."""
    level = 0
    while footprint > 2 and level < LEVELS - 1:
        level, footprint = level + 1, footprint / 4
    first, width = levels[texture, level, 0], levels[texture, level, 1]
    height = levels[texture, level, 2]
    x, y = (u - np.floor(u)) * width + 0.5, (v - np.floor(v)) * height + 0.5
    i, j = min(max(int(x), 0), width), min(max(int(y), 0), height)
    left, right = (i - 1 if i > 0 else width - 1), (i if i < width else 0)
    low = first + width * (j - 1 if j > 0 else height - 1)
    high = first + width * (j if j < height else 0)
    red = green = blue = 0.0
    for texel, weight in (
        (low + left, (i + 1 - x) * (j + 1 - y)),
        (low + right, (x - i) * (j + 1 - y)),
        (high + left, (i + 1 - x) * (y - j)),
        (high + right, (x - i) * (y - j)),
    ):
        red += weight * TO_LINEAR[texels[texel, 0]]
        green += weight * TO_LINEAR[texels[texel, 1]]
        blue += weight * TO_LINEAR[texels[texel, 2]]
    return red, green, blue
