"""Chooses the heading of the next forward step: safe, closer to the target, and near the path."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.body import Body
from crossnav.geometry import heading, plan_distance, wrap
from crossnav.planning.search import FLOOR, Rules, Terrain, is_adjacent, may_link
from crossnav.sensing.frame import Pose
from crossnav.walk_graph import COMPASS, DROP, OBSTACLE, UNSEEN

LEAST_GAIN = 0.02  # m of cost that a step must save, so that the robot cannot walk in circles
# All in radians off course. A turn must cost less than it corrects.
TURN_COST = 0.45  # per radian turned
SQUEEZE_COST = 20.0  # for a step on course that gains nothing: in a narrow gap there is no other
GRAZE_COST = 1.0  # for a step that may brush an obstacle
BESIDE_STAIRS_COST = 15.0  # per metre within the drop margin of whatever borders a flight


@dataclass(frozen=True)
class Step:
    turns: int  # left turns before it; negative for right turns
    unseen: bool  # it ends near ground that has not been seen, which may be a drop


@njit(cache=True)
def sweep(
    terrain: Terrain, rules: Rules, cell: int, start: Floats, end: Floats
) -> tuple[int, Floats]:
    """Walks a straight line over linked cells. Gives the last one, or -1 if the line leaves
    them, and the least distance to each hazard after the first cell."""
    least = np.full(3, np.inf)
    samples = 1 + round(4 * math.hypot(end[0] - start[0], end[1] - start[1]) / rules.voxel)
    for n in range(1, samples + 1):
        x = start[0] + (end[0] - start[0]) * n / samples
        y = start[1] + (end[1] - start[1]) * n / samples
        east, north = x - terrain.positions[cell, 0], y - terrain.positions[cell, 1]
        # The robot may start just outside its cell, so only moving away from it leaves it.
        dx = np.sign(round(east / rules.voxel)) if east * (end[0] - start[0]) > 0 else 0
        dy = np.sign(round(north / rules.voxel)) if north * (end[1] - start[1]) > 0 else 0
        for d in range(8):
            if COMPASS[d, 0] == dx and COMPASS[d, 1] == dy:
                link = terrain.links[cell, d]
                if link < 0 or terrain.refused[link] or not may_link(terrain, rules, cell, link):
                    return -1, least
                if not is_adjacent(terrain, rules, cell, link):
                    return -1, least
                cell = link
                for hazard in range(3):
                    least[hazard] = min(least[hazard], terrain.distances[cell, hazard])
    return cell, least


def aim_point(terrain: Terrain, rules: Rules, path: Ints, feet: Floats, lookahead: float) -> Floats:
    """The farthest point of the path that a straight line reaches with the path's own margins."""
    points = terrain.positions[path[: round(lookahead / rules.voxel) + 1]].astype(np.float64)
    wanted = np.array([rules.inflation + rules.voxel, rules.drop_margin + rules.voxel, 0.0])
    margins = np.minimum(np.minimum.accumulate(terrain.distances[path[: len(points)]]), wanted)
    for n in range(len(points) - 1, 3, -1):
        end, least = sweep(terrain, rules, path[0], feet, points[n])
        if end >= 0 and (least >= margins[n] - 1e-4).all():
            return points[n]
    return points[min(3, len(points) - 1)]


def choose_step(
    terrain: Terrain, rules: Rules, body: Body, pose: Pose, here: int, costs: Floats, aim: Floats
) -> Step | None:
    """The best step, given each cell's cost to the target, or None if none is safe and of use."""
    turn = math.radians(body.turn_degrees)
    half_circle = round(180 / body.turn_degrees)
    bearing = heading(aim - pose.feet) if plan_distance(aim, pose.feet) > 0 else pose.yaw
    start = pose.feet.copy()
    # A robot that finds itself near a drop may move along it or away, but never closer.
    drop_margin = min(rules.drop_margin, terrain.distances[here, DROP])
    best, lowest = None, math.inf
    for turns in range(1 - half_circle, half_circle + 1):
        yaw = pose.yaw + turns * turn
        end = start + body.forward_step * np.array([math.cos(yaw), math.sin(yaw), 0.0])
        cell, least = sweep(terrain, rules, here, start, end)
        if cell < 0 or least[DROP] < drop_margin or costs[cell] == math.inf:
            continue
        off_course = abs(wrap(yaw - bearing))
        gains = costs[cell] <= costs[here] - LEAST_GAIN
        if not gains and off_course > turn:
            continue
        score = off_course + TURN_COST * abs(turns) * turn + (0 if gains else SQUEEZE_COST)
        score += GRAZE_COST * (least[OBSTACLE] < rules.inflation)
        if terrain.states[here] != FLOOR or terrain.states[cell] != FLOOR:
            score += BESIDE_STAIRS_COST * max(rules.drop_margin - least[OBSTACLE], 0)
        score += 2 * GRAZE_COST * (terrain.distances[cell, DROP] < rules.drop_margin)
        if score < lowest:
            best, lowest = Step(turns, bool(least[UNSEEN] < rules.drop_margin)), score
    return best
