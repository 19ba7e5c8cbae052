"""The seven states, which follow from a voxel's evidence and from what lies under it."""

import numpy as np

from crossnav.arrays import Ints
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.messages import VoxelState

LABELS = (0, VoxelState.STAIR, VoxelState.STAIR_EXPANDED, VoxelState.FAKE_STAIR)


def voxel_states(grid: VoxelGrid, support_search: float) -> tuple[Ints, Ints]:
    """Every observed voxel, (N, 3), and its state."""
    count = len(grid.blocks)
    keys, evidence, label = grid.blocks.keys[:count], grid.evidence[:count], grid.label[:count]
    surface = np.where(evidence > 0, np.where(label > 0, label, VoxelState.OCCUPIED), 0)
    surface = surface.astype(np.uint8)

    depth = round(support_search / grid.voxel_size)
    stack = surface  # each block on top of as many as the search goes through
    for below in range(1, -(-depth // BLOCK) + 1):
        rows = grid.blocks.find(keys - np.array([0, 0, below]))
        stack = np.concatenate([surface[rows] * (rows >= 0)[:, None, None, None], stack], axis=3)
    support = np.zeros_like(surface)
    for down in range(depth, 0, -1):
        under = stack[..., -BLOCK - down : -down]
        support = np.where(under > 0, under, support)

    air_over = np.full(len(VoxelState), VoxelState.TRAVERSABLE, np.uint8)
    air_over[VoxelState.UNKNOWN] = VoxelState.TRAVERSABLE_FAKE
    air_over[[VoxelState.STAIR, VoxelState.STAIR_EXPANDED]] = VoxelState.TRAVERSABLE_STAIR
    is_air = (evidence < 0) | ((evidence == 0) & (grid.doubt[:count] > 0))  # in whole or in part
    states = np.where(is_air, air_over[support], surface)
    row, *inside = np.nonzero(states)
    return keys[row] * BLOCK + np.column_stack(inside), states[states > 0]
