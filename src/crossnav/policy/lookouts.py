"""Where to stand, to see what has not been seen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from crossnav.arrays import Floats
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.exploration import BY_KNOWN_STAIRS, open_frontiers
from crossnav.policy.glances import MOST_GLANCES, face_walls, glance, glance_at_ramps
from crossnav.policy.motions import Progress, is_at, turn_round
from crossnav.policy.ramps import STANDOFF
from crossnav.policy.storey import Storey
from crossnav.policy.survey import SAME_LEVEL
from crossnav.policy.walls import Unfaced

MOST_LOOKOUTS, MOST_NOOKS, MOST_WALLS = 7, 3, 4
MOST_CANDIDATES, MOST_CUT_OFF = 250, 20
GAP = 3.5  # m from a frontier to a place that it may lead to
PAST_FRONTIER = 0.5  # the chance that the ground goes on there
DEEPER = 0.15  # the share of its gain that a place loses for each metre of cost
SEEN_ENOUGH = 0.6  # the share of a lookout's gain that is left when the choice is made again
SPENT = 0.45  # m round a lookout that has been used
WITHIN = 0.5  # m


class Lookout(NamedTuple):
    place: Floats
    shown: Floats  # the chance that it shows each unseen square
    frontier: Candidate | None = None  # past which the view is, if no known ground has it


class Opening(NamedTuple):
    place: Floats  # where the robot would stand
    frontier: Candidate


def frontiers_of(context: Context, storey: Storey) -> list[Candidate]:
    return [
        frontier
        for frontier in open_frontiers(context)
        if frontier.kind is Kind.TRAVERSABLE_FRONTIER
        and abs(frontier.position[2] - storey.height) < SAME_LEVEL
    ]


def openings_at(context: Context, frontiers: list[Candidate]) -> list[Opening]:
    """Those of the frontiers that can be reached."""
    points = [frontier.position for frontier in frontiers]
    reach = context.reach(points, BY_KNOWN_STAIRS.beside, 0.07, Mode.STAIR_EXPLORE)
    return [Opening(reach.places[n], frontiers[n]) for n in np.flatnonzero(reach.reachable)]


def find_lookouts(context: Context, storey: Storey, openings: list[Opening]) -> list[Lookout]:
    """A few reachable places that between them show most of what is unseen of the floor."""
    least, worth = context.settings.least_gain, storey.worth
    places = _unspent(context, storey.places())
    gains = storey.gains(places, worth)
    best = np.argsort(-gains, kind="stable")[: min(MOST_CANDIDATES, int((gains >= least).sum()))]
    reach = context.reach(places[best], 0.15, 0.12, Mode.STAIR_EXPLORE)
    kept = reach.reachable
    cut_off = places[best][~kept]
    places, gains, appeal = (
        reach.places[kept],
        gains[best][kept],
        np.exp(-DEEPER * reach.costs[kept]),
    )
    lookouts: list[Lookout] = []
    while len(lookouts) < MOST_LOOKOUTS and (open_ := gains >= least).any():
        places, gains, appeal = places[open_], gains[open_], appeal[open_]
        chosen = int(np.argmax(gains * appeal))
        shown = storey.shown_from(places[chosen])
        lookouts.append(Lookout(places[chosen], shown))
        worth = _left_after(shown, worth)
        near = np.linalg.norm(places - places[chosen], axis=1) < 6.0
        gains[near], gains[chosen] = storey.gains(places[near], worth), 0.0
    return [*lookouts, *_past_openings(storey, openings, cut_off, worth, least)]


def _past_openings(
    storey: Storey, openings: list[Opening], cut_off: Floats, worth: Floats, least: float
) -> Iterator[Lookout]:
    """What shows only from ground that is itself unseen, such as a nook behind a sofa, or from
    those seen places that unseen ground cuts off."""
    if not openings:
        return
    points = np.array([frontier.position for _, frontier in openings])
    past = points + WITHIN * np.array([frontier.direction for _, frontier in openings])
    cut_off = cut_off[np.argsort(-storey.gains(cut_off, worth), kind="stable")[:MOST_CUT_OFF]]
    apart = cdist(cut_off, points)
    eyes, ways = np.vstack([past, cut_off]), np.append(np.arange(len(past)), apart.argmin(axis=1))
    shares = np.append(np.full(len(past), PAST_FRONTIER), apart.min(axis=1) < GAP)
    shares *= storey.openness(points[ways], eyes)
    for _ in range(MOST_NOOKS):
        gains = shares * storey.gains(eyes, worth)
        if gains.max() < least:
            return
        n = int(gains.argmax())
        (place, frontier), shown = openings[ways[n]], storey.shown_from(eyes[n])
        yield Lookout(place, shares[n] * shown, frontier)
        worth, shares[n] = _left_after(shown, worth), 0


def _left_after(shown: Floats, worth: Floats) -> Floats:
    """What is in line with a look counts as seen, since any wall that hides it will be."""
    return worth * (1 - np.minimum(4 * shown, 1))


def find_wall_lookouts(context: Context, storey: Storey) -> Iterator[tuple[Floats, float]]:
    """A few reachable places, each with the metres of unfaced wall that it would face."""
    places = _unspent(context, storey.places())
    faced = Unfaced(storey.plan, context.survey.views).faced_from(places)
    is_useful = faced.sum(axis=1) * storey.plan.square >= context.least_wall
    reach = context.reach(places[is_useful], 0.15, 0.12, Mode.STAIR_EXPLORE)
    faced = faced[is_useful] & reach.reachable[:, None]
    for _ in range(MOST_WALLS):
        gains = faced.sum(axis=1) * storey.plan.square
        if gains.max(initial=0) < context.least_wall:
            return
        n = int(np.argmax((gains >= context.least_wall) * gains * np.exp(-DEEPER * reach.costs)))
        yield reach.places[n], float(gains[n])
        faced = faced & ~faced[n]


def _unspent(context: Context, places: Floats) -> Floats:
    spent = np.reshape(context.spent, (-1, 3))
    return places[cdist(places, spent).min(axis=1, initial=np.inf) > SPENT]


def look_out(context: Context, place: Floats, all_round: bool = False) -> Behaviour[None]:
    on_this_floor = context.reach([place], 0.15, 0.12, Mode.BASIC_EXPLORE).reachable[0]
    mode, progress = Mode.BASIC_EXPLORE if on_this_floor else Mode.STAIR_EXPLORE, Progress(context)
    storey = context.survey.storey_of(place)
    gain = storey.gains(place[None], storey.worth)[0] if storey and not all_round else 0.0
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
        if all_round:
            yield from turn_round(context, Mode.BASIC_EXPLORE, context.travel_tilt)
        yield from glance(context, context.settings.least_gain / 2)
        yield from face_walls(context, context.least_wall / 2, MOST_GLANCES)
    yield from glance_at_ramps(context, STANDOFF)
    context.spent.append(place)
