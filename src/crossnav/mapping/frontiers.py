"""Frontiers: supported space next to unknown space, or next to a way down."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.support import DIP, OPEN, UNKNOWN
from crossnav.messages import Candidate, Kind, VoxelState
from crossnav.walk_graph import COMPASS, OBSTACLE, WalkGraph

FEWEST_CELLS = 2
FLOOR = int(VoxelState.OCCUPIED)


def find_frontiers(
    graph: WalkGraph, sides: Ints, inflation: float, radius: float
) -> tuple[Candidate, ...]:
    columns = (graph.positions, graph.states, graph.links, graph.distances)
    return tuple(
        Candidate(kind, row[:3], row[3:6], float(row[6]))
        for kind, side in ((Kind.TRAVERSABLE_FRONTIER, UNKNOWN), (Kind.DESCEND_FRONTIER, DIP))
        for row in _cluster(*columns, sides[: graph.count], side, inflation, radius)
    )


@njit(cache=True)
def _cluster(
    positions: Floats, states: Ints, links: Ints, distances: Floats,
    sides: Ints, side: int, inflation: float, radius: float,
) -> Floats:  # fmt: skip
    """Rows of position, outward direction and size, for the groups of cells with such a side."""
    pending = np.zeros(len(sides), np.bool_)
    for n in range(len(sides)):
        if states[n] == FLOOR and distances[n, OBSTACLE] >= inflation:
            pending[n] = side in (sides[n, 0], sides[n, 2], sides[n, 4], sides[n, 6])
    rows = []
    for seed in np.flatnonzero(pending):
        if not pending[seed]:
            continue
        pending[seed] = False
        members = [seed]
        x = y = outward_x = outward_y = 0.0
        for n in members:  # grows as it is walked
            x, y = x + positions[n, 0], y + positions[n, 1]
            for d in range(8):
                link = links[n, d]
                if sides[n, d] == side:
                    outward_x, outward_y = outward_x + COMPASS[d, 0], outward_y + COMPASS[d, 1]
                elif sides[n, d] == OPEN and pending[link]:
                    dx = positions[link, 0] - positions[seed, 0]
                    if math.hypot(dx, positions[link, 1] - positions[seed, 1]) <= 2 * radius:
                        pending[link] = False
                        members.append(link)
        size = len(members)
        if size >= FEWEST_CELLS:
            offsets = [
                math.hypot(positions[n, 0] - x / size, positions[n, 1] - y / size) for n in members
            ]
            middle = positions[members[np.argmin(np.array(offsets))]]
            length = max(math.hypot(outward_x, outward_y), 1e-9)
            rows.extend([float(middle[0]), float(middle[1]), float(middle[2])])
            rows.extend([outward_x / length, outward_y / length, 0.0, float(size)])
    return np.array(rows).reshape(-1, 7)
