"""Where a body can stand: a grid with any number of levels in each column."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.errors import CrossNavError
from crossnav_bridge.embedded.barriers import Barriers, find_barriers
from crossnav_bridge.embedded.solids import (
    ABOVE,
    BOTTOM,
    CELL,
    FOOTING,
    SIDES,
    TOP,
    TRIANGLE,
    Solids,
    slice_scene,
)
from crossnav_bridge.simulator import Agent

LEDGE = 2  # cells; a step with the next ones up and down both this near is no foothold
SMALLEST_REGION = 0.3  # square metres; smaller islands, such as a seat, are not walkable
SNAP = 2.0  # metres; how far a point may be from the ground that stands in for it


class Ground(NamedTuple):
    """Nodes are surfaces with headroom. Those in a region also have room for the body's radius."""

    origin: Floats  # (2,) of the grid
    firsts: Ints  # (I, J + 1); column (i, j) has the nodes firsts[i, j]:firsts[i, j + 1]
    cells: Ints  # (N, 2)
    heights: Floats  # (N,)
    covered: Bools  # (N,) something is overhead
    triangles: Ints  # (N,) what is underfoot
    neighbours: Ints  # (N, 4) the node one step to each of SIDES, or -1
    barriers: Barriers
    regions: Ints  # (N,) the same for connected walkable nodes, -1 for the rest

    def positions(self, nodes: Ints | int) -> Floats:
        """The nodes' centres, (..., 3)."""
        flat = self.origin + (self.cells[nodes] + 0.5) * CELL
        return np.concatenate([flat, self.heights[nodes][..., None]], axis=-1)

    def snap(self, points: Floats) -> tuple[Ints, Floats]:
        """The nearest walkable node to each point (-1 if none is near), and the spot on it."""
        points = np.array(points, dtype=float).reshape(-1, 3)
        nodes = _nearest_nodes(self, points)
        spots = self.positions(nodes)
        inside = (np.abs(points - spots)[:, :2] < CELL / 2).all(axis=1)
        spots[inside, :2] = points[inside, :2]
        return nodes, spots


def build_ground(triangles: Floats, agent: Agent) -> Ground:
    """Find the ground for an agent's radius, height, climb and slope."""
    radius, height, climb = map(float, (agent.body_radius, agent.body_height, agent.max_climb))
    solids = slice_scene(triangles, agent.max_slope_degrees, margin=radius + CELL)
    firsts, cells, heights, ceilings, underfoot = _surfaces(solids, height, climb)
    neighbours = _link(firsts, cells, heights, ceilings, height, climb)
    steepest = 2 * LEDGE * CELL * np.tan(np.radians(agent.max_slope_degrees))
    cut = _cut_ladders(neighbours, heights, max(climb, steepest))
    barriers = find_barriers(solids, cells, heights, neighbours, cut, radius, height, climb)
    roomy = barriers.distances >= radius - CELL / 4  # no centre may be mid-way in a tight passage
    regions = connect(neighbours, heights, roomy, np.inf, SMALLEST_REGION)
    if not (regions >= 0).any():
        raise CrossNavError("The scene has no ground to walk on. It must be in metres, with y up.")
    covered = np.isfinite(ceilings)
    return Ground(
        solids.origin, firsts, cells, heights, covered, underfoot, neighbours, barriers, regions
    )


@njit(cache=True)
def _surfaces(solids: Solids, height: float, climb: float) -> tuple:
    """The tops of spans with headroom, that are gentle or a low obstacle on a gentle surface."""
    lowest, spans, links = solids.lowest, solids.heights, solids.links
    firsts = np.empty((lowest.shape[0], lowest.shape[1] + 1), np.int32)
    cells, underfoot = np.empty((len(spans), 2), np.int32), np.empty(len(spans), np.int32)
    heights, ceilings = np.empty(len(spans), np.float32), np.empty(len(spans), np.float32)
    n = 0
    for i in range(lowest.shape[0]):
        firsts[i, 0] = n
        for j in range(lowest.shape[1]):
            span, footing, triangle = lowest[i, j], -np.inf, -1
            while span >= 0:
                if spans[span, FOOTING] > footing:
                    footing, triangle = spans[span, FOOTING], links[span, TRIANGLE]
                top, span = spans[span, TOP], links[span, ABOVE]
                ceiling = spans[span, BOTTOM] if span >= 0 else np.inf
                if top - footing <= climb and ceiling - top >= height:
                    cells[n, 0], cells[n, 1], underfoot[n] = i, j, triangle
                    heights[n], ceilings[n] = top, ceiling
                    n += 1
            firsts[i, j + 1] = n
    return firsts, cells[:n].copy(), heights[:n].copy(), ceilings[:n], underfoot[:n].copy()


