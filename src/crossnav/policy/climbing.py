"""Stair Explore: verifies an entrance, and keeps control until the next landing."""

import math
from collections.abc import Iterator

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Candidate, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import LONGEST_LOOK, Motion, Progress, is_at, look, turn_round
from crossnav.stairs.flights import DEEPEST_LANDING, STANDOFF

MODE = Mode.STAIR_EXPLORE
PROMOTION_DELAY = 2  # frames from the decision to the planning graph


def enter_flight(context: Context, entrance: Candidate) -> Behaviour[None]:
    def verified() -> list[Candidate]:
        return [e for e in context.stairs.verified if e.kind is entrance.kind]

    for view in _views_of(context, entrance):
        for move in view:
            yield move
            if context.drives and verified():
                break
        if verified():
            chosen = min(verified(), key=lambda e: math.dist(e.position, entrance.position))
            yield from _take_flight(context, chosen)
            if entrance not in context.postponed:  # if it is left unfinished, it gets one more try
                context.postponed.add(entrance)
                return
            break
    context.visited.add(entrance)


def _views_of(context: Context, entrance: Candidate) -> Iterator[Behaviour[None]]:
    tilt = STEEP if entrance.direction[2] < 0 else context.travel_tilt
    mode, yaw = Mode.BASIC_EXPLORE, heading(entrance.direction)
    if context.drives:  # as squarely in front as the body fits, and then from far enough back
        yield _close_in(context, entrance.position)
        for beyond in (STANDOFF + 0.6, STANDOFF):
            at = entrance.position + beyond * entrance.direction
            yield look(context, mode, yaw, tilt, attend=True, at=at)
    for aside in (0, 30, -30):
        yield look(context, mode, yaw + math.radians(aside), tilt, attend=True)


def _close_in(context: Context, point: Floats) -> Behaviour[None]:
    reach, motion = context.reach([point], 0.4, 0.07, Mode.BASIC_EXPLORE), Motion(context)
    for _ in range(LONGEST_LOOK if reach.reachable[0] else 0):
        if motion.has_ceased() or plan_distance(context.pose.feet, reach.places[0]) < 0.15:
            return
        yield Move(Mode.BASIC_EXPLORE, context.travel_tilt, reach.places[0], attend=True)


def _take_flight(context: Context, entrance: Candidate) -> Behaviour[None]:
    context.flight = entrance
    way, start = float(entrance.direction[2]), context.pose.feet[2]
    for _ in range(PROMOTION_DELAY):
        steep = context.pose.tilt < (STEEP + context.travel_tilt) / 2
        yield Move(MODE, context.travel_tilt if steep else STEEP, yaw=context.pose.yaw)

    progress = Progress(context)
    reached: list[Floats] = []
    while not progress.stalled():
        if (place := _next_place(context, way, reached)) is None:
            # A landing, unless a look round shows that the flight goes on.
            for move in _look_for_more(context):
                yield move
                if _next_place(context, way, reached) is not None:
                    break
            if (place := _next_place(context, way, reached)) is None:
                break
        yield Move(MODE, context.travel_tilt, target=place)

    context.flight = None
    if abs(context.pose.feet[2] - start) > context.body.max_climb:
        context.last_way = way
    # One more frame lets stair perception look for entrances at the new height.
    yield Move(MODE, context.travel_tilt, yaw=context.pose.yaw)
    if context.settings.level_scans:
        yield from turn_round(context, Mode.BASIC_EXPLORE, 0.0)


def _look_for_more(context: Context) -> Behaviour[None]:
    """A long body may have no room to turn round, so it first looks on, and to each side."""
    tilt, yaw = context.travel_tilt, context.pose.yaw
    if context.body.length and context.stairs.frontier:
        yaw = heading(context.stairs.frontier[0].direction)
        for aside in (0, 80, -80):
            yield from look(context, MODE, yaw + math.radians(aside), tilt, attend=False)
        yield from _cross_landing(context)
    else:
        yield from turn_round(context, MODE, tilt)


def _cross_landing(context: Context) -> Behaviour[None]:
    """Goes on to where a landing's view ends, since a U's second flight shows only from there."""
    feet, motion = context.pose.feet, Motion(context)
    edges = [f.position for f in context.update.frontiers if abs(f.position[2] - feet[2]) < 0.3]
    edges = [edge for edge in edges if plan_distance(edge, feet) < 2 * DEEPEST_LANDING]
    if not edges or max(plan_distance(edge, feet) for edge in edges) > DEEPEST_LANDING + 0.3:
        return  # a whole floor
    edge = max(edges, key=lambda edge: plan_distance(edge, feet))
    reach = context.reach([edge], 0.9, 0.3, MODE)
    for _ in range(LONGEST_LOOK if reach.reachable[0] else 0):
        if motion.has_ceased():
            break
        yield Move(MODE, context.travel_tilt, reach.places[0])
    back = heading(-context.stairs.frontier[0].direction) if context.stairs.frontier else 0.0
    yield from look(context, MODE, back, context.travel_tilt, attend=False)


def _next_place(context: Context, way: float, reached: list[Floats]) -> Floats | None:
    """The stair frontier, or else the reachable tread with the greatest vertical progress."""
    targets = [target.position for target in context.stairs.frontier]
    reach = context.reach(targets, 0.5, 0.07, MODE)
    if not reach.reachable.any():
        return None
    place = reach.places[reach.reachable.argmax()]
    gain = (place[2] - context.pose.feet[2]) * way
    if gain < 0.1 and is_at(context, place, 0.25):
        reached.append(place)  # for good, though a look round takes a long body away from it
    return None if gain < -0.1 or any(math.dist(place, p) < 0.15 for p in reached) else place
