"""POI Navigation: chooses a POI and a viewing spot, and takes a close look."""

import math
from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance, wrap
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, look, turn_round

MODE = Mode.POI_NAVIGATION
# Viewing spots: a ring round the POI, in degrees off the sight line, and then back along that
# line, in viewing distances. Only the sight line is known to have no wall in it.
RING = np.radians([0, 35, -35, 70, -70, 110, -110, 180])
BACK = np.array([1.6, 2.3, 3.2, 4.5, 6.0])
DETOURS = np.concatenate([4 * np.abs(RING), 20 * BACK])  # m of travel that each is worse by
IN_THE_CLEAR = 0.85  # the share of that which is waived if the floor's plan shows no wall there
WATCHED = 2.4  # m from a POI within which the object memory gets every view of it
MOST_VIEWS = 3
FLICKER = 5  # steps for which noise may close a way
TALLEST = 1.8  # m from a floor to the middle of an object that belongs to it
NO_POI = 4  # the rank of any other task


@dataclass(frozen=True)
class Spot:
    place: Floats
    price: float
    close: bool


def choose_poi(context: Context, better_than: int) -> tuple[Candidate, int] | None:
    """The best reachable POI and its rank: Live then History here, then the same elsewhere."""
    pois = open_pois(context, better_than)
    options = [
        (_rank(context, poi), spot.price - 10 * min(poi.strength, 1), n)
        for n, (poi, spot) in enumerate(pois)
    ]
    return (pois[min(options)[2]][0], min(options)[0]) if options else None


def open_pois(context: Context, better_than: int = NO_POI) -> list[tuple[Candidate, Spot]]:
    pois = [
        poi
        for poi in context.evidence.pois
        if poi not in context.rejected and _rank(context, poi) < better_than
    ]
    return [
        (poi, spot)
        for poi, spot in zip(pois, _spots(context, pois, []), strict=True)
        if spot is not None and (spot.close or poi not in context.postponed)
    ]


def _rank(context: Context, poi: Candidate) -> int:
    elsewhere = not -0.1 < poi.position[2] - context.pose.feet[2] < TALLEST + 0.4
    return 2 * elsewhere + (poi.kind is Kind.HISTORY_POI)


def _spots(context: Context, pois: list[Candidate], used: list[Floats]) -> list[Spot | None]:
    """Each POI's best viewing spot, away from those already used."""
    centres = []
    for poi in pois:
        angles = heading(-poi.direction) + np.concatenate([RING, np.zeros(len(BACK))])
        ranges = context.settings.viewing_distance * np.concatenate([np.ones(len(RING)), BACK])
        offsets = [ranges * np.cos(angles), ranges * np.sin(angles), 0 * ranges - TALLEST / 2]
        centres.extend(poi.position + np.column_stack(offsets))
    reach = context.reach(centres, 0.4, TALLEST / 2 + 0.05, MODE)
    costs = reach.costs.copy()
    for place in used:
        costs[np.linalg.norm(reach.places - place, axis=1) < 0.5] = math.inf
    prices = costs.reshape(-1, len(DETOURS)) + DETOURS
    places = reach.places.reshape(-1, len(DETOURS), 3)
    for n, poi in enumerate(pois):
        for m in np.flatnonzero(prices[n, 1 : len(RING)] < math.inf) + 1:
            if _has_clear_view(context, places[n, m], poi):
                prices[n, m] -= IN_THE_CLEAR * DETOURS[m]
    return [
        Spot(places[n, best], prices[n, best], best <= len(RING)) if row[best] < math.inf else None
        for n, row in enumerate(prices)
        for best in [int(row.argmin())]
    ]


def _has_clear_view(context: Context, place: Floats, poi: Candidate) -> bool:
    storey = context.survey.storey_of(poi.position)
    return storey is not None and storey.has_clear_view(place, poi.position, 0.25)


def approach(context: Context, poi: Candidate) -> Behaviour[None]:
    """Verification runs on every frame, so this ends only if the goal is not there."""
    used: list[Floats] = []
    close, turned_at = False, np.full(3, np.inf)
    while len(used) < MOST_VIEWS:
        progress, spot, misses = Progress(context), None, 0
        while True:
            poi = context.successor(poi, context.evidence.pois) or poi
            latest = _spots(context, [poi], used)[0]
            misses = misses + 1 if latest is None else 0
            spot = spot if context.drives and 0 < misses <= FLICKER else latest
            if spot is None or is_at(context, spot.place, 0.25) or progress.stalled():
                break
            feet, s = context.pose.feet, context.settings
            apart = plan_distance(feet, poi.position) if _rank(context, poi) < 2 else math.inf
            at_hand = apart < s.found_distance and plan_distance(feet, turned_at) > 0.45
            if at_hand and not context.drives and _has_clear_view(context, feet, poi):
                turned_at = feet  # a turn may save the rest of the way
                yield from look(
                    context, MODE, heading(poi.position - feet), context.pose.tilt, True
                )
            off = abs(wrap(heading(poi.position - feet) - context.pose.yaw))
            watch = apart < s.found_distance or (apart < WATCHED and off < math.pi / 4)
            yield Move(MODE, context.travel_tilt, target=spot.place, attend=watch or context.drives)
        if spot is None or (used and not spot.close):
            break
        used.append(spot.place)
        close |= spot.close
        yield from _inspect(context, poi)
        if poi.kind is Kind.HISTORY_POI and spot.close:
            yield from turn_round(context, MODE, context.travel_tilt)
            break
    (context.rejected if close else context.postponed).add(poi)


def _inspect(context: Context, poi: Candidate) -> Behaviour[None]:
    """Looks straight at the POI, and then once more from the next best tilt."""
    offset = poi.position - context.pose.camera
    elevation = math.atan2(offset[2], math.hypot(offset[0], offset[1]))
    tilts = sorted(np.radians([0, -30]), key=lambda tilt: abs(tilt - elevation))
    if not context.body.tilt_degrees:
        tilts = tilts[:1]
    elif abs(context.pose.tilt - tilts[0]) < 0.1:
        tilts.append(tilts[0])
    for tilt in tilts:
        yield from look(context, MODE, heading(offset), float(tilt), attend=True)