@njit(cache=True)
def _link(
    firsts: Ints, cells: Ints, heights: Floats, ceilings: Floats, height: float, climb: float
) -> Ints:
    """Join surfaces a climb apart that share enough headroom."""
    neighbours = np.full((len(cells), 4), -1, np.int32)
    for node in range(len(cells)):
        for side in range(4):
            i, j = cells[node, 0] + SIDES[side][0], cells[node, 1] + SIDES[side][1]
            for other in range(firsts[i, j], firsts[i, j + 1]):
                gap = min(ceilings[node], ceilings[other]) - max(heights[node], heights[other])
                if abs(heights[other] - heights[node]) <= climb + 1e-5 and gap >= height:
                    neighbours[node, side] = other
    return neighbours


@njit(cache=True)
def _cut_ladders(neighbours: Ints, heights: Floats, limit: float) -> Bools:
    """Unlink narrow ledges that split a rise of over `limit`, such as the folds of a bedspread.

    Returns which links were cut.
    """
    cut = np.zeros(neighbours.shape, np.bool_)
    ladder = np.zeros(len(heights), np.bool_)
    for node in range(len(heights)):
        down = up = 0.0
        for side in range(4):
            other = node
            for _ in range(LEDGE):
                other = neighbours[other, side]
                if other < 0:
                    break
                down = max(down, heights[node] - heights[other])
                up = max(up, heights[other] - heights[node])
        ladder[node] = min(down, up) > CELL and down + up > limit + 1e-5
    for node in range(len(heights)):
        for side in range(4):
            other = neighbours[node, side]
            if other >= 0 and (ladder[node] or ladder[other]):
                neighbours[node, side], cut[node, side] = -1, True
    return cut


@njit(cache=True)
def connect(
    neighbours: Ints, heights: Floats, allowed: Bools, step: float, least_area: float
) -> Ints:
    """Number the groups of allowed nodes joined by steps up to `step`; -1 for small groups."""
    groups = np.full(len(allowed), -1, np.int32)
    waiting = allowed.copy()
    queue = np.empty(len(allowed), np.int32)
    count = 0
    for seed in range(len(allowed)):
        if not waiting[seed]:
            continue
        queue[0], waiting[seed] = seed, False
        done, size = 0, 1
        while done < size:
            node = queue[done]
            done += 1
            for side in range(4):
                other = neighbours[node, side]
                if other >= 0 and waiting[other] and abs(heights[other] - heights[node]) <= step:
                    queue[size], waiting[other] = other, False
                    size += 1
        if size * CELL**2 >= least_area:
            for member in queue[:size]:
                groups[member] = count
            count += 1
    return groups


@njit(cache=True)
def _nearest_nodes(ground: Ground, points: Floats) -> Ints:
    firsts, heights, regions = ground.firsts, ground.heights, ground.regions
    nodes = np.full(len(points), -1, np.int64)
    for p in range(len(points)):
        x, y = (points[p, 0] - ground.origin[0]) / CELL, (points[p, 1] - ground.origin[1]) / CELL
        if not abs(x) + abs(y) < 1e9:  # not a number, or far outside
            continue
        best, reach = (SNAP / CELL) ** 2, 1
        while True:
            for i in range(max(int(x) - reach, 0), min(int(x) + reach + 1, firsts.shape[0])):
                for j in range(
                    max(int(y) - reach, 0), min(int(y) + reach + 1, firsts.shape[1] - 1)
                ):
                    for node in range(firsts[i, j], firsts[i, j + 1]):
                        rise = (heights[node] - points[p, 2]) / CELL
                        squared = (i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2 + rise**2
                        if regions[node] >= 0 and squared < best:
                            nodes[p], best = node, squared
            if best <= reach**2:
                break
            reach *= 2
    return nodes
