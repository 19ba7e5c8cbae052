"""A* over cells and headings near the robot, for a body with its true footprint."""

import heapq
import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.driving.goals import TRAVEL, TURN_COST, Goal, off_course, remaining, way_on
from crossnav.driving.surroundings import MOST_POINTS, ROOMY, Surroundings, gather, measure
from crossnav.loops import lean_loop
from crossnav.mapping.support import EAST, NORTH
from crossnav.planning.search import cost_per_metre, length, may_link

HEADINGS = 32
HORIZON = 1.8  # m from the robot
MOST_CELLS, MOST_STATES, POOL = 2000, 12000, 300_000  # they bound the time of a search
ASIDE_COST = 1.3  # times the cost of a move, for one sideways; twice that backwards
TIGHT_COST = 0.5  # m for a pose with no clearance to spare
ESCAPE_COST, SLIM = 0.7, 0.008  # m more for one with less clearance than noise may take away
SKEW_COST, MOST_SKEW = 4.0, math.sin(math.radians(50))
LINING_UP = 0.8  # m for a pose that is side on to a flight, just before it
DEAREST_LOOK = 6.0  # m; no view is worth wedging the body for
# Where the goal is out of reach: m per radian, and per m of cost to look and to get on.
FACING_GAIN, THRIFT = 1.0, (0.2, 0.03)
GREED = 1.5  # the weight of the estimate
NUDGE, FLIGHT_NUDGES = 0.033, 3  # m off its cell's middle that a tight pose is tried; halvings
WORSE = 0.002  # m
X, Y, YAW, CLEARANCE, SKEW = range(5)


@lean_loop
def _fit(around: Surroundings, points: Floats, cell: int, yaw: float, pose: Floats) -> None:
    """The best pose on a cell with that heading."""
    x, y = float(around.terrain.positions[cell, 0]), float(around.terrain.positions[cell, 1])
    room = measure(around, points, x, y, yaw)
    pose[X], pose[Y], pose[YAW], pose[CLEARANCE] = x, y, yaw, room.clearance
    pose[SKEW] = room.skew if around.footprint.half_length > 0 else 0.0
    nudge = NUDGE
    for _ in range(FLIGHT_NUDGES if around.on_flight else 1):
        x, y = pose[X], pose[Y]
        tight = (3 if around.on_flight else 1.5) * nudge
        for d in range(8 if -2 * nudge < pose[CLEARANCE] < tight else 0):
            east, north = x + nudge * EAST[d], y + nudge * NORTH[d]
            clearance = measure(around, points, east, north, yaw).clearance
            if clearance > pose[CLEARANCE] + WORSE:
                pose[X], pose[Y], pose[CLEARANCE] = east, north, clearance
        nudge /= 2


