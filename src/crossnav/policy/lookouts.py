"""Where to stand, to see what has not been seen."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.exploration import open_frontiers
from crossnav.policy.glances import HALF_VIEW, glance
from crossnav.policy.motions import Progress, is_at
from crossnav.policy.storey import Clue, Storey, best_view
from crossnav.policy.survey import SAME_LEVEL

MOST_LOOKOUTS, MOST_NOOKS, MOST_CANDIDATES = 7, 3, 250
PAST_FRONTIER = 0.5  # the chance that the ground goes on there
DEEPER = 0.15  # the share of its gain that a place loses for each metre of cost
SEEN_ENOUGH = 0.6  # the share of a lookout's gain that is left when the choice is made again
SPENT = 0.45  # m round a lookout that has been used
WITHIN = 0.5  # m


class Lookout(NamedTuple):
    place: Floats
    gain: float  # square metres of unseen space that no earlier lookout shows
    odds: float  # how many times likelier than elsewhere the goal is in that space
    frontier: Candidate | None = None  # past which the view is, if no known ground has it


def find_lookouts(context: Context, storey: Storey, clues: Sequence[Clue]) -> list[Lookout]:
    """A few reachable places that between them show most of what is unseen of the floor."""
    least, worth, places = context.settings.least_gain, storey.worth, storey.places()
    odds = storey.odds(clues)
    if context.spent:
        apart = np.linalg.norm(places[:, None] - np.array(context.spent), axis=2)
        places = places[apart.min(axis=1) > SPENT]
    gains = storey.gains(places, worth)
    best = np.argsort(-gains, kind="stable")[: min(MOST_CANDIDATES, int((gains >= least).sum()))]
    reach = context.reach(places[best], 0.15, 0.12, Mode.STAIR_EXPLORE)
    kept = reach.reachable
    places, gains, appeal = (
        reach.places[kept],
        gains[best][kept],
        np.exp(-DEEPER * reach.costs[kept]),
    )
    lookouts: list[Lookout] = []
    while len(lookouts) < MOST_LOOKOUTS and (open_ := gains >= least).any():
        places, gains, appeal = places[open_], gains[open_], appeal[open_]
        chosen = int(np.argmax(gains * appeal))
        gain = max(float(gains[chosen]), _gain_within(storey, worth, places[chosen]))
        mean_odds, worth = _after_look(storey, places[chosen], worth, odds)
        lookouts.append(Lookout(places[chosen], gain, mean_odds))
        near = np.linalg.norm(places - places[chosen], axis=1) < 6.0
        gains[near], gains[chosen] = storey.gains(places[near], worth), 0.0
    return [*lookouts, *_past_frontiers(context, storey, worth, odds)]


def _past_frontiers(
    context: Context, storey: Storey, worth: Floats, odds: Floats
) -> Iterator[Lookout]:
    """What shows only from ground that is itself unseen, such as a nook behind a sofa."""
    frontiers = [
        frontier
        for frontier in open_frontiers(context)
        if frontier.kind is Kind.TRAVERSABLE_FRONTIER
        and abs(frontier.position[2] - storey.height) < SAME_LEVEL
    ]
    reach = context.reach([f.position for f in frontiers], 0.38, 0.07, Mode.STAIR_EXPLORE)
    eyes = np.reshape([f.position + WITHIN * f.direction for f in frontiers], (-1, 3))
    shares = PAST_FRONTIER * storey.openness(eyes) * reach.reachable
    for _ in range(MOST_NOOKS):
        gains = shares * storey.gains(eyes, worth)
        if gains.max(initial=0) < context.settings.least_gain:
            return
        n = int(gains.argmax())
        mean_odds, worth = _after_look(storey, eyes[n], worth, odds)
        shares[n] = 0
        yield Lookout(reach.places[n], float(gains[n]), mean_odds, frontiers[n])


def _after_look(storey: Storey, place: Floats, worth: Floats, odds: Floats) -> tuple[float, Floats]:
    """The mean odds of what it shows, and the worth that is left. What is in line with it counts
    as seen, since any wall that hides it will be."""
    shown = storey.shown_from(place)
    mean_odds = float(np.average(odds, weights=shown * worth + 1e-12))
    return mean_odds, worth * (1 - np.minimum(4 * shown, 1))


def _gain_within(storey: Storey, worth: Floats, place: Floats) -> float:
    """From a step farther on. Of a room whose floor is unseen, the doorway shows only a part."""
    yaw, _ = best_view(storey.gains_by_ray(place, worth), HALF_VIEW)
    within = place + WITHIN * np.array([math.cos(yaw), math.sin(yaw), 0.0])
    return float(storey.gains_by_ray(within, worth).sum())


def look_out(context: Context, place: Floats) -> Behaviour[None]:
    on_this_floor = context.reach([place], 0.15, 0.12, Mode.BASIC_EXPLORE).reachable[0]
    mode, progress = Mode.BASIC_EXPLORE if on_this_floor else Mode.STAIR_EXPLORE, Progress(context)
    storey = context.survey.storey_of(place)
    gain = storey.gains(place[None], storey.worth)[0] if storey else 0.0
    while not is_at(context, place, context.settings.arrival - 0.15):
        reach = context.reach([place], 0.3, 0.12, mode)
        if progress.stalled() or not reach.reachable[0]:
            break
        yield Move(mode, context.travel_tilt, target=reach.places[0])
        storey = context.survey.here
        if storey is None or storey is not context.survey.storey_of(place):
            continue
        if storey.gains(place[None], storey.worth)[0] < SEEN_ENOUGH * gain:
            return  # it has been seen on the way, and the rest may not be worth the walk
    else:
        yield from glance(context, context.settings.least_gain / 2)
    context.spent.append(place)
