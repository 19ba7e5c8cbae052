"""Turns the triangles that the pixels see into a colour image.

The loops over a row are in 32 bits, with a plane for each channel, so that they are vectorised.
"""

import zlib

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Intrinsics
from crossnav_bridge.embedded.materials import COLOUR, NORMAL, Materials
from crossnav_bridge.embedded.occlusion import SHRINK, openness
from crossnav_bridge.embedded.surfaces import DIVISOR, FACE, FIELDS, GAMMA, read_row

SKY = (0.62, 0.74, 0.92)
AMBIENT = 0.42
FROM_ABOVE = 0.10  # more on what faces up, less on what faces down
KEY = (0.30, 0.13, 0.40)  # towards a soft light, as long as it is strong
FILL = (-0.08, -0.22, 0.0)
HEADLIGHT = 0.28
NOISE = 2  # of 255, either way
ROOTS = 4096  # levels of a linear value's square root
CURVE = np.round(255 * np.linspace(0, 1, ROOTS) ** (2 / GAMMA))
TO_DISPLAY = np.add.outer(np.arange(-NOISE, NOISE + 1), CURVE).clip(0, 255).astype(np.uint8)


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
    ambient = openness(depth, normals, k.fx, k.cx, k.cy)
    seed = zlib.crc32((np.round(map_from_camera, 5) + 0.0).tobytes())
    return _develop(radiance, ambient, seed)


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
    """Linear colour, (H, 3, W), and the face normal in optical axes at every SHRINK-th pixel."""
    height, width = hits.shape
    radiance, fields = (
        np.empty((height, 3, width), np.float32),
        np.zeros((FIELDS, width), np.float32),
    )
    normals = np.empty((-(-height // SHRINK), 3, -(-width // SHRINK)), np.float32)
    right, down, ahead, eye = pose[:3, 0] / focal, pose[:3, 1] / focal, pose[:3, 2], pose[:3, 3]
    for row in range(height):
        ray = ahead - cx * right + (row - cy) * down
        rays = (ray[0], ray[1], ray[2]), (right[0], right[1], right[2])
        read_row(
            triangles, materials, hits[row], depth[row], (eye[0], eye[1], eye[2]), rays, fields
        )
        _light_row(fields, hits[row], rays, radiance[row])
        for axis in range(3 if row % SHRINK == 0 else 0):
            x, y, z = pose[:3, axis]
            for n in range(normals.shape[2]):
                at = n * SHRINK
                normals[row // SHRINK, axis, n] = (
                    x * fields[FACE, at] + y * fields[FACE + 1, at] + z * fields[FACE + 2, at]
                )
    return radiance, normals


@njit(cache=True, fastmath=True, error_model="numpy")
def _light_row(fields: Floats, hits: Ints, rays: tuple, radiance: Floats) -> None:
    f32, (first, step), light = np.float32, rays, np.empty(len(hits), np.float32)
    for n in range(len(hits)):
        x, y, z = fields[NORMAL, n], fields[NORMAL + 1, n], fields[NORMAL + 2, n]
        column = f32(np.int32(n))
        a, b = f32(first[0]) + column * f32(step[0]), f32(first[1]) + column * f32(step[1])
        c = f32(first[2]) + column * f32(step[2])
        # A corner's normal is on its face's wound side, which a mirrored placement turns over.
        side = x * fields[FACE, n] + y * fields[FACE + 1, n] + z * fields[FACE + 2, n]
        scale = (f32(-1) if side < 0 else f32(1)) / np.sqrt(x * x + y * y + z * z + f32(1e-24))
        x, y, z = x * scale, y * scale, z * scale
        facing = -(x * a + y * b + z * c) / np.sqrt(a * a + b * b + c * c)
        lamps = max(x * f32(KEY[0]) + y * f32(KEY[1]) + z * f32(KEY[2]), f32(0))
        lamps += max(x * f32(FILL[0]) + y * f32(FILL[1]) + z * f32(FILL[2]), f32(0))
        lamps += f32(AMBIENT) + f32(FROM_ABOVE) * z + f32(HEADLIGHT) * max(facing, f32(0))
        light[n] = lamps / max(fields[DIVISOR, n], f32(1e-12))
    for channel in range(3):
        sky, colours, out = f32(SKY[channel]), fields[COLOUR + channel], radiance[channel]
        for n in range(len(hits)):
            lit = colours[n] * light[n]
            out[n] = lit if hits[n] >= 0 else sky


@njit(cache=True, fastmath=True)
def _develop(radiance: Floats, ambient: Floats, seed: int) -> NDArray[np.uint8]:
    """What a camera does: a slight blur, the display curve and noise."""
    height, width = ambient.shape
    for row, channel in np.ndindex(height, 3):
        line, shadow = radiance[row, channel], ambient[row]
        for column in range(width):
            line[column] *= shadow[column]
    image, roots = np.empty((height, width, 3), np.uint8), np.empty((3, width), np.uint32)
    state, padded = np.uint64(seed), np.empty(width + 2, np.float32)
    for row in range(height):
        for channel in range(3):
            above, below = (
                radiance[max(row - 1, 0), channel],
                radiance[min(row + 1, height - 1), channel],
            )
            _blur_row(above, radiance[row, channel], below, padded, roots[channel])
        for column in range(width):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            noise = (state >> np.uint64(48)) * np.uint64(2 * NOISE + 1) >> np.uint64(16)
            for channel in range(3):
                image[row, column, channel] = TO_DISPLAY[noise, roots[channel, column]]
    return image


@njit(cache=True, fastmath=True)
def _blur_row(above: Floats, line: Floats, below: Floats, padded: Floats, roots: Ints) -> None:
    f32 = np.float32
    padded[0], padded[-1] = line[0], line[-1]
    for n in range(len(line)):
        padded[n + 1] = line[n]
    for n in range(len(line)):
        value = f32(0.5) * line[n] + f32(0.125) * (above[n] + below[n] + padded[n] + padded[n + 2])
        roots[n] = min(
            np.uint32(np.int32(np.sqrt(abs(value)) * f32(ROOTS - 1))), np.uint32(ROOTS - 1)
        )
