"""Stair Explore: verifies an entrance, and keeps control until the next landing."""

import math

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading
from crossnav.messages import Candidate, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, look, turn_round
from crossnav.stairs.flights import STANDOFF

MODE = Mode.STAIR_EXPLORE
PROMOTION_DELAY = 2  # frames from the decision to the planning graph


def enter_flight(context: Context, entrance: Candidate) -> Behaviour[None]:
    way = float(entrance.direction[2])
    tilt = STEEP if way < 0 else context.travel_tilt
    for aside in (0, 30, -30):
        yaw = heading(entrance.direction) + math.radians(aside)
        edge = None if aside else entrance.position + STANDOFF * entrance.direction
        yield from look(context, Mode.BASIC_EXPLORE, yaw, tilt, attend=True, at=edge)
        verified = [e for e in context.stairs.verified if e.kind is entrance.kind]
        if verified:
            chosen = min(verified, key=lambda e: math.dist(e.position, entrance.position))
            yield from _take_flight(context, chosen)
            if entrance not in context.postponed:  # if it is left unfinished, it gets one more try
                context.postponed.add(entrance)
                return
            break
    context.visited.add(entrance)


def _take_flight(context: Context, entrance: Candidate) -> Behaviour[None]:
    context.flight = entrance
    way, start = float(entrance.direction[2]), context.pose.feet[2]
    for _ in range(PROMOTION_DELAY):
        steep = context.pose.tilt < (STEEP + context.travel_tilt) / 2
        yield Move(MODE, context.travel_tilt if steep else STEEP, yaw=context.pose.yaw)

    progress = Progress(context)
    while not progress.stalled():
        if (place := _next_place(context, way)) is None:
            # A landing, unless a look round shows that the flight goes on.
            yield from turn_round(
                context, MODE, context.travel_tilt, lambda: _next_place(context, way) is not None
            )
            if (place := _next_place(context, way)) is None:
                break
        yield Move(MODE, context.travel_tilt, target=place)

    context.flight = None
    if abs(context.pose.feet[2] - start) > context.body.max_climb:
        context.last_way = way
    # One more frame lets stair perception look for entrances at the new height.
    yield Move(MODE, context.travel_tilt, yaw=context.pose.yaw)
    if context.settings.level_scans:
        yield from turn_round(context, Mode.BASIC_EXPLORE, 0.0)


def _next_place(context: Context, way: float) -> Floats | None:
    """The stair frontier, or else the reachable tread with the greatest vertical progress."""
    targets = [target.position for target in context.stairs.frontier]
    reach = context.reach(targets, 0.5, 0.07, MODE)
    if not reach.reachable.any():
        return None
    place = reach.places[reach.reachable.argmax()]
    gain = (place[2] - context.pose.feet[2]) * way
    return None if gain < -0.1 or (gain < 0.1 and is_at(context, place, 0.25)) else place
