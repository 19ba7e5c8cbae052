"""Ambient occlusion, estimated from the depth image at a fraction of its size."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats

SHRINK = 3  # the estimate is made for every so many pixels
SAMPLES = 12
PATTERN = 3  # neighbours in a square of this side take different samples, which the blur joins
RADIUS = 0.5  # metres
STRENGTH = 3.6


def _spiral() -> Floats:
    """Offsets in the unit disc, denser near its middle, dealt out over the pattern."""
    index = np.arange(SAMPLES * PATTERN**2)
    radii, angles = ((index + 2) / (len(index) + 2)) ** 1.3, index * np.pi * (3 - 5**0.5)
    offsets = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    return offsets.reshape(SAMPLES, PATTERN, PATTERN, 2).transpose(1, 2, 0, 3).copy()


OFFSETS = _spiral()


@njit(cache=True, fastmath=True, error_model="numpy")
def openness(depth: Floats, normals: Floats, focal: float, cx: float, cy: float) -> Floats:
    """How much ambient light reaches each pixel, 0 to 1. Normals are in optical axes."""
    small = depth[::SHRINK, ::SHRINK].copy()
    height, width = small.shape
    xs, ys = (np.arange(width) * SHRINK - cx) / focal, (np.arange(height) * SHRINK - cy) / focal
    light = np.ones((height, width), np.float32)
    for row in range(height):
        for column in range(width):
            z = small[row, column]
            if z == 0:
                continue
            reach = min(RADIUS / z, 0.5) * focal / SHRINK
            blocked = 0.0
            for sample in range(SAMPLES):
                u = column + 0.5 + reach * OFFSETS[row % PATTERN, column % PATTERN, sample, 0]
                v = row + 0.5 + reach * OFFSETS[row % PATTERN, column % PATTERN, sample, 1]
                i, j = int(min(max(u, 0), width - 1)), int(min(max(v, 0), height - 1))
                other = small[j, i]
                dx, dy = xs[i] * other - xs[column] * z, ys[j] * other - ys[row] * z
                dz = other - z
                squared = dx * dx + dy * dy + dz * dz + 1e-6
                rise = dx * normals[row, column, 0] + dy * normals[row, column, 1]
                sine = (rise + dz * normals[row, column, 2]) / np.sqrt(squared)
                blocked += (
                    max(sine - 0.1, 0) * max(1 - squared / (2 * RADIUS) ** 2, 0) * (other > 0)
                )
            light[row, column] = np.exp(-STRENGTH * blocked / SAMPLES)
    return _enlarge(_blur(_blur(light, small), small), small, depth)


@njit(cache=True, fastmath=True, error_model="numpy")
def _likeness(depth: float, other: float) -> np.float32:
    """Near 1 for two depths on one surface, near 0 across an edge."""
    return max(
        np.float32(1) - np.float32(12) * abs(other - depth) / (depth + np.float32(1e-6)),
        np.float32(1e-3),
    )


@njit(cache=True, fastmath=True, error_model="numpy")
def _blur(light: Floats, depth: Floats) -> Floats:
    height, width = light.shape
    blurred = np.empty_like(light)
    for row in range(height):
        for column in range(width):
            total = weights = np.float32(0)
            for j in (max(row - 1, 0), row, min(row + 1, height - 1)):
                for i in (max(column - 1, 0), column, min(column + 1, width - 1)):
                    weight = _likeness(depth[row, column], depth[j, i])
                    total, weights = total + weight * light[j, i], weights + weight
            blurred[row, column] = total / weights
    return blurred


@njit(cache=True, fastmath=True, error_model="numpy")
def _enlarge(light: Floats, small: Floats, depth: Floats) -> Floats:
    """Bilinear, but not across edges in depth."""
    full = np.empty_like(depth)
    one = np.float32(1)
    for row in range(depth.shape[0]):
        top, down = row // SHRINK, np.float32(row % SHRINK / SHRINK)
        bottom = min(top + 1, light.shape[0] - 1)
        for column in range(depth.shape[1]):
            left, across = column // SHRINK, np.float32(column % SHRINK * (1 / SHRINK))
            right, z = min(left + 1, light.shape[1] - 1), depth[row, column]
            a = (one - down) * (one - across) * _likeness(z, small[top, left])
            b = (one - down) * across * _likeness(z, small[top, right])
            c = down * (one - across) * _likeness(z, small[bottom, left])
            d = down * across * _likeness(z, small[bottom, right])
            total = a * light[top, left] + b * light[top, right]
            total += c * light[bottom, left] + d * light[bottom, right]
            full[row, column] = total / (a + b + c + d)
    return full
