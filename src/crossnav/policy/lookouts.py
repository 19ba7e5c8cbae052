"""Looking with purpose: where to stand, and when to turn, to see what has not been seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import plan_distance
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, look
from crossnav.policy.sight_lines import ray_angles
from crossnav.policy.storey import Clue, Storey, best_view

MOST_LOOKOUTS, MOST_CANDIDATES, MOST_GLANCES = 7, 250, 4
DEEPER = 0.15  # the share of its gain that a place loses for each metre of cost
SPENT = 0.45  # m round a lookout that has been used
HALF_VIEW = math.radians(38)
AHEAD, WITHIN = 0.3, 0.5  # m


class Lookout(NamedTuple):
    place: Floats
    gain: float  # square metres of unseen space that no earlier lookout shows
    odds: float  # how many times likelier than elsewhere the goal is in that space


def find_lookouts(context: Context, storey: Storey, clues: Sequence[Clue]) -> list[Lookout]:
    """A few reachable places that between them show most of what is unseen of the floor."""
    least, worth, places = context.settings.least_gain, storey.worth(), storey.places()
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
        shown = storey.shown_from(places[chosen])
        mean_odds = np.average(odds, weights=shown * worth + 1e-12)
        lookouts.append(Lookout(places[chosen], gain, float(mean_odds)))
        # What is in line with it counts as seen, since any wall that hides it will be.
        worth = worth * (1 - np.minimum(4 * shown, 1))
        near = np.linalg.norm(places - places[chosen], axis=1) < 6.0
        gains[near], gains[chosen] = storey.gains(places[near], worth), 0.0
    return lookouts


def _gain_within(storey: Storey, worth: Floats, place: Floats) -> float:
    """From a step farther on. Of a room whose floor is unseen, the doorway shows only a part."""
    yaw, _ = best_view(storey.gains_by_ray(place, worth), HALF_VIEW)
    within = place + WITHIN * np.array([math.cos(yaw), math.sin(yaw), 0.0])
    return float(storey.gains_by_ray(within, worth).sum())


def look_out(context: Context, place: Floats) -> Behaviour[None]:
    on_this_floor = context.reach([place], 0.15, 0.12, Mode.BASIC_EXPLORE).reachable[0]
    mode, progress = Mode.BASIC_EXPLORE if on_this_floor else Mode.STAIR_EXPLORE, Progress(context)
    storey = context.survey.storey_of(place)
    gain = storey.gains(place[None], storey.worth())[0] if storey else 0.0
    while not is_at(context, place, context.settings.arrival - 0.15):
        reach = context.reach([place], 0.3, 0.12, mode)
        if progress.stalled() or not reach.reachable[0]:
            break
        yield Move(mode, context.travel_tilt, target=reach.places[0])
        storey = context.survey.here
        if storey is None or storey is not context.survey.storey_of(place):
            continue
        if storey.gains(place[None], storey.worth())[0] < 0.6 * gain:
            return  # it has been seen on the way, and the rest may not be worth the walk
    else:
        yield from glance(context, context.settings.least_gain / 2)
    context.spent.append(place)


def glance(context: Context, least: float, passing: bool = False) -> Behaviour[None]:
    """Turns to each side that has so much unseen space in plain view."""
    for _ in range(MOST_GLANCES):
        storey, pose = context.survey.here, context.pose
        if storey is None:
            return
        worth = storey.worth()
        gains = storey.gains_by_ray(pose.feet, worth)
        gains[np.cos(ray_angles() - pose.yaw) > math.cos(HALF_VIEW)] = 0
        yaw, gain = best_view(gains, HALF_VIEW)
        if gain < least or (passing and _is_better_ahead(storey, worth, context, yaw, gain)):
            return
        yield from look(context, Mode.BASIC_EXPLORE, yaw, context.travel_tilt, attend=False)
        if (storey := context.survey.here) is not None:
            context.survey.write_off(storey.still_hidden(context.pose.feet, yaw, HALF_VIEW))
        context.looks, passing = context.looks + 1, False


def _is_better_ahead(
    storey: Storey, worth: Floats, context: Context, yaw: float, gain: float
) -> bool:
    """As before a doorway, which shows the most from squarely beside it."""
    pose = context.pose
    ahead = pose.feet + AHEAD * np.array([math.cos(pose.yaw), math.sin(pose.yaw), 0.0])
    that_side = np.cos(ray_angles() - yaw) > math.cos(1.5 * HALF_VIEW)
    return bool(storey.gains_by_ray(ahead, worth)[that_side].sum() > 1.1 * gain)


def glancing(context: Context, moves: Behaviour[None]) -> Behaviour[None]:
    """The moves, with a glance at what comes into plain view beside the way."""
    last = context.pose.feet
    for move in moves:
        yield move
        travels = move.yaw is None and context.flight is None
        if travels and plan_distance(context.pose.feet, last) > 0.2:
            last = context.pose.feet
            yield from glance(context, context.settings.glance_gain, passing=True)
