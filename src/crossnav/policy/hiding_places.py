"""Where on one floor the goal may still be: how much room each place has for it, and what the
things nearby say."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from crossnav.arrays import Floats
from crossnav.messages import Candidate
from crossnav.policy.context import Context
from crossnav.policy.knowledge import Knowledge
from crossnav.policy.lookouts import find_lookouts, find_wall_lookouts, frontiers_of, openings_at
from crossnav.policy.pockets import NOBODY, pockets
from crossnav.policy.storey import ROOM, Storey

SPECK = 0.002  # square metres
FAR_PART, LIKELY_ROOM = 1.4, 2.5  # m from where the robot has been, and odds of the goal

# From the chance that a thing at a point shares a room with some places, their odds of the goal.
Odds = Callable[[Callable[[Floats], Floats]], Floats | float]


class HidingPlace(NamedTuple):
    lookout: Floats
    area: float  # square metres that it shows or leads to
    odds: float  # how many times likelier than elsewhere the goal is there
    frontier: Candidate | None = None  # past which the view is


def hiding_places(context: Context, storey: Storey, knowledge: Knowledge) -> list[HidingPlace]:
    odds, width = _odds_on(context, storey, knowledge), knowledge.wall_width()
    on_walls = _on_walls(context, storey, odds, width) if context.least_wall < math.inf else ()
    return [*_in_unseen_space(context, storey, odds), *on_walls]


def second_looks(context: Context, storey: Storey, knowledge: Knowledge) -> Iterator[Floats]:
    """The far parts of rooms that should have the goal. It may have shown too little of itself
    from the door, as a toilet does behind a bathtub."""
    odds, places = _odds_on(context, storey, knowledge), storey.places()
    visited = np.vstack([context.survey.views.on(storey.plan)[:, :3], *context.spent])
    apart = cdist(places, visited).min(axis=1, initial=np.inf)
    while apart.max(initial=0) > FAR_PART:
        place = places[apart.argmax()]
        apart = np.minimum(apart, np.linalg.norm(places - place, axis=1))
        if np.mean(odds(partial(_in_room_at, storey, place))) > LIKELY_ROOM:
            yield place


def _odds_on(context: Context, storey: Storey, knowledge: Knowledge) -> Odds:
    things = [thing for thing in context.things_on(storey) if knowledge.is_clue(thing.name)]

    def odds(shares_room: Callable[[Floats], Floats]) -> Floats | float:
        clues: dict[str, Floats] = {}
        for thing in things:
            clues[thing.name] = np.maximum(clues.get(thing.name, 0), shares_room(thing.position))
        return knowledge.odds(clues)

    return odds


def _in_unseen_space(context: Context, storey: Storey, odds: Odds) -> Iterator[HidingPlace]:
    openings = openings_at(context, frontiers_of(context, storey))
    lookouts = find_lookouts(context, storey, openings)
    wide = [o for o in openings if o.frontier.strength >= context.settings.frontier_cells]
    if not (ways := [*((place, frontier) for place, _, frontier in lookouts), *wide]):
        return
    views = np.reshape([lookout.shown for lookout in lookouts], (-1, *storey.plan.tops.shape))
    points = np.reshape([opening.frontier.position for opening in wide], (-1, 3))
    owners, unseen = pockets(storey, context.survey.storeys, views, points)
    owned = (owners != NOBODY) & (unseen > SPECK)
    areas, hinted = (
        np.bincount(owners[owned], unseen[owned] * factor, len(ways)) + SPECK
        for factor in (1.0, odds(partial(storey.in_room_of, squares=owned)))
    )
    for n, (place, frontier) in enumerate(ways):
        if n < len(lookouts) or areas[n] >= context.settings.least_gain:
            yield HidingPlace(place, areas[n], hinted[n] / areas[n], frontier)


def _on_walls(context: Context, storey: Storey, odds: Odds, width: float) -> Iterator[HidingPlace]:
    for place, metres in find_wall_lookouts(context, storey):
        mean_odds = float(np.mean(odds(partial(_in_room_at, storey, place))))
        yield HidingPlace(place, width * metres, mean_odds)


def _in_room_at(storey: Storey, place: Floats, thing: Floats) -> Floats:
    apart = math.dist(place[:2], thing[:2]) / ROOM
    is_open = apart < 1.5 and not storey.has_wall_between(place, thing, 0.3)
    return np.array([is_open * math.exp(-(apart**2))])
