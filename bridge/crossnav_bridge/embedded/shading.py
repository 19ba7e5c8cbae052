"""Turns the triangles that the pixels see into a colour image."""

import zlib

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Intrinsics
from crossnav_bridge.embedded.materials import COLOUR, LEVELS, NORMAL, UV, Materials
from crossnav_bridge.embedded.occlusion import SHRINK, openness
from crossnav_bridge.embedded.projection import Vector, cross, dot

SKY = (0.62, 0.74, 0.92)
AMBIENT = 0.42
FROM_ABOVE = 0.10  # more on what faces up, less on what faces down
KEY = (0.30, 0.13, 0.40)  # towards a soft light, as long as it is strong
FILL = (-0.08, -0.22, 0.0)
HEADLIGHT = 0.28
NOISE = 2  # of 255, either way
GAMMA = 2.2
TO_LINEAR = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
TO_DISPLAY = np.round(255 * (np.arange(4096) / 4095) ** (2 / GAMMA)).astype(np.uint8)  # of the root


def shade(
    triangles: Floats,
    materials: Materials,
    depth: Floats,
    hits: Ints,
    k: Intrinsics,
    map_from_camera: Floats,
) -> NDArray[np.uint8]:
    """Light, occlude, blur and add noise that the pose seeds."""
    radiance, normals = _light(triangles, materials, depth, hits, map_from_camera, k.fx, k.cx, k.cy)
    ambient = openness(depth, normals @ map_from_camera[:3, :3], k.fx, k.cx, k.cy)
    seed = zlib.crc32((np.round(map_from_camera, 5) + 0.0).tobytes())
    return _develop(radiance, ambient, seed)


@njit(cache=True, inline="always")
def _row(table: Floats, t: int, corner: int, first: int) -> Vector:
    return table[t, corner, first], table[t, corner, first + 1], table[t, corner, first + 2]


@njit(cache=True, fastmath=True)
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(cache=True, inline="always")
def _blend(corners: Floats, t: int, field: int, weights: Vector) -> float:
    return dot(weights, (corners[t, 0, field], corners[t, 1, field], corners[t, 2, field]))


@njit(cache=True, fastmath=True, error_model="numpy")
def _light(
    triangles: Floats,
    materials: Materials,
    depth: Floats,
    hits: Ints,
    pose: Floats,
    focal: float,
    cx: float,
    cy: float,
) -> tuple[Floats, Floats]:
    """Linear colour, (H, W, 3), and the face normal at every SHRINK-th pixel."""
    corners, textures, levels, texels = materials
    height, width = hits.shape
    radiance = np.empty((height, width, 3), np.float32)
    normals = np.zeros((-(-height // SHRINK), -(-width // SHRINK), 3))
    eye = (pose[0, 3], pose[1, 3], pose[2, 3])
    e = f = g = face = (0.0, 0.0, 0.0)
    last, side, density = -1, 1.0, 0.0
    for row in range(height):
        for column in range(width):
            t = hits[row, column]
            if t < 0:
                radiance[row, column, 0], radiance[row, column, 1], radiance[row, column, 2] = SKY
                continue
            if t != last:
                last = t
                a, b = _minus(_row(triangles, t, 0, 0), eye), _minus(_row(triangles, t, 1, 0), eye)
                c = _minus(_row(triangles, t, 2, 0), eye)
                e, f, g = cross(b, c), cross(c, a), cross(a, b)
                face = cross(_minus(b, a), _minus(c, a))
                area = np.sqrt(dot(face, face)) + 1e-30
                side = -1.0 if dot(face, a) > 0 else 1.0
                face = (face[0] * side / area, face[1] * side / area, face[2] * side / area)
                if textures[t] >= 0:
                    texture_size = levels[textures[t], 0, 1] * levels[textures[t], 0, 2]
                    density = _uv_area(corners, t) * texture_size / area / focal**2
            x, y = (column - cx) / focal, (row - cy) / focal
            ray = (
                pose[0, 0] * x + pose[0, 1] * y + pose[0, 2],
                pose[1, 0] * x + pose[1, 1] * y + pose[1, 2],
                pose[2, 0] * x + pose[2, 1] * y + pose[2, 2],
            )
            scale = 1 / (dot(ray, e) + dot(ray, f) + dot(ray, g) + 1e-30)
            weights = (dot(ray, e) * scale, dot(ray, f) * scale, dot(ray, g) * scale)
            normal = (
                _blend(corners, t, NORMAL, weights),
                _blend(corners, t, NORMAL + 1, weights),
                _blend(corners, t, NORMAL + 2, weights),
            )
            # A corner's normal is on its face's wound side, which a mirrored placement turns over.
            light = _irradiance(normal, np.copysign(1.0, dot(normal, face)), ray)
            tint = (1.0, 1.0, 1.0)
            if textures[t] >= 0:
                footprint = density * depth[row, column] ** 2 / (abs(dot(face, ray)) + 1e-3)
                u, v = _blend(corners, t, UV, weights), _blend(corners, t, UV + 1, weights)
                tint = _sample(levels, texels, textures[t], u, v, footprint)
            for channel in range(3):
                colour = _blend(corners, t, COLOUR + channel, weights) * tint[channel]
                radiance[row, column, channel] = colour * light
            if row % SHRINK == 0 and column % SHRINK == 0:
                for axis in range(3):
                    normals[row // SHRINK, column // SHRINK, axis] = face[axis]
    return radiance, normals


@njit(cache=True, fastmath=True, error_model="numpy")
def _irradiance(normal: Vector, side: float, ray: Vector) -> float:
    scale = side / np.sqrt(dot(normal, normal) + 1e-12)
    facing = -dot(normal, ray) * scale / np.sqrt(dot(ray, ray))
    lamps = max(dot(normal, KEY) * scale, 0) + max(dot(normal, FILL) * scale, 0)
    return AMBIENT + FROM_ABOVE * normal[2] * scale + lamps + HEADLIGHT * max(facing, 0)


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


@njit(cache=True, fastmath=True)
def _develop(radiance: Floats, ambient: Floats, seed: int) -> NDArray[np.uint8]:
    """What a camera does: a slight blur, the display curve and noise."""
    height, width = ambient.shape
    for row in range(height):
        for column in range(width):
            for channel in range(3):
                radiance[row, column, channel] *= ambient[row, column]
    image = np.empty((height, width, 3), np.uint8)
    state = np.uint64(seed)
    for row in range(height):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        for column in range(width):
            left, right = max(column - 1, 0), min(column + 1, width - 1)
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            noise = (np.int64(state >> np.uint64(48)) * (2 * NOISE + 1) >> 16) - NOISE
            for channel in range(3):
                around = radiance[above, column, channel] + radiance[below, column, channel]
                around += radiance[row, left, channel] + radiance[row, right, channel]
                value = (
                    np.float32(0.5) * radiance[row, column, channel] + np.float32(0.125) * around
                )
                index = min(max(int(np.sqrt(abs(value)) * np.float32(4095)), 0), 4095)
                image[row, column, channel] = min(max(TO_DISPLAY[index] + noise, 0), 255)
    return image
