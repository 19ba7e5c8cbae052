"""Where a body can stand: a grid with any number of levels in each column."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.errors import CrossNavError
from crossnav_bridge.embedded.solids import (
    ABOVE,
    BOTTOM,
    CELL,
    FOOTING,
    TOP,
    TRIANGLE,
    Solids,
    is_clear,
    slice_scene,
)
from crossnav_bridge.simulator import Agent

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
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
    barriers: Ints  # (N, 3) the nearest cell that cannot be entered, and 1 if it is a drop; or -1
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
    barriers = _edges(solids, cells, heights, neighbours, radius, height, climb)
    clearances = _spread(barriers, cells, neighbours, radius + 3 * CELL)
    roomy = clearances >= radius - CELL / 4  # a centre can miss the middle of a tight passage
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
    """Join surfaces a climb apart, unless two such steps in a row make a ladder of them."""
    neighbours = np.full((len(cells), 4), -1, np.int32)
    ladder = np.zeros(len(cells), np.bool_)
    for node in range(len(cells)):
        low = high = heights[node]
        for side in range(4):
            i, j = cells[node, 0] + SIDES[side][0], cells[node, 1] + SIDES[side][1]
            for other in range(firsts[i, j], firsts[i, j + 1]):
                gap = min(ceilings[node], ceilings[other]) - max(heights[node], heights[other])
                if abs(heights[other] - heights[node]) <= climb + 1e-5 and gap >= height:
                    neighbours[node, side] = other
                    low, high = min(low, heights[other]), max(high, heights[other])
        ladder[node] = min(heights[node] - low, high - heights[node]) > CELL * 2 and (
            high - low > climb + 1e-5
        )
    for node in range(len(cells)):
        for side in range(4):
            if ladder[node] or ladder[neighbours[node, side]]:
                neighbours[node, side] = -1
    return neighbours


@njit(cache=True)
def _edges(
    solids: Solids,
    cells: Ints,
    heights: Floats,
    neighbours: Ints,
    radius: float,
    height: float,
    climb: float,
) -> Ints:
    """The barrier beside each node that lacks a neighbour. A wall comes before a drop."""
    barriers = np.full((len(cells), 3), -1, np.int32)
    for node in range(len(cells)):
        for side in range(4):
            if neighbours[node, side] < 0 and barriers[node, 2] != 0:
                i, j = cells[node, 0] + SIDES[side][0], cells[node, 1] + SIDES[side][1]
                barriers[node, 0], barriers[node, 1] = i, j
                barriers[node, 2] = _is_drop(solids, i, j, heights[node], radius, height, climb)
    return barriers


@njit(cache=True)
def _is_drop(
    solids: Solids, i: int, j: int, feet: float, radius: float, height: float, climb: float
) -> bool:
    """Whether the body fits with its centre over this cell, so that no railing would stop it."""
    if not is_clear(solids, i, j, feet + 1e-3, feet + height):
        return False
    reach = int(radius / CELL)
    above_steps = feet + min(climb + radius, height / 2)
    for di in range(-reach, reach + 1):
        for dj in range(-reach, reach + 1):
            under_body = di * di + dj * dj <= reach * reach
            if under_body and not is_clear(solids, i + di, j + dj, above_steps, feet + height):
                return False
    return True


@njit(cache=True)
def offset_from_cell(x: float, y: float, i: int, j: int) -> tuple[float, float]:
    """The vector to a point from the nearest part of a cell, in cells."""
    return x - min(max(x, i), i + 1), y - min(max(y, j), j + 1)


@njit(cache=True)
def _spread(barriers: Ints, cells: Ints, neighbours: Ints, reach: float) -> Floats:
    """Hand each barrier on to the nodes within reach that have none nearer; their distances."""
    clearances = np.where(barriers[:, 2] >= 0, CELL / 2, np.inf)
    queue = list(np.flatnonzero(barriers[:, 2] >= 0))
    done = 0
    while done < len(queue):
        node = queue[done]
        done += 1
        for side in range(4):
            other = neighbours[node, side]
            if other < 0:
                continue
            x, y = cells[other, 0] + 0.5, cells[other, 1] + 0.5
            dx, dy = offset_from_cell(x, y, barriers[node, 0], barriers[node, 1])
            distance = np.sqrt(dx * dx + dy * dy) * CELL
            if distance < min(clearances[other], reach):
                clearances[other] = distance
                for field in range(3):
                    barriers[other, field] = barriers[node, field]
                queue.append(other)
    return clearances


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
