"""Stair Explore: verifies an entrance, and keeps control until the next landing."""

import math
from collections.abc import Iterator

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading
from crossnav.messages import Candidate, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.landings import MODE, go_near, look_for_more
from crossnav.policy.motions import Progress, is_at, look, turn_round
from crossnav.stairs.flights import STANDOFF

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
        yield go_near(context, mode, entrance.position, 0.4)
        for beyond in (STANDOFF + 0.6, STANDOFF):
            at = entrance.position + beyond * entrance.direction
            yield look(context, mode, yaw, tilt, attend=True, at=at)
    for aside in (0, 30, -30):
        yield look(context, mode, yaw + math.radians(aside), tilt, attend=True)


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
            for move in look_for_more(context):
                yield move
                if _next_place(context, way, reached) is not None:
                    break
            if (place := _next_place(context, way, reached)) is None:
                break
        yield Move(MODE, context.travel_tilt, target=place)
    else:
        if context.drives:  # it is not to stand about on stairs that it cannot get along
            yield from go_near(context, MODE, entrance.position, 0.4)

    context.flight = None
    if abs(context.pose.feet[2] - start) > context.body.max_climb:
        context.last_way = way
    # One more frame lets stair perception look for entrances at the new height.
    yield Move(MODE, context.travel_tilt, yaw=context.pose.yaw)
    if context.settings.level_scans:
        yield from turn_round(context, Mode.BASIC_EXPLORE, 0.0)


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
