"""Where the known steps end: a floor, or a landing from which the staircase goes on."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Candidate, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Motion, Progress, look, turn_round

MODE = Mode.STAIR_EXPLORE
FLOOR_FROM, RING_WIDTH = 2.3, 1.0  # m from the last step; level ground there is no landing's
RING = np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))
LEVEL = 0.07  # m
CLEAR = 0.6  # m from the place beyond the last step, at which a long body has left the flight
MOST_EDGES = 3


def look_for_more(context: Context) -> Behaviour[None]:
    """A long body may have no room to turn round, so it looks until it sees that it is on a
    floor, and then walks clear of the steps."""
    if not (context.body.length and context.stairs.frontier):
        yield from turn_round(context, MODE, context.travel_tilt)
        return
    end = context.stairs.frontier[0]
    for move in _search_landing(context, end):
        if _way_onto_floor(context, end.position) is not None:
            break
        yield move
    if (place := _way_onto_floor(context, end.position)) is not None:
        for move in go_near(context, MODE, place, 0.1):
            is_level = abs(context.pose.feet[2] - place[2]) < LEVEL / 2
            if is_level and plan_distance(context.pose.feet, end.position) > CLEAR:
                return
            yield move


def go_near(context: Context, mode: Mode, point: Floats, radius: float) -> Behaviour[None]:
    """As near as the body fits."""
    reach = context.reach([point], radius, LEVEL, mode)
    motion, progress = Motion(context), Progress(context)
    while reach.reachable[0] and not (motion.has_ceased() or progress.stalled()):
        if math.dist(context.pose.feet, reach.places[0]) < 0.15:
            return
        yield Move(mode, context.travel_tilt, reach.places[0], attend=mode is not MODE)


def _search_landing(context: Context, end: Candidate) -> Behaviour[None]:
    """Faces a step that may begin the next flight. With none in sight it goes to where the view
    of the landing ends, since a U's second flight shows only from there."""
    tilt, onward = context.travel_tilt, heading(end.direction)
    if not end.strength:
        yield from look(context, MODE, onward, tilt, attend=False)
    for _ in range(MOST_EDGES):
        edges = [f for f in context.update.frontiers if _is_on_landing(f.position, end.position)]
        if not edges:
            break
        edge = max(edges, key=lambda edge: plan_distance(edge.position, end.position))
        yield from go_near(context, MODE, edge.position, 0.9)
        yield from look(context, MODE, heading(edge.direction), tilt, attend=False)
        yield from look(context, MODE, 0, tilt, False, at=edge.position + 0.3 * edge.direction)
    aside = math.copysign(math.radians(80), math.sin(context.pose.yaw - onward))
    for turn in (aside, 2 * aside, 0, -aside):
        yield from look(context, MODE, onward + turn, tilt, attend=False)


def _is_on_landing(point: Floats, end: Floats) -> bool:
    return abs(point[2] - end[2]) < LEVEL and plan_distance(point, end) < FLOOR_FROM


def _way_onto_floor(context: Context, end: Floats) -> Floats | None:
    ring = (FLOOR_FROM + RING_WIDTH / 2) * RING
    points = end + np.column_stack([ring.real, ring.imag, 0 * ring.real])
    reach = context.reach(points, RING_WIDTH / 2, LEVEL, MODE)
    return reach.places[reach.costs.argmin()] if reach.reachable.any() else None
