"""A place worth trying."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import plan_distance
from crossnav.messages import Candidate, Kind
from crossnav.policy.approach import TALLEST
from crossnav.policy.context import Context
from crossnav.policy.exploration import open_frontiers
from crossnav.policy.lookouts import openings_at

NO_DIRECTION = np.zeros(3)


class Prospect(NamedTuple):
    candidate: Candidate  # a lookout is a traversable frontier with no direction
    place: Floats  # where the robot would stand
    chance: float
    work: float = 0.0  # m of walking that trying it takes from there

    @property
    def is_lookout(self) -> bool:
        return self.candidate.direction is NO_DIRECTION

    @property
    def is_poi(self) -> bool:
        return self.candidate.kind in (Kind.LIVE_POI, Kind.HISTORY_POI)


def lookout_at(place: Floats, area: float = 1.0) -> Candidate:
    """With no unseen area, it is for a look all round."""
    return Candidate(Kind.TRAVERSABLE_FRONTIER, place, NO_DIRECTION, area)


def way_to(
    context: Context, point: Floats, radius: float, chance: float, work: float = 0.0
) -> Iterator[Prospect]:
    """The edge of the known ground that is nearest to a point above it."""
    near = [
        frontier
        for frontier in open_frontiers(context)
        if frontier.kind is Kind.TRAVERSABLE_FRONTIER
        and 0 < point[2] - frontier.position[2] < TALLEST
        and plan_distance(point, frontier.position) < radius
    ]
    near.sort(key=lambda frontier: math.dist(frontier.position, point))
    for place, frontier in openings_at(context, near)[:1]:
        yield Prospect(frontier, place, chance, work)


def is_apart(place: Floats, others: list[Floats], radius: float) -> bool:
    return all(math.dist(place, other) >= radius for other in others)
