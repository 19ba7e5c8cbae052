"""The searches that serve every mode: A* to a goal, or the cost of every cell."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import lean_loop
from crossnav.messages import VoxelState
from crossnav.walk_graph import DROP, OBSTACLE, UNSEEN

STAIR, EXPANDED = int(VoxelState.STAIR), int(VoxelState.STAIR_EXPANDED)
FLOOR, FAKE = int(VoxelState.OCCUPIED), int(VoxelState.FAKE_STAIR)
ESCAPE_COST = 4.0
# What borders a flight may hide a gap narrower than two voxels, as the well of a U does.
BESIDE_STAIRS_COST = 2.5
RUN = 64  # consecutive ids, which were mostly seen together
BUCKETS = 1024  # in a ring, each a voxel's length of cost wide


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


@njit(cache=True, inline="always")
def _is_edge(terrain: Terrain, rules: Rules, cell: int, direction: int, link: int) -> bool:
    """Searches run both ways, and must agree."""
    return terrain.links[link, direction ^ 4] == cell and may_link(terrain, rules, cell, link)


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
    costs[source] = 0.0
    if goal < 0:
        nodes = np.arange(len(costs) + BUCKETS, dtype=np.uint32)
        scratch, queue = (np.empty_like(costs), np.empty(8)), (nodes, nodes.copy())
        _spread(terrain, rules, source, robot, costs, parents, scratch, queue)
        return costs, parents
    done = np.zeros(len(terrain.states), np.bool_)
    heap: list[tuple[float, Any]] = [(0.0, np.int64(source))]
    while heap:
        estimate, cell = heapq.heappop(heap)
        if estimate > costs[goal] + slack:
            break
        if done[cell]:
            continue
        done[cell] = True
        leaving = cost_per_metre(terrain, rules, cell, robot)
        for d in range(8):
            link: Any = np.int64(terrain.links[cell, d])
            if link < 0 or done[link] or not _is_edge(terrain, rules, cell, d, link):
                continue
            rate = (leaving + cost_per_metre(terrain, rules, link, robot)) / 2
            cost = costs[cell] + rate * length(terrain, cell, link)
            if cost < costs[link]:
                costs[link], parents[link] = cost, cell
                heapq.heappush(heap, (cost + length(terrain, link, goal), link))
    return costs, parents


@njit(cache=True, _nrt=False, error_model="numpy")  # type: ignore[call-overload]
def _spread(
    terrain: Terrain,
    rules: Rules,
    source: int,
    robot: int,
    costs: Floats,
    parents: Ints,
    scratch: tuple[Floats, Floats],
    queue: tuple[Ints, Ints],
) -> None:
    """Dijkstra's search with buckets, which are circular lists whose heads follow the cells.

    A cell whose cost falls is always queued again, so the costs are exact in any order.
    """
    rates, offers = scratch
    u64: Any = np.uint64
    count, per_metre = len(costs), 1 / rules.voxel
    for cell in range(count):
        rates[cell] = cost_per_metre(terrain, rules, cell, robot)
    _enqueue(queue, u64(source), u64(count))
    turn = last = 0
    while turn <= last:
        head = u64(count + (turn & BUCKETS - 1))
        cell = u64(queue[0][head])
        if cell == head:
            turn += 1
            continue
        _dequeue(queue, cell)
        lowered: Any = 0
        for d in range(8):  # without a branch, which would often be mispredicted
            link = u64(terrain.links[cell, d]) if terrain.links[cell, d] >= 0 else cell
            rate = (rates[cell] + rates[link]) / 2
            offers[d] = costs[cell] + rate * length(terrain, cell, link)
            lowered |= np.int64(offers[d] < costs[link]) << d
        while lowered:
            d = trailing_zeros(lowered)  # type: ignore[call-arg]
            lowered &= lowered - 1
            link, cost = u64(terrain.links[cell, u64(d)]), offers[u64(d)]
            if cost < costs[link] and _is_edge(terrain, rules, np.int64(cell), d, link):
                costs[link], parents[link] = cost, cell
                due = max(int(min(cost * per_metre, turn + BUCKETS - 1)), turn)
                _dequeue(queue, link)
                _enqueue(queue, link, u64(count + (due & BUCKETS - 1)))
                last = max(last, due)


@njit(cache=True, inline="always")
def _enqueue(queue: tuple[Ints, Ints], cell: int, head: int) -> None:
    after, before = queue
    tail = before[head]
    after[tail], before[cell], after[cell], before[head] = cell, tail, head, cell


@njit(cache=True, inline="always")
def _dequeue(queue: tuple[Ints, Ints], cell: int) -> None:
    """A cell that is in no bucket is its own neighbour, so this is harmless to it."""
    after, before = queue
    after[before[cell]], before[after[cell]] = after[cell], before[cell]
    after[cell] = before[cell] = cell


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
    best, least = np.full(len(centres), -1, np.int64), radii**2
    p, cells = terrain.positions, np.empty(RUN, np.int64)
    for start in range(0, len(costs), RUN):
        count, low, high = _usable_run(terrain, rules, costs, start, cells)
        for n in range(len(centres)):
            x, y, z = centres[n, 0], centres[n, 1], centres[n, 2]
            gap = max(low[0] - x, x - high[0], 0.0) ** 2 + max(low[1] - y, y - high[1], 0.0) ** 2
            if gap >= least[n]:
                continue
            for m in range(count):
                offset = (p[cells[m], 0] - x) ** 2 + (p[cells[m], 1] - y) ** 2
                if offset < least[n] and abs(p[cells[m], 2] - z) <= heights[n]:
                    best[n], least[n] = cells[m], offset
    return best


@lean_loop  # type: ignore[call-overload]
def _usable_run(terrain: Terrain, rules: Rules, costs: Floats, start: int, cells: Ints) -> tuple:
    """Lists the destinations among a run of ids. Gives their count, and their box in plan."""
    count, low, high = 0, (np.inf, np.inf), (-np.inf, -np.inf)
    for cell in range(start, min(start + RUN, len(costs))):
        if costs[cell] < np.inf and is_safe(terrain, rules, cell) and terrain.states[cell] != FAKE:
            x, y = np.float64(terrain.positions[cell, 0]), np.float64(terrain.positions[cell, 1])
            low, high = (min(low[0], x), min(low[1], y)), (max(high[0], x), max(high[1], y))
            cells[count], count = cell, count + 1
    return count, low, high
