"""What the footprint must keep clear of round a cell, as points in plan.

They are gathered over links, so that another storey, or the floor under a flight, adds none.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.driving.flanks import is_flank
from crossnav.driving.footprint import Footprint, gap
from crossnav.loops import lean_loop
from crossnav.mapping.support import EAST, NORTH
from crossnav.messages import Mode
from crossnav.planning.routes import Routes
from crossnav.planning.search import Rules, Terrain, may_link
from crossnav.walk_graph import (
    DROP,
    OBSTACLE,
    OPEN,
    SHADOW,
    STEP,
    UNKNOWN,
    UNSEEN,
    WALL,
    WALL_MIDDLE,
    WALL_STEPS,
)

if TYPE_CHECKING:
    from crossnav.settings import Settings

RISER, NOTHING = 3, 4  # kinds of point after OBSTACLE, DROP and UNSEEN; such a riser may be taken
# m from the outline to an obstacle's measured point: as a rule, and where there is no other way.
# Furniture has thin parts that depth misses, and a flight has little room.
MARGINS, FLIGHT_MARGINS = (0.07, 0.055), (0.055, 0.03)
# m from the wheels or feet to the middle of a column with no ground. The ground may end anywhere
# in the column before it.
GROUND_MARGIN = 0.16
RISER_MARGIN = 0.12  # m; nearer than this, the body counts as on the stairs
MIDDLE = 0.2  # m; on a landing only the ends of a long body may lie askew on a step
APPROACH = 0.2  # m from the outline, within which a body lines up with a flight
ROOMY = 0.25  # m of clearance beyond which more is no better
MOST_POINTS = 4096


class Surroundings(NamedTuple):
    terrain: Terrain
    rules: Rules
    footprint: Footprint
    stance: Footprint  # round the wheels or feet
    margin: float
    overhangs: bool  # the body may pass over unseen ground, so long as its feet do not
    on_flight: bool  # in stair mode; the ends may hang over a step that is not yet confirmed
    robot: tuple[float, float, float]  # x, y and yaw; nothing stands where the body is
    felt: Floats  # (N, 3) points that stopped the robot, though the map does not show them
    # Room to work in.
    points: Floats  # (MOST_POINTS, 5): x, y, kind, and a riser's way up
    queue: Ints
    hops: Ints  # by cell; 0 between calls


class Room(NamedTuple):
    """What lies round the body at one pose."""

    clearance: float  # m beyond the margins; at minus `margin` something is touched
    drop: float  # m to the nearest drop
    riser: float  # m to the nearest riser
    skew: float  # the heading's sine against the risers ahead or, on a flight, under it
    footing: float  # m beyond the margin from the feet to any ground that they may not step on


CLEARANCE, _, TO_RISER, SKEW, FOOTING, CELL = range(6)  # the columns of `rooms_along`


def surroundings(
    routes: Routes, mode: Mode, settings: "Settings", robot: Floats, on_flight: bool, squeezed: bool
) -> Surroundings:
    terrain, footprint = routes.terrain(), Footprint.of(settings.body)
    return Surroundings(
        terrain,
        routes.rules(mode),
        footprint,
        Footprint(*(settings.body.stance * part for part in footprint)),
        (FLIGHT_MARGINS if on_flight else MARGINS)[squeezed],
        on_flight or squeezed,
        on_flight,
        (float(robot[0]), float(robot[1]), float(robot[2])),
        routes.felt(),
        np.empty((MOST_POINTS, 5), np.float32),
        np.empty(MOST_POINTS, np.int32),
        np.zeros(len(terrain.states), np.uint8),
    )


@lean_loop
def gather(around: Surroundings, middle: int, points: Floats) -> int:
    """Fills `points` for a body whose middle is on that cell, and gives their number."""
    terrain, rules, footprint, _, _, _, on_flight, robot, felt, _, queue, hops = around
    p, size = terrain.positions, rules.voxel
    reach = math.hypot(footprint.half_length, footprint.half_width) + footprint.rounding + ROOMY
    cos, sin = math.cos(robot[2]), math.sin(robot[2])
    queue[0], hops[middle], queued, count = middle, 1, 1, 0
    for at in range(MOST_POINTS):
        if at == queued:
            break
        cell = queue[at]
        for d in range(8):
            link, side = terrain.links[cell, d], terrain.sides[cell, d]
            x, y = p[cell, 0] + EAST[d] * size, p[cell, 1] + NORTH[d] * size
            rise = p[link, 2] - p[cell, 2] if link >= 0 else 0.0
            if link >= 0 and (on_flight or may_link(terrain, rules, cell, link)):
                apart = (p[link, 0] - p[middle, 0]) ** 2 + (p[link, 1] - p[middle, 1]) ** 2
                near = apart < reach**2 and hops[cell] * size < reach + size
                if near and hops[link] == 0 and queued < MOST_POINTS:
                    queue[queued], hops[link], queued = link, hops[cell] + 1, queued + 1
                if abs(rise) <= rules.max_step:
                    continue
                kind, x, y = RISER, (x + p[cell, 0]) / 2, (y + p[cell, 1]) / 2
                if rise < 0 and d % 2 == 0 and is_flank(terrain, rules, cell, d):
                    kind = DROP
            elif side in (SHADOW, WALL, STEP) or d % 2:
                kind = NOTHING
            elif link >= 0 and -rise > rules.max_step > 2 * abs(p[link, 2] - p[middle, 2]):
                kind = NOTHING  # from the top of a skirting board, back to the robot's own floor
            else:  # an open side that may not be taken is a riser, and its edge may be anywhere
                kind = UNSEEN if side == UNKNOWN or (side == OPEN and rise > 0) else DROP
            under = gap(footprint, x - robot[0], y - robot[1], cos, sin) < 0
            if count < MOST_POINTS and kind != NOTHING and not (under and kind == UNSEEN):
                up = math.copysign(1.0, rise)
                points[count, 0], points[count, 1], points[count, 2] = x, y, kind
                points[count, 3], points[count, 4] = up * EAST[d], up * NORTH[d]
                count += 1
            if kind == RISER or terrain.walls[cell, d, 0] == 0:
                continue
            x += (float(terrain.walls[cell, d, 0]) - WALL_MIDDLE) / WALL_STEPS * size
            y += (float(terrain.walls[cell, d, 1]) - WALL_MIDDLE) / WALL_STEPS * size
            if count < MOST_POINTS and gap(footprint, x - robot[0], y - robot[1], cos, sin) >= 0:
                kind = UNSEEN if side == STEP and on_flight else OBSTACLE  # it may be a tread
                points[count, 0], points[count, 1], points[count, 2] = x, y, kind
                count += 1
    for at in range(queued):
        hops[queue[at]] = 0
    for n in range(len(felt)):
        if abs(felt[n, 2] - p[middle, 2]) < 1 and count < MOST_POINTS:
            points[count, 0], points[count, 1], points[count, 2] = felt[n, 0], felt[n, 1], OBSTACLE
            count += 1
    return count


@lean_loop
def measure(around: Surroundings, points: Floats, x: float, y: float, yaw: float) -> Room:
    footprint, stance, margin = around.footprint, around.stance, around.margin
    cos, sin = math.cos(yaw), math.sin(yaw)
    clearance, drop, riser, east, north, risers = ROOMY, math.inf, math.inf, 0.0, 0.0, 0
    footing = math.inf
    for n in range(len(points)):
        dx, dy, kind = points[n, 0] - x, points[n, 1] - y, int(points[n, 2])
        apart = gap(footprint, dx, dy, cos, sin)
        spare = math.inf if kind == OBSTACLE else gap(stance, dx, dy, cos, sin) - GROUND_MARGIN
        if kind != RISER or not around.on_flight:
            footing = min(footing, spare)
        if kind == RISER:
            riser = min(riser, apart)
            under = apart < 0 and dx * dx + dy * dy < MIDDLE**2
            if under if around.on_flight else apart < APPROACH:
                east, north, risers = east + points[n, 3], north + points[n, 4], risers + 1
            continue
        if kind == OBSTACLE or (kind == UNSEEN and not around.overhangs):
            clearance = min(clearance, apart - margin)
        if kind != OBSTACLE:
            # Within a margin it is the share left that counts, so one kind cannot excuse another.
            clearance = min(clearance, spare if spare > 0 else spare / GROUND_MARGIN * margin)
            drop = min(drop, apart) if kind == DROP else drop
    length = math.hypot(east, north)
    skew = abs(cos * north - sin * east) / length if risers > 4 and length > 0.5 * risers else 0.0
    return Room(clearance, drop, riser, skew, footing)


@lean_loop
def cell_towards(around: Surroundings, cell: int, x: float, y: float) -> int:
    """Follows links to the cell that is nearest to a point close by."""
    terrain, p = around.terrain, around.terrain.positions
    while True:
        best, least = cell, (p[cell, 0] - x) ** 2 + (p[cell, 1] - y) ** 2
        for d in range(8):
            link = int(terrain.links[cell, d])
            if link >= 0 and may_link(terrain, around.rules, cell, link):
                apart = (p[link, 0] - x) ** 2 + (p[link, 1] - y) ** 2
                if apart < least:
                    best, least = link, apart
        if best == cell:
            return cell
        cell = best


@njit(cache=True)
def points_round(around: Surroundings, cell: int) -> Floats:
    return around.points[: gather(around, cell, around.points)]


@njit(cache=True)
def rooms_along(around: Surroundings, cell: int, poses: Floats) -> Floats:
    """The `Room` at each of a row of nearby poses, and the cell there as a last column."""
    rooms, gathered, count = np.empty((len(poses), 6)), -1, 0
    for n, (x, y, yaw) in enumerate(poses):
        cell = cell_towards(around, cell, x, y)
        if cell != gathered:
            gathered, count = cell, gather(around, cell, around.points)
        room = measure(around, around.points[:count], x, y, yaw)
        rooms[n] = room.clearance, room.drop, room.riser, room.skew, room.footing, float(cell)
    return rooms
