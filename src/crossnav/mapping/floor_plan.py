"""The floor that the robot stands on, as seen from above: what is known, and what blocks sight."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.messages import FloorPlan

SQUARE, SQUARES = 0.2, 128  # m, and how many lie along each side
FLOOR, AIR, WALL, UNSEEN = 0, 1, 254, 255  # other values are an obstacle's height in decimetres
TALL = 9  # decimetres; it may be a wall seen in part, unless there is air above it
LOWEST, SEARCHED, HIGHEST = 0.25, 0.55, 1.35  # m; air seen at the middle one hides no furniture


def draw_plan(grid: VoxelGrid, feet: Floats) -> FloorPlan:
    size = grid.voxel_size
    voxels = round(SQUARE / size)
    corner = (np.floor(feet[:2] / (voxels * size)).astype(np.int64) - SQUARES // 2) * voxels
    heights = (-0.06, 0.06, LOWEST, SEARCHED, HIGHEST)
    layers = np.array([math.floor((feet[2] + height) / size) for height in heights])
    low, high = np.append(corner, layers[0]), np.append(corner + SQUARES * voxels - 1, layers[-1])
    window = grid.window(low, high)
    start = low - window.first * BLOCK
    tops = _squares(window.rows, grid.evidence, start, layers - layers[0] + start[2], voxels, size)
    return FloorPlan(np.append(corner * size, feet[2]), voxels * size, tops)


@njit(cache=True)
def _squares(
    rows: Ints, evidence: Ints, start: Ints, layers: Ints, voxels: int, size: float
) -> Ints:
    under, over, lowest, searched, highest = layers
    tops = np.full((SQUARES, SQUARES), UNSEEN, np.uint8)
    column = np.zeros(rows.shape[2] * BLOCK, np.int8)
    for a, b in np.ndindex(rows.shape[0], rows.shape[1]):
        if rows[a, b].max() < 0:
            continue
        for x, y in np.ndindex(BLOCK, BLOCK):
            i, j = (a * BLOCK + x - start[0]) // voxels, (b * BLOCK + y - start[1]) // voxels
            if not (0 <= i < SQUARES and 0 <= j < SQUARES):
                continue
            for c in range(rows.shape[2]):
                row = rows[a, b, c]
                for z in range(BLOCK):
                    column[c * BLOCK + z] = evidence[row, x, y, z] if row >= 0 else 0
            top = highest
            while top >= lowest and column[top] <= 0:
                top -= 1
            if top >= lowest:
                height = max(AIR + 1, round(10 * (LOWEST + (top - lowest) * size)))
                if height >= TALL and (top + 2 > highest or column[top + 2] == 0):
                    height = WALL
                tops[i, j] = height if tops[i, j] == UNSEEN else max(tops[i, j], height)
            elif column[searched] < 0 and tops[i, j] in (UNSEEN, AIR):
                ground = max(column[under], column[(under + over) // 2], column[over])
                is_slab = ground > 0 and column[over + 1] > 0  # of a floor that is a step higher
                tops[i, j] = FLOOR if ground > 0 and not is_slab else AIR
    return tops
