"""The searches that serve every mode: A* to a goal, or the cost of every cell."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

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
OFFERS = 1024  # that are gathered at a time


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
    return _apart(_position(terrain, a), _position(terrain, b))


@njit(cache=True, inline="always")
def _position(terrain: Terrain, cell: int) -> tuple[float, float, float]:
    return terrain.positions[cell, 0], terrain.positions[cell, 1], terrain.positions[cell, 2]


@njit(cache=True, inline="always")
def _apart(a: tuple, b: tuple) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)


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
    priced too. A goal of -1 prices every reachable cell, and names no parents.
    """
    costs = np.full(len(terrain.states), np.inf)
    parents = np.full(len(terrain.states) if goal >= 0 else 0, -1, np.int32)
    costs[source] = 0.0
    if goal < 0:
        _spread(terrain, rules, source, robot, costs)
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


@njit(cache=True)
def _spread(terrain: Terrain, rules: Rules, source: int, robot: int, costs: Floats) -> None:
    """Dijkstra's search with buckets. Each is a list of entries: a cell, and the next entry or 0.

    A cell whose cost falls is always queued again, so the costs are exact in any order.
    """
    rates, dues = np.empty_like(costs), np.full(len(costs), -1, np.int32)
    _price(terrain, rules, robot, rates)
    heads, entries = np.zeros(BUCKETS, np.uint32), np.empty((len(costs) + OFFERS, 2), np.uint32)
    offers = np.empty(OFFERS), np.empty(OFFERS, np.uint64)
    heads[0], entries[1] = 1, (source, 0)
    turn, last, used = 0, 0, 1
    while True:
        queue, at = (heads, entries, dues), (turn, last, used)
        turn, last, used = _take_turns(terrain, rules, rates, costs, queue, at, offers)
        if turn > last:
            return
        entries = np.concatenate((entries, entries))


@lean_loop  # type: ignore[call-overload]
def _take_turns(
    terrain: Terrain,
    rules: Rules,
    rates: Floats,
    costs: Floats,
    queue: tuple,
    at: tuple,
    offers: tuple,
) -> tuple[int, int, int]:
    """Until the buckets are empty, or the entries may run out."""
    (heads, entries, _), (turn, last, used) = queue, at
    while turn <= last and used + OFFERS + 1 < len(entries):
        count = _make_offers(terrain, rules.voxel, rates, costs, queue, turn, offers)
        last, used = _take_offers(terrain, rules, costs, queue, (turn, last, used), offers, count)
        turn += heads[turn % BUCKETS] == 0
    return turn, last, used


@lean_loop  # type: ignore[call-overload]
def _price(terrain: Terrain, rules: Rules, robot: int, rates: Floats) -> None:
    for cell in range(len(rates)):
        rates[cell] = cost_per_metre(terrain, rules, cell, robot)


@njit(cache=True, inline="always")
def _make_offers(
    terrain: Terrain,
    voxel: float,
    rates: Floats,
    costs: Floats,
    queue: tuple,
    turn: int,
    offers: tuple,
) -> int:
    """Takes cells from the turn's bucket, and lists the links that would lower a cost: first by
    their least possible length, then by their true one. It has no branch on that, which would
    often be mispredicted."""
    u64: Any = np.uint64
    (heads, entries, dues), (prices, edges) = queue, offers
    entry, listed, count = u64(heads[turn % BUCKETS]), u64(0), u64(0)
    while entry and listed <= OFFERS - 8:
        cell, entry = u64(entries[entry, 0]), u64(entries[entry, 1])
        dues[cell], so_far, leaving = -1, costs[cell], rates[cell]
        for d in range(8):
            link = u64(terrain.links[cell, d]) if terrain.links[cell, d] >= 0 else cell
            least = (leaving + rates[link]) * voxel * (0.7 if d & 1 else 0.495)
            edges[listed] = cell * u64(8) + u64(d)
            listed += u64(so_far + least < costs[link])
    heads[turn % BUCKETS] = entry
    for n in range(listed):
        cell, d = edges[n] >> u64(3), edges[n] & u64(7)
        link = u64(terrain.links[cell, d])
        cost = costs[cell] + (rates[cell] + rates[link]) / 2 * length(terrain, cell, link)
        prices[count], edges[count] = cost, edges[n]
        count += u64(cost < costs[link])
    return count


@njit(cache=True, inline="always")
def _take_offers(
    terrain: Terrain,
    rules: Rules,
    costs: Floats,
    queue: tuple,
    at: tuple,
    offers: tuple,
    count: int,
) -> tuple[int, int]:
    """Gives the last turn that has a cell, and the last entry in use."""
    u64: Any = np.uint64
    (heads, entries, dues), (turn, last, used), (prices, edges) = queue, at, offers
    per_metre = 1 / rules.voxel
    for n in range(count):
        cell, d = edges[n] >> u64(3), edges[n] & u64(7)
        link = u64(terrain.links[cell, d])
        if _is_edge(terrain, rules, cell, int(np.int64(d)), link):
            costs[link] = cost = min(prices[n], costs[link])
            due = max(int(min(cost * per_metre, turn + BUCKETS - 1)), turn)
            bucket, is_new = u64(due & BUCKETS - 1), dues[link] != due
            entries[u64(used + 1), 0], entries[u64(used + 1), 1] = link, heads[bucket]
            used += is_new
            heads[bucket] = used if is_new else heads[bucket]
            dues[link], last = due, max(last, due)
    return last, used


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
