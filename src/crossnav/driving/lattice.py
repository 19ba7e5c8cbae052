"""A* over cells and headings near the robot, for a body with its true footprint."""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.driving.surroundings import ROOMY, Surroundings, gather, measure
from crossnav.mapping.support import EAST, NORTH
from crossnav.planning.search import cost_per_metre, length, may_link

HEADINGS = 16
HORIZON = 2.0  # m from the robot
MOST_CELLS = 2500
TURN_COST = 0.5  # m per radian
ASIDE_COST = 1.3  # times the cost of a move, for one sideways; twice that backwards
TIGHT_COST = 0.8  # m for a pose with no clearance to spare
ESCAPE_COST = 1.0  # m more for one within a margin
SKEW_COST, MOST_SKEW = 4.0, math.sin(math.radians(40))
DEAREST_LOOK = 6.0  # m; no view is worth wedging the body for
GREED = 1.3  # the weight of the estimate
# A pose that is nearly free is tried a little to each side and turned, as a door needs.
NUDGED = -0.11, 0.06  # m of clearance
NUDGE_ASIDE, NUDGE_TURN = 0.033, math.tau / HEADINGS / 3
WORSE = 0.002  # m
TRAVEL, FACE, VIEW = range(3)
VIEW_ANGLE, VIEW_DEPTH = math.radians(20), 1.0  # off the heading; m beyond the nearest view


class Goal(NamedTuple):
    kind: int
    costs: Floats  # to TRAVEL: by cell, to the target
    yaw: float = 0.0  # to FACE
    x: float = 0.0  # to have in VIEW,
    y: float = 0.0
    nearest: float = 0.0  # from at least this far


@njit(cache=True, inline="always")
def wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@njit(cache=True, inline="always")
def remaining(goal: Goal, cell: int, x: float, y: float, yaw: float, turns: bool) -> float:
    """An estimate of the cost from a pose to the goal, which is 0 there."""
    if goal.kind == TRAVEL:
        return goal.costs[cell]
    if goal.kind == FACE:
        return turns * TURN_COST * max(abs(wrapped(yaw - goal.yaw)) - math.pi / HEADINGS, 0.0)
    apart, bearing = math.hypot(goal.x - x, goal.y - y), math.atan2(goal.y - y, goal.x - x)
    off_range = max(goal.nearest - apart, apart - goal.nearest - VIEW_DEPTH, 0.0)
    return 2 * off_range + turns * TURN_COST * max(abs(wrapped(yaw - bearing)) - VIEW_ANGLE, 0.0)


