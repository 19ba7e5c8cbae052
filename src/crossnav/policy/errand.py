"""Goes to a point over known ground, on whichever floor it is."""

import numpy as np

from crossnav.actions import Outcome
from crossnav.arrays import Floats
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, scan

# Where to stand for a point: the radius, and the heights from and to, all in metres.
ON_GROUND, BY_A_THING = (0.35, -0.3, 0.3), (0.9, -1.9, 0.15)
FLICKER = 5  # steps for which noise may close a way
ARRIVAL = 0.25  # m


def go_to(context: Context, point: Floats, is_first: bool) -> Behaviour[Outcome]:
    if is_first:  # it has yet to see the ground that it stands on, and to check a loaded map
        yield from scan(context)
    progress, way, misses = Progress(context), None, 0
    while not progress.stalled():
        latest = _way_to(context, point)
        misses = misses + 1 if latest is None else 0
        way = way if context.drives and 0 < misses <= FLICKER else latest
        if way is None:
            return Outcome.UNREACHABLE
        place, mode = way
        if is_at(context, place, ARRIVAL):
            return Outcome.SUCCESS
        yield Move(mode, context.travel_tilt, target=place)
    return Outcome.STUCK


def _way_to(context: Context, point: Floats) -> tuple[Floats, Mode] | None:
    for radius, low, high in (ON_GROUND, BY_A_THING):
        centre = point + np.array([0.0, 0.0, (low + high) / 2])
        for mode in (Mode.POI_NAVIGATION, Mode.STAIR_EXPLORE):  # which bridges unseen treads
            reach = context.reach([centre], radius + context.body.radius, (high - low) / 2, mode)
            if reach.reachable[0]:
                return reach.places[0], mode
    return None
