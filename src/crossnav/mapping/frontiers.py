"""Frontiers: supported space next to unknown space, or next to a way down."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.mapping.key_index import find_row
from crossnav.mapping.support import DIP, OPEN, UNKNOWN
from crossnav.messages import Candidate, Kind, VoxelState
from crossnav.walk_graph import COMPASS, OBSTACLE, WalkGraph

FEWEST_CELLS = 2
FLOOR = int(VoxelState.OCCUPIED)
PROBE, OPENING = 1.6, 1.2  # m; so much unknown space within the probe makes a cell count fully
AIR_HEIGHT, DROP_DEPTH = 0.8, 0.17  # m above and below the floor at which the probe looks


class Voxels(NamedTuple):
    table: Ints
    evidence: Ints
    size: float


def find_frontiers(
    grid: VoxelGrid, graph: WalkGraph, sides: Ints, inflation: float, radius: float
) -> tuple[Candidate, ...]:
    """A traversable frontier's strength counts only its cells that face truly unknown space, and
    not those that face a patch of floor in the shadow of low furniture."""
    voxels = Voxels(grid.blocks.table, grid.evidence, grid.voxel_size)
    count = graph.count
    cells = np.flatnonzero(graph.states[:count] == FLOOR)
    roomy = graph.distances[:count, OBSTACLE] >= inflation
    ground = (graph.positions, graph.links, sides[:count], roomy)
    return tuple(
        Candidate(kind, row[:3], row[3:6], float(row[6]))
        for kind, side in ((Kind.TRAVERSABLE_FRONTIER, UNKNOWN), (Kind.DESCEND_FRONTIER, DIP))
        for row in _cluster(voxels, ground, cells, side, radius)
    )


@njit(cache=True)
def _cluster(
    voxels: Voxels, ground: tuple[Floats, Ints, Ints, Bools], cells: Ints, side: int, radius: float
) -> Floats:
    """Rows of position, outward direction and strength, for groups of cells with such a side."""
    positions, links, sides, roomy = ground
    pending = np.zeros(len(sides), np.bool_)
    for n in cells:
        pending[n] = side in (sides[n, 0], sides[n, 2], sides[n, 4], sides[n, 6])
    rows = []
    for seed in np.flatnonzero(pending):
        if not pending[seed]:
            continue
        pending[seed] = False
        members = [seed]
        x = y = outward_x = outward_y = strength = 0.0
        for n in members:  # grows as it is walked
            x, y = x + positions[n, 0], y + positions[n, 1]
            opening = 1.0 if side == DIP else 0.0
            for d in range(8):
                link = links[n, d]
                if sides[n, d] == side:
                    outward_x, outward_y = outward_x + COMPASS[d, 0], outward_y + COMPASS[d, 1]
                    opening = 1.0 if opening >= 1 else max(opening, _probe(voxels, positions[n], d))
                elif sides[n, d] == OPEN and pending[link]:
                    dx = positions[link, 0] - positions[seed, 0]
                    if math.hypot(dx, positions[link, 1] - positions[seed, 1]) <= 2 * radius:
                        pending[link] = False
                        members.append(link)
            strength += opening
        places = [n for n in members if roomy[n]]
        if len(members) >= FEWEST_CELLS and len(places) > 0:
            x, y = x / len(members), y / len(members)
            offsets = [math.hypot(positions[n, 0] - x, positions[n, 1] - y) for n in places]
            middle = positions[places[offsets.index(min(offsets))]]
            length = max(math.hypot(outward_x, outward_y), 1e-9)
            rows.extend([float(middle[0]), float(middle[1]), float(middle[2])])
            rows.extend([outward_x / length, outward_y / length, 0.0, strength])
    return np.array(rows).reshape(-1, 7)


@njit(cache=True)
def _probe(voxels: Voxels, start: Floats, direction: int) -> float:
    """From 0 to 1, how much unseen air or missing floor lies that way before an obstacle."""
    i, j = math.floor(start[0] / voxels.size), math.floor(start[1] / voxels.size)
    air = math.floor((start[2] + AIR_HEIGHT) / voxels.size)
    below = math.floor((start[2] - DROP_DEPTH) / voxels.size)
    stride = voxels.size * (math.sqrt(2.0) if direction % 2 else 1.0)
    unknown = 0.0
    for _ in range(round(PROBE / stride)):
        i, j = i + COMPASS[direction, 0], j + COMPASS[direction, 1]
        ahead = _evidence(voxels, i, j, air)
        if (
            ahead > 0
            or _evidence(voxels, i, j, air + 2) > 0
            or _evidence(voxels, i, j, air + 4) > 0
        ):
            break
        if ahead == 0 or _evidence(voxels, i, j, below) < 0:
            unknown += stride
    return min(unknown / OPENING, 1.0)


@njit(cache=True, inline="always")
def _evidence(voxels: Voxels, i: int, j: int, k: int) -> int:
    row = find_row(voxels.table, i // BLOCK, j // BLOCK, k // BLOCK)
    return voxels.evidence[row, i % BLOCK, j % BLOCK, k % BLOCK] if row >= 0 else 0