@njit(cache=True, _nrt=False)
def _fit(around: Surroundings, cell: int, poses: Floats) -> None:
    """Each heading's best pose on a cell: x, y, yaw, clearance and skew."""
    count, half = gather(around, cell), max(len(poses) // 2, 1)
    x, y = float(around.terrain.positions[cell, 0]), float(around.terrain.positions[cell, 1])
    for heading in range(half):
        yaw = heading * math.tau / HEADINGS
        room = measure(around.footprint, around.points, count, x, y, yaw)
        best = (x, y, yaw, room.clearance)
        for n in range(9 if NUDGED[0] < room.clearance < NUDGED[1] else 0):
            aside, turn = (n // 3 - 1) * NUDGE_ASIDE, n % 3 - 1
            east, north = x - aside * math.sin(yaw), y + aside * math.cos(yaw)
            if len(poses) == 1:
                east += turn * NUDGE_ASIDE
            other = yaw + turn * NUDGE_TURN
            clearance = measure(around.footprint, around.points, count, east, north, other)[0]
            if clearance > best[3] + WORSE:
                best = (east, north, other, clearance)
        skew = room.skew if len(poses) > 1 else 0.0
        for row in range(heading, len(poses), half):  # the footprint is the same half a turn on
            poses[row, 0], poses[row, 1], poses[row, 3] = best[0], best[1], best[3]
            poses[row, 2], poses[row, 4] = best[2] + math.pi * (row >= half), skew


@njit(cache=True)
def search_poses(
    around: Surroundings, start: int, goal: Goal, sidesteps: bool
) -> tuple[Floats, bool]:
    """Poses that lead to the goal, or else as near to it as the footprint gets; and which it is.
    Travel counts as done at the horizon."""
    terrain, rules, robot = around.terrain, around.rules, around.robot
    headings = HEADINGS if around.footprint.half_length > 0 else 1
    turns = headings > 1
    slots, cells = np.full(len(terrain.states), -1, np.int32), np.empty(MOST_CELLS, np.int64)
    poses, rates = np.empty((MOST_CELLS, headings, 5)), np.empty(MOST_CELLS)
    costs, parents = np.empty((MOST_CELLS, headings)), np.empty((MOST_CELLS, headings), np.int64)
    slots[start], cells[0], costs[0], used = 0, start, np.inf, 1
    _fit(around, start, poses[0])
    rates[0] = cost_per_metre(terrain, rules, start, start)
    first = round(robot[2] / math.tau * headings) % headings
    now = measure(around.footprint, around.points, gather(around, start), *robot)
    poses[0, first] = robot[0], robot[1], robot[2], now.clearance, now.skew
    least = min(now.clearance, 0.0) - WORSE
    costs[0, first], parents[0, first] = 0.0, -1

    # A long body's middle may not fit where the target is. To leave by the horizon is no end in
    # itself: it would put off a turn for ever.
    near_enough = around.footprint.half_length / 3
    onward = goal.costs[start] - 0.7 * HORIZON if goal.kind == TRAVEL else 0.0
    heap, best, lowest, reached = [(0.0, 0.0, np.int64(first))], first, np.inf, False
    while heap and not reached:
        _, cost, state = heapq.heappop(heap)
        slot, heading = state // headings, state % headings
        if cost > costs[slot, heading]:
            continue
        cell, yaw, clear = cells[slot], poses[slot, heading, 2], poses[slot, heading, 3]
        x, y = poses[slot, heading, 0], poses[slot, heading, 1]
        left = remaining(goal, cell, x, y, yaw, turns)
        beyond = length(terrain, cell, start) > (HORIZON if goal.kind == TRAVEL else HORIZON / 2)
        reached = left <= (0.0 if goal.kind != TRAVEL else onward if beyond else near_enough)
        if reached or left + 0.15 * cost < lowest:
            best, lowest = state, left + 0.15 * cost
        for move in range(0 if beyond else 10 if turns else 8):
            link, onto, step = cell, (heading + 2 * move - 17) % headings, math.tau / HEADINGS
            if move < 8:
                link, onto = np.int64(terrain.links[cell, move]), heading
                if link < 0 or not may_link(terrain, rules, cell, link):
                    continue
                if slots[link] < 0 and used < MOST_CELLS:
                    slots[link], cells[used], costs[used] = used, link, np.inf
                    rates[used] = cost_per_metre(terrain, rules, link, start)
                    if rates[used] < np.inf:
                        _fit(around, link, poses[used])
                    used += 1
            other = slots[link]
            if other < 0 or rates[other] == np.inf:
                continue
            clearance, skew = poses[other, onto, 3], poses[other, onto, 4]
            if clearance < 0 and clearance < max(min(clear, 0.0) - WORSE, least):
                continue
            if skew > MOST_SKEW and skew > poses[slot, heading, 4]:
                continue
            if move < 8:
                along = EAST[move] * math.cos(yaw) + NORTH[move] * math.sin(yaw)
                along = along / math.hypot(EAST[move], NORTH[move]) if turns else 1.0
                if abs(along) < 0.85 and not sidesteps:
                    continue
                step = length(terrain, cell, link) * (rates[slot] + rates[other]) / 2
                step *= 1 + ASIDE_COST * (1 - along) + SKEW_COST * skew**2
            else:
                step *= TURN_COST
            step += TIGHT_COST * (1 - clearance / ROOMY) ** 4 + ESCAPE_COST * (clearance < 0)
            if goal.kind != TRAVEL and cost + step > DEAREST_LOOK:
                continue
            if cost + step < costs[other, onto]:
                costs[other, onto], parents[other, onto] = cost + step, state
                to = poses[other, onto, 0], poses[other, onto, 1], poses[other, onto, 2]
                ahead = remaining(goal, link, to[0], to[1], to[2], turns)
                if ahead < np.inf:
                    entry = (cost + step + GREED * ahead, cost + step, other * headings + onto)
                    heapq.heappush(heap, entry)

    states = [best]
    while parents.reshape(-1)[states[-1]] >= 0:
        states.append(parents.reshape(-1)[states[-1]])
    return poses.reshape(-1, 5)[np.array(states[::-1]), :3], reached
