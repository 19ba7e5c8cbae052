"""The one A* that serves every mode. With no goal it prices every cell."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.messages import VoxelState
from crossnav.walk_graph import DROP, OBSTACLE, UNSEEN

STAIR, EXPANDED = int(VoxelState.STAIR), int(VoxelState.STAIR_EXPANDED)
FLOOR, FAKE = int(VoxelState.OCCUPIED), int(VoxelState.FAKE_STAIR)
ESCAPE_COST = 4.0
# What borders a flight may hide a gap narrower than two voxels, as the well of a U does.
BESIDE_STAIRS_COST = 2.5


class Terrain(NamedTuple):
    positions: Floats
    states: Ints
    links: Ints
    distances: Floats
    sides: Ints
    walls: Ints
    refused: Bools  # a step there failed lately
    walked: Bools  # the robot has been there, so the body fits


class Rules(NamedTuple):
    """What one mode allows. Lengths are in metres."""

    voxel: float
    max_step: float
    max_riser: float
    inflation: float  # the least distance from an obstacle
    drop_margin: float  # the least distance from a drop, and for a step from unseen ground
    escape_radius: float  # around the robot, in which both may be broken to get out
    stairs: bool  # confirmed stairs may be used
    long_links: bool  # unseen treads between them may be bridged
    penalties: Floats  # by VoxelState, per unit of length


@njit(cache=True, inline="always")
def length(terrain: Terrain, a: int, b: int) -> float:
    p = terrain.positions
    return math.sqrt((p[a, 0] - p[b, 0]) ** 2 + (p[a, 1] - p[b, 1]) ** 2 + (p[a, 2] - p[b, 2]) ** 2)


@njit(cache=True, inline="always")
def is_adjacent(terrain: Terrain, rules: Rules, a: int, b: int) -> bool:
    p = terrain.positions
    return max(abs(p[a, 0] - p[b, 0]), abs(p[a, 1] - p[b, 1])) < 1.5 * rules.voxel


@njit(cache=True, inline="always")
def may_link(terrain: Terrain, rules: Rules, a: int, b: int) -> bool:
    """A riser is taken only where it is confirmed, or was tried and found too short a flight."""
    here, there = terrain.states[a], terrain.states[b]
    if there == 0:
        return False
    confirmed = here in (STAIR, EXPANDED), there in (STAIR, EXPANDED)
    rise = abs(terrain.positions[a, 2] - terrain.positions[b, 2])
    if rise > max(rules.max_step, rules.max_riser):
        return False
    if not is_adjacent(terrain, rules, a, b):
        return rules.long_links and confirmed[0] and confirmed[1]
    if rise <= rules.max_step:
        return True
    return rules.stairs if confirmed[0] or confirmed[1] else FAKE in (here, there)


@njit(cache=True, inline="always")
def is_safe(terrain: Terrain, rules: Rules, cell: int) -> bool:
    """Whether a path may go through the cell, other than to get out of a tight spot."""
    state = terrain.states[cell]
    if state == 0 or terrain.refused[cell] or terrain.distances[cell, DROP] < rules.drop_margin:
        return False
    inflated = terrain.distances[cell, OBSTACLE] < rules.inflation
    return not inflated or (rules.stairs and state in (STAIR, EXPANDED))


@njit(cache=True, inline="always")
def cost_per_metre(terrain: Terrain, rules: Rules, cell: int, robot: int) -> float:
    cost = 1.0 + rules.penalties[terrain.states[cell]]
    if not is_safe(terrain, rules, cell):
        way_out = terrain.walked[cell] or length(terrain, cell, robot) <= rules.escape_radius
        may_escape = cell == robot or (way_out and not terrain.refused[cell])
        return cost * ESCAPE_COST if may_escape else math.inf
    obstacle = terrain.distances[cell, OBSTACLE]
    if obstacle < rules.drop_margin and terrain.states[cell] != FLOOR:
        cost *= BESIDE_STAIRS_COST
    if obstacle < rules.inflation or terrain.distances[cell, UNSEEN] < rules.drop_margin:
        return cost * 2
    # Discrete moves stray from the path, so it keeps a voxel more where that is cheap.
    if terrain.distances[cell, DROP] < rules.drop_margin + rules.voxel:
        return cost * 1.6
    return cost * 1.3 if obstacle < rules.inflation + rules.voxel else cost


@njit(cache=True)
def search(
    terrain: Terrain, rules: Rules, source: int, goal: int, robot: int, slack: float
) -> tuple[Floats, Ints]:
    """Costs from `source`, and each cell's parent.

    The search goes on past `goal` until the cells within `slack` of being on the best path are
    priced too. A goal of -1 prices every reachable cell.
    """
    costs = np.full(len(terrain.states), np.inf)
    parents = np.full(len(terrain.states), -1, np.int32)
    done = np.zeros(len(terrain.states), np.bool_)
    costs[source] = 0.0
    heap: list[tuple[float, Any]] = [(0.0, np.int64(source))]
    while heap:
        estimate, cell = heapq.heappop(heap)
        if goal >= 0 and estimate > costs[goal] + slack:
            break
        if done[cell]:
            continue
        done[cell] = True
        leaving = cost_per_metre(terrain, rules, cell, robot)
        for d in range(8):
            link: Any = np.int64(terrain.links[cell, d])
            if link < 0 or done[link] or not may_link(terrain, rules, cell, link):
                continue
            if terrain.links[link, (d + 4) % 8] != cell:  # searches run both ways, and must agree
                continue
            rate = (leaving + cost_per_metre(terrain, rules, link, robot)) / 2
            cost = costs[cell] + rate * length(terrain, cell, link)
            if cost < costs[link]:
                costs[link], parents[link] = cost, cell
                ahead = length(terrain, link, goal) if goal >= 0 else 0.0
                heapq.heappush(heap, (cost + ahead, link))
    return costs, parents


@njit(cache=True)
def nearest_cell(terrain: Terrain, point: Floats, radius: float, half_height: float) -> int:
    """The cell that the point stands on, within that cylinder, or -1."""
    best, least, p = -1, np.inf, terrain.positions
    for cell in range(len(p)):
        offset = (p[cell, 0] - point[0]) ** 2 + (p[cell, 1] - point[1]) ** 2
        rise = abs(p[cell, 2] - point[2])
        # Height counts double: a column at the foot of a step belongs to the step.
        misfit = offset + (2 * rise) ** 2
        if offset < radius**2 and rise <= half_height and terrain.states[cell] and misfit < least:
            best, least = cell, misfit
    return best


@njit(cache=True)
def destinations(
    terrain: Terrain, rules: Rules, costs: Floats, centres: Floats, radii: Floats, heights: Floats
) -> Ints:
    """For each cylinder the reached, safe cell nearest to its axis, or -1."""
    p = terrain.positions
    cells = np.array(
        [
            cell
            for cell in range(len(costs))
            if costs[cell] < np.inf
            and is_safe(terrain, rules, cell)
            and terrain.states[cell] != FAKE
        ]
    )
    xs, ys, zs = p[cells, 0], p[cells, 1], p[cells, 2]
    best = np.full(len(centres), -1, np.int64)
    for n in range(len(centres)):
        least = radii[n] ** 2
        for m in range(len(cells)):
            offset = (xs[m] - centres[n, 0]) ** 2 + (ys[m] - centres[n, 1]) ** 2
            if offset < least and abs(zs[m] - centres[n, 2]) <= heights[n]:
                best[n], least = cells[m], offset
    return best
