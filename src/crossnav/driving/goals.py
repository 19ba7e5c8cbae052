"""What a search over poses is for: to travel, to face a way, or to have a point in view."""

import math
from typing import NamedTuple

from numba import njit

from crossnav.arrays import Floats
from crossnav.loops import lean_loop
from crossnav.planning.search import Terrain

TRAVEL, FACE, VIEW = range(3)
TURN_COST = 0.5  # m per radian
FACING = math.radians(6)
VIEW_ANGLE, VIEW_DEPTH = math.radians(20), 1.0  # off the heading; m beyond the nearest view
ON_COURSE = math.radians(12)
WAY_ON = 6  # cells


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
        return turns * TURN_COST * max(abs(wrapped(yaw - goal.yaw)) - FACING, 0.0)
    apart, bearing = math.hypot(goal.x - x, goal.y - y), math.atan2(goal.y - y, goal.x - x)
    off_range = max(goal.nearest - apart, apart - goal.nearest - VIEW_DEPTH, 0.0)
    return 2 * off_range + turns * TURN_COST * max(abs(wrapped(yaw - bearing)) - VIEW_ANGLE, 0.0)


@lean_loop
def way_on(terrain: Terrain, goal: Goal, cell: int) -> float:
    """The heading in which the cost of travel falls, or NaN if there is none."""
    links, p, end = terrain.links, terrain.positions, cell
    for _ in range(WAY_ON if goal.kind == TRAVEL else 0):
        best = end
        for d in range(8):
            if links[end, d] >= 0 and goal.costs[links[end, d]] < goal.costs[best]:
                best = int(links[end, d])
        end = best
    return math.nan if end == cell else math.atan2(p[end, 1] - p[cell, 1], p[end, 0] - p[cell, 0])


@njit(cache=True, inline="always")
def off_course(yaw: float, way: float) -> float:
    return 0.0 if math.isnan(way) else max(abs(wrapped(yaw - way)) - ON_COURSE, 0.0)
