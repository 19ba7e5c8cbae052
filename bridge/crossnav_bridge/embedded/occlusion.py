"""Ambient occlusion, estimated from the depth image at a fraction of its size."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints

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
    return offsets.reshape(SAMPLES, PATTERN, PATTERN, 2).transpose(1, 0, 3, 2).astype(np.float32)


OFFSETS = _spiral().copy()  # by the row in the pattern, the sample, the axis and the column


@njit(cache=True, fastmath=True, error_model="numpy")
def openness(depth: Floats, normals: Floats, focal: float, cx: float, cy: float) -> Floats:
    """How much ambient light reaches each pixel, 0 to 1. Normals are (h, 3, w), in optical axes."""
    f32, small = np.float32, depth[::SHRINK, ::SHRINK].copy()
    height, width = small.shape
    lens = f32(SHRINK / focal), f32(cx / focal), f32(cy / focal)
    light, offsets = np.empty((height, width), f32), np.empty((PATTERN, SAMPLES, 2, width), f32)
    for column in range(width):
        offsets[..., column] = OFFSETS[..., column % PATTERN]
    for row in range(height):
        blocked = _blocked(small, row, normals[row], offsets[row % PATTERN], lens)
        for column in range(width):
            share = blocked[column] if small[row, column] > 0 else f32(0)
            light[row, column] = np.exp(f32(-STRENGTH / SAMPLES) * share)
    return _enlarge(_blur(_blur(light, small), small), small, depth)


@njit(cache=True, fastmath=True, error_model="numpy")
def _blocked(depth: Floats, row: int, normals: Floats, offsets: Floats, lens: tuple) -> Floats:
    """Looking up a sample has a loop of its own, so that the loops round it are vectorised."""
    f32, i32, (height, width), (pitch, left, top) = np.float32, np.int32, depth.shape, lens
    blocked, others, line = np.zeros(width, f32), np.empty(width, f32), depth[row]
    columns, rows = np.empty(width, np.uint32), np.empty(width, np.uint32)
    reach = np.minimum(f32(RADIUS) / np.maximum(line, f32(RADIUS)), f32(0.5)) / pitch
    for sample in range(SAMPLES):
        across, down = offsets[sample, 0], offsets[sample, 1]
        for n in range(width):
            u, v = (
                f32(i32(n)) + f32(0.5) + reach[n] * across[n],
                f32(row + 0.5) + reach[n] * down[n],
            )
            columns[n] = i32(min(max(u, f32(0)), f32(width - 1)))
            rows[n] = i32(min(max(v, f32(0)), f32(height - 1)))
        for n in range(width):
            others[n] = depth[rows[n], columns[n]]
        for n in range(width):
            z, other = line[n], others[n]
            dx = (f32(i32(columns[n])) * pitch - left) * other - (f32(i32(n)) * pitch - left) * z
            dy = (f32(i32(rows[n])) * pitch - top) * other - (f32(row) * pitch - top) * z
            dz = other - z
            squared = dx * dx + dy * dy + dz * dz + f32(1e-6)
            sine = (dx * normals[0, n] + dy * normals[1, n] + dz * normals[2, n]) / np.sqrt(squared)
            near = max(f32(1) - squared * f32(1 / (2 * RADIUS) ** 2), f32(0))
            blocked[n] += max(sine - f32(0.1), f32(0)) * near if other > 0 else f32(0)
    return blocked


@njit(cache=True, fastmath=True, error_model="numpy")
def _add_alike(
    depth: Floats, others: Floats, light: Floats, shares: Floats, share: float, sums: Floats
) -> None:
    """Adds light, and its weight, which is near 1 on one surface and near 0 across an edge."""
    f32, totals, weights = np.float32, sums[0], sums[1]
    for n in range(len(depth)):
        likeness = f32(1) - f32(12) * abs(others[n] - depth[n]) / (depth[n] + f32(1e-6))
        weight = max(likeness, f32(1e-3)) * shares[n] * f32(share)
        totals[n] += weight * light[n]
        weights[n] += weight


@njit(cache=True, fastmath=True, error_model="numpy")
def _blur(light: Floats, depth: Floats) -> Floats:
    height, width = light.shape
    columns, ones = np.arange(-1, width + 1).clip(0, width - 1), np.ones(width, np.float32)
    lights, depths = _columns(light, columns), _columns(depth, columns)
    blurred, sums = np.empty_like(light), np.empty((2, width), np.float32)
    for row in range(height):
        sums[:] = 0
        for j in (max(row - 1, 0), row, min(row + 1, height - 1)):
            for i in range(3):
                _add_alike(depth[row], depths[j, i:], lights[j, i:], ones, 1.0, sums)
        np.divide(sums[0], sums[1], blurred[row])
    return blurred


@njit(cache=True, fastmath=True, error_model="numpy")
def _enlarge(light: Floats, small: Floats, depth: Floats) -> Floats:
    """Bilinear, but not across edges in depth."""
    height, width = depth.shape
    columns = np.minimum(np.arange(width + SHRINK) // SHRINK, light.shape[1] - 1)
    lights, depths = _columns(light, columns), _columns(small, columns)
    right = (np.arange(width) % SHRINK / SHRINK).astype(np.float32)
    left, full, sums = np.float32(1) - right, np.empty_like(depth), np.empty((2, width), np.float32)
    for row in range(height):
        top, down = row // SHRINK, row % SHRINK / SHRINK
        sums[:] = 0
        for j, share in ((top, 1 - down), (min(top + 1, len(light) - 1), down)):
            _add_alike(depth[row], depths[j], lights[j], left, share, sums)
            _add_alike(depth[row], depths[j, SHRINK:], lights[j, SHRINK:], right, share, sums)
        np.divide(sums[0], sums[1], full[row])
    return full


@njit(cache=True)
def _columns(image: Floats, columns: Ints) -> Floats:
    taken = np.empty((len(image), len(columns)), image.dtype)
    for row in range(len(image)):
        for n in range(len(columns)):
            taken[row, n] = image[row, np.uint64(columns[n])]
    return taken