@njit(cache=True)
def search_poses(
    around: Surroundings, start: int, goal: Goal, sidesteps: bool
) -> tuple[Floats, bool]:
    """Poses that lead to the goal, or else as near to it as the footprint gets; and which it is.
    Travel counts as done at the horizon."""
    terrain, rules, robot = around.terrain, around.rules, around.robot
    turns, travels = around.footprint.half_length > 0, goal.kind == TRAVEL
    headings = HEADINGS if turns else 1
    # By slot, for each cell that the search has come to.
    slots, cells = np.full(len(terrain.states), -1, np.int32), np.empty(MOST_CELLS, np.int64)
    rates, ways, bounds = (
        np.empty(MOST_CELLS),
        np.empty(MOST_CELLS),
        np.zeros(MOST_CELLS + 1, np.int64),
    )
    poses, pool = np.empty((MOST_CELLS, headings, 5)), np.empty((POOL + MOST_POINTS, 5), np.float32)
    costs, parents = np.empty((MOST_CELLS, headings)), np.empty((MOST_CELLS, headings), np.int64)

    def slot_of(cell: int, used: int) -> int:
        slots[cell], cells[used], costs[used], poses[used, :, X] = used, cell, np.inf, np.nan
        rates[used] = cost_per_metre(terrain, rules, cell, start)
        ways[used] = way_on(terrain, goal, cell) if turns else np.nan
        count = gather(around, cell, pool[bounds[used] :]) if rates[used] < np.inf else 0
        bounds[used + 1] = bounds[used] + count
        return used + 1

    used, first = slot_of(start, 0), round(robot[YAW] / math.tau * headings) % headings
    now = measure(around, pool[: bounds[1]], robot[X], robot[Y], robot[YAW])
    poses[0, first] = robot[X], robot[Y], robot[YAW], now.clearance, now.skew
    costs[0, first], parents[0, first], least = 0.0, -1, min(now.clearance, 0.0) - WORSE
    # A long body's middle may not fit where the target is. To leave by the horizon is no end in
    # itself: it would put off a turn for ever.
    near_enough = around.footprint.half_length / 3 if travels else 0.0
    onward = goal.costs[start] - 0.7 * HORIZON if travels else 0.0

    heap, best, lowest, reached, popped = [(0.0, 0.0, first)], first, np.inf, False, 0
    while heap and not reached and popped < MOST_STATES:
        _, cost, state = heapq.heappop(heap)
        slot, heading = state // headings, state % headings
        if cost > costs[slot, heading]:
            continue
        costs[slot, heading], popped = -1.0, popped + 1  # closed
        x, y, yaw, clear, askew = poses[slot, heading]
        cell, cos, sin = cells[slot], math.cos(yaw), math.sin(yaw)
        left = remaining(goal, cell, x, y, yaw, turns)
        beyond = length(terrain, cell, start) > (HORIZON if travels else HORIZON / 2)
        reached = left <= (onward if beyond else near_enough)
        # Short of the goal it pays to face the way on, since that shows more of it.
        shortfall = (
            left
            + FACING_GAIN * off_course(yaw, ways[slot])
            + THRIFT[int(travels or around.on_flight)] * cost
        )
        if reached or shortfall < lowest:
            best, lowest = state, shortfall

        for move in range(0 if beyond else 10 if turns else 8):  # to a neighbour, or a turn
            link, onto, along = cell, (heading + 2 * move - 17) % headings, 1.0
            if move < 8:
                link, onto = int(terrain.links[cell, move]), heading
                if turns:
                    along = (EAST[move] * cos + NORTH[move] * sin) / (
                        math.sqrt(2) if move % 2 else 1
                    )
                if link < 0 or not may_link(terrain, rules, cell, link):
                    continue
                if slots[link] < 0 and used < MOST_CELLS and bounds[used] < POOL:
                    used = slot_of(link, used)
            other = slots[link]
            if other < 0 or rates[other] == np.inf or costs[other, onto] < cost:
                continue
            if abs(along) < 0.9 and not sidesteps:
                continue
            if np.isnan(poses[other, onto, X]):
                points = pool[bounds[other] : bounds[other + 1]]
                _fit(around, points, link, onto * math.tau / headings, poses[other, onto])
            clearance, skew = poses[other, onto, CLEARANCE], poses[other, onto, SKEW]
            if clearance < 0 and clearance < max(min(clear, 0.0) - WORSE, least):
                continue
            if around.on_flight and skew > max(MOST_SKEW, askew):
                continue
            step = TURN_COST * math.tau / headings
            if move < 8:
                step = length(terrain, cell, link) * (rates[slot] + rates[other]) / 2
                step *= 1 + ASIDE_COST * (1 - along) + SKEW_COST * skew**2
            step += 0.0 if around.on_flight else LINING_UP * skew**2
            step += TIGHT_COST * (1 - clearance / ROOMY) ** 4 + ESCAPE_COST * (clearance < SLIM)
            if cost + step < costs[other, onto] and (travels or cost + step < DEAREST_LOOK):
                costs[other, onto], parents[other, onto] = cost + step, state
                to = poses[other, onto, X], poses[other, onto, Y], poses[other, onto, YAW]
                ahead = remaining(goal, link, to[X], to[Y], to[YAW], turns)
                ahead += TURN_COST * off_course(to[YAW], ways[other])
                if ahead < np.inf:
                    entry = (cost + step + GREED * ahead, cost + step, other * headings + onto)
                    heapq.heappush(heap, entry)

    states = [best]
    while parents.reshape(-1)[states[-1]] >= 0:
        states.append(parents.reshape(-1)[states[-1]])
    return poses.reshape(-1, 5)[np.array(states[::-1]), :3], reached
