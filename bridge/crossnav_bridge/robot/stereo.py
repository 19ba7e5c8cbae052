"""Turns exact depth into what a stereo camera gives."""

import math
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from crossnav.arrays import Floats
from crossnav.sensing.frame import Intrinsics

DEVIATION = 0.003  # metres at 1 m; it grows with the square of the depth
SHARED = 0.5  # the share of the variance that neighbouring pixels have in common
MAX_RANGE = 10.0  # metres
BASELINE = 0.05  # metres to the second imager, on the right; what it cannot see has no depth
PATCHES = 0.02  # the share of an image that is lost in patches
GRAZING = (math.cos(math.radians(80)), math.cos(math.radians(88)))  # from no holes to only holes
EDGE = 0.05  # metres; the least jump in depth that makes flying pixels
FLYING = 0.3  # the share of the pixels beside such an edge that fly
BLUR = {"shared": 0.005, "holes": 0.012}  # the patterns' deviations, in image widths
SHIFT = 256  # pixels; each frame takes the patterns from another place, up to this far


class StereoNoise:
    def __init__(self, k: Intrinsics, min_range: float, random: np.random.Generator) -> None:
        self._k, self._min_range, self._random = k, min_range, random

    def apply(self, depth: Floats) -> NDArray[np.uint16]:
        """Millimetres, with 0 for no reading."""
        k = self._k
        shifts = self._random.integers(SHIFT, size=(3, 2))
        lens = (k.fx, k.fy, k.cx, k.cy)
        return _measure(depth, lens, self._min_range, _patterns(k.width, k.height), shifts)


@lru_cache(maxsize=2)
def _patterns(width: int, height: int) -> Floats:
    """Normal errors, a smooth uniform field for holes, and a white uniform one."""
    random, size = np.random.default_rng(0), (height + SHIFT, width + SHIFT)

    def smooth(name: str) -> Floats:
        field = gaussian_filter(random.standard_normal(size), BLUR[name] * width, mode="wrap")
        return (field - field.mean()) / field.std()

    errors = SHARED**0.5 * smooth("shared") + (1 - SHARED) ** 0.5 * random.standard_normal(size)
    return np.array([errors, ndtr(smooth("holes")), random.random(size)], np.float32)


@njit(cache=True, inline="always")
def _slope_and_jump(before: float, here: float, after: float) -> tuple:
    """The gentler change of nearness along a line, and by how much a neighbour departs from it."""
    one, other = here - before, after - here
    gentle = one if abs(one) < abs(other) else other
    jump = other if abs(one) < abs(other) else -one
    return gentle, jump if abs(jump) > np.float32(3) * abs(gentle) else np.float32(0)


@njit(cache=True, error_model="numpy", fastmath=True)
def _measure(
    depth: Floats, lens: tuple, min_range: float, patterns: Floats, shifts: NDArray
) -> NDArray[np.uint16]:
    """It works on nearness, 1 / depth, which is linear across the image of a plane."""
    height, width = depth.shape
    f32 = np.float32
    fx, fy, cx, cy = f32(lens[0]), f32(lens[1]), f32(lens[2]), f32(lens[3])
    nearness = _padded_nearness(depth)
    result = np.empty((height, width), np.uint16)
    for row in range(height):
        above, line, below = nearness[row, 1:], nearness[row + 1], nearness[row + 2, 1:]
        errors = patterns[0, row + shifts[0, 0], shifts[0, 1] :]
        holes = patterns[1, row + shifts[1, 0], shifts[1, 1] :]
        chances = patterns[2, row + shifts[2, 0], shifts[2, 1] :]
        out, v = result[row], f32(row) - cy
        for column in range(width):
            here, u = line[column + 1], f32(np.int32(column)) - cx
            across, jump = _slope_and_jump(line[column], here, line[column + 2])
            down, jump_down = _slope_and_jump(above[column], here, below[column])
            jump = jump if abs(jump) > abs(jump_down) else jump_down
            a, b, c = fx * across, fy * down, here - u * across - v * down  # the normal
            ray = (u / fx) * (u / fx) + (v / fy) * (v / fy) + f32(1)
            facing = here / np.sqrt((a * a + b * b + c * c) * ray)
            lost = (f32(GRAZING[0]) - facing) * f32(1 / (GRAZING[0] - GRAZING[1]))

            z, beyond = f32(1) / here, f32(1) / (here + jump)
            flies = (chances[column] < f32(FLYING)) & (abs(beyond - z) > f32(EDGE))
            flies &= beyond < f32(MAX_RANGE)
            valid = (z >= f32(min_range)) & (z <= f32(MAX_RANGE))
            valid &= holes[column] > max(lost, f32(PATCHES))
            z += (beyond - z) * chances[column] * f32(1 / FLYING) if flies else f32(0)
            z += f32(DEVIATION) * z * z * errors[column]
            out[column] = np.int32(z * f32(1000) + f32(0.5)) if valid else np.int32(0)
        leftmost = f32(np.inf)  # in the second imager, of all that lies to the right
        for column in range(width - 1, -1, -1):
            there = f32(column) - fx * f32(BASELINE) * line[np.uint64(column + 1)]
            if there > leftmost:
                out[np.uint64(column)] = 0
            leftmost = min(leftmost, there)
    return result


@njit(cache=True, error_model="numpy")
def _padded_nearness(depth: Floats) -> Floats:
    """With a border of one pixel. There, and where nothing was hit, it is very far."""
    height, width = depth.shape
    far = np.float32(1e-3)
    nearness = np.full((height + 2, width + 2), far, np.float32)
    for row in range(height):
        source, target = depth[row], nearness[row + 1, 1:]
        for column in range(width):
            target[column] = np.float32(1) / source[column] if source[column] > 0 else far
    return nearness
