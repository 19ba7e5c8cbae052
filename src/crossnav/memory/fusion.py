"""Lifts a frame's features to voxels, and adds them to what the voxels hold."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.memory.codes import LARGEST_CODE
from crossnav.memory.sight import Camera
from crossnav.sensing.sampling import SAMPLES_ACROSS

BEST_DISTANCE, DISTANCE_SCALE = 1.0, 1.5  # m
BACKGROUND = 1.35  # times the depth of a patch's middle
GRADIENT_SCALE = 8.0  # the slant of a surface, as a tangent, that halves the confidence
MOST_WEIGHT = 20.0  # ideal views; however long a surface was watched, new views still count


class Stored(NamedTuple):
    """One row for each voxel. The confidence-weighted sum of its features has the direction
    that the code and the step give, and the weight as its length."""

    codes: Ints  # (N, D or more) int8
    steps: Floats
    weights: Floats
    seen_from: Floats  # (N, 4): the camera's position and the confidence of the best view


@njit(cache=True, error_model="numpy")
def lift_patches(
    camera: Camera, grid: tuple[int, int], max_range: float, voxel_size: float
) -> tuple[Ints, Ints, Floats]:
    """The voxel, the patch and the confidence of each pixel of an even sample.

    Confidence falls with the depth's gradient, and with the distance from the best one.
    """
    depth, fx, fy, cx, cy, pose = camera
    height, width = depth.shape
    stride = max(1, round(depth.size**0.5 / SAMPLES_ACROSS))
    columns = np.arange(stride // 2, width, stride)
    patch_columns = columns * grid[1] // width
    middles = (2 * patch_columns + 1) * width // (2 * grid[1])
    rights, m = (columns - cx) / fx, pose / voxel_size
    most = (height // stride + 1) * len(columns)
    voxels, patches = np.empty((most, 3), np.int32), np.empty(most, np.int32)
    confidence, count = np.empty(most, np.float32), 0
    for v in range(stride // 2, height, stride):
        patch_row, down = v * grid[0] // height, (v - cy) / fy
        middle_row = (2 * patch_row + 1) * height // (2 * grid[0])
        for n, u in enumerate(columns):
            z, subject = depth[v, u], depth[middle_row, middles[n]]
            # What shows past the outline of the thing in the middle of a patch is left out.
            if not 0 < z <= max_range or 0 < BACKGROUND * subject <= z:
                continue
            for axis in range(3):
                ray = m[axis, 0] * rights[n] + m[axis, 1] * down + m[axis, 2]
                voxels[count, axis] = math.floor(m[axis, 3] + z * ray)
            change = max(abs(depth[max(v - 1, 0), u] - z), abs(depth[v, max(u - 1, 0)] - z))
            slant, off = change * fx / (z * GRADIENT_SCALE), (z - BEST_DISTANCE) / DISTANCE_SCALE
            confidence[count] = 1 / ((1 + slant * slant) * (1 + off * off))
            patches[count] = patch_row * grid[1] + patch_columns[n]
            count += 1
    return voxels[:count], patches[:count], confidence[:count]


@njit(cache=True)
def group(rows: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct rows, the last sample of each, and each sample's earlier one or -1."""
    size = 1 << math.ceil(math.log2(2 * len(rows) + 1))
    table = np.full(size, -1, np.int32)
    distinct, last, earlier = np.empty_like(rows), np.empty_like(rows), np.empty_like(rows)
    count = 0
    for n, row in enumerate(rows):
        slot = (row * 2654435761 >> 12) & (size - 1)
        while table[slot] >= 0 and distinct[table[slot]] != row:
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot], distinct[count], last[count] = count, row, -1
            count += 1
        earlier[n], last[table[slot]] = last[table[slot]], n
    return distinct[:count], last[:count], earlier


@njit(cache=True, fastmath=True, error_model="numpy")
def add_votes(
    stored: Stored,
    groups: tuple[Ints, Ints, Ints],
    patches: Ints,
    confidence: Floats,
    features: Floats,
    gains: Floats,
    dither: Floats,
    position: Floats,
) -> None:
    """A frame gives each voxel one vote, however many of its pixels fall there.

    A mean is rounded up or down at random, by `dither`, or small votes would never move it.
    """
    codes, steps, weights, seen_from = stored
    rows, last, earlier = groups
    total, losses = np.empty_like(gains), np.float32(1) / gains
    half, bits = np.full_like(dither, 0.5), total.view(np.int32)
    for row, n in zip(rows, last):  # noqa: B905 (numba has no `strict`)
        total[:] = 0
        pixels = vote = run = np.float32(0)
        while n >= 0:
            patch = patches[n]
            pixels, run, n = pixels + np.float32(1), run + confidence[n], earlier[n]
            if n < 0 or patches[n] != patch:
                feature = features[patch]
                for d in range(len(total)):
                    total[d] += run * feature[d]
                vote, run = vote + run, np.float32(0)

        code, before, each = codes[row], weights[row] * steps[row], np.float32(1) / pixels
        squares = np.float32(1e-30)
        for d in range(len(total)):
            value = total[d] * each + np.float32(code[d]) * before * losses[d]
            squares += value * value
            total[d] = value * gains[d]
        # Floats order as their bits do, and a maximum of integers is vectorised.
        largest = np.int32(0)
        for d in range(len(total)):
            largest = max(largest, np.int32(bits[d] & 0x7FFFFFFF))
        step = max(np.int32(largest).view(np.float32), np.float32(1e-15)) / (LARGEST_CODE - 0.5)
        scale, rounding = np.float32(1 / step), dither if before > 0 else half
        for d in range(len(total)):
            level = np.int32(np.floor(total[d] * scale + rounding[d]))
            code[d] = min(level, np.int32(LARGEST_CODE))
        length = math.sqrt(squares)
        steps[row], weights[row] = step / length, min(length, MOST_WEIGHT)

        if vote * each > seen_from[row, 3]:
            for axis in range(3):
                seen_from[row, axis] = position[axis]
            seen_from[row, 3] = vote * each
