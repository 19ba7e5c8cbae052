"""POI Navigation: chooses a POI and a viewing spot, and takes a close look."""

import math
from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance, wrap
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.context import Behaviour, Context, Move, View
from crossnav.policy.motions import Progress, is_at, look, turn_round

MODE = Mode.POI_NAVIGATION
# Viewing spots: a ring round the POI, in degrees off the sight line, and then back along that
# line, in viewing distances. Only the sight line is known to have no wall in it.
RING = np.radians([0, 35, -35, 70, -70, 110, -110, 180])
BACK = np.array([1.6, 2.3, 3.2, 4.5, 6.0])
DETOURS = np.concatenate([4 * np.abs(RING), 20 * BACK])  # m of travel that each is worse by
IN_THE_CLEAR = 0.85  # the share of that which is waived if the floor's plan shows no wall there
WATCHED = 2.4  # m from a POI within which the object memory gets every view of it
BEHIND_WALL = 200.0  # m more if it does; such a view settles nothing
OWN_SIZE, ONE_OBJECT = 0.25, 1.5  # m round a POI: what is surely the object, and what may be
MOST_VIEWS, REFUTED = 3, 0.25  # and the chance below which one close view is enough
FLICKER = 5  # steps for which noise may close a way
TALLEST = 1.8  # m from a floor to the middle of an object that belongs to it
SUNKEN = 0.7  # m below its floor; a lower spot is down the stairs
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
        for poi, spot in zip(pois, _spots(context, pois), strict=True)
        if spot is not None and (spot.close or poi not in context.postponed)
    ]


def _rank(context: Context, poi: Candidate) -> int:
    elsewhere = not -0.1 < poi.position[2] - context.pose.feet[2] < TALLEST + 0.4
    return 2 * elsewhere + (poi.kind is Kind.HISTORY_POI)


def _spots(context: Context, pois: list[Candidate]) -> list[Spot | None]:
    """Each POI's best viewing spot, away from those already used."""
    centres = []
    for poi in pois:
        angles = heading(-poi.direction) + np.concatenate([RING, np.zeros(len(BACK))])
        ranges = context.settings.viewing_distance * np.concatenate([np.ones(len(RING)), BACK])
        offsets = [ranges * np.cos(angles), ranges * np.sin(angles), 0 * ranges - TALLEST / 2]
        centres.extend(poi.position + np.column_stack(offsets))
    reach = context.reach(centres, 0.4, TALLEST / 2 + 0.05, MODE)
    prices = reach.costs.reshape(-1, len(DETOURS)) + DETOURS
    places = reach.places.reshape(-1, len(DETOURS), 3)
    close = np.tile(np.arange(len(DETOURS)) <= len(RING), (len(pois), 1))
    for n, poi in enumerate(pois):
        for view in _views_of(context, poi):
            prices[n, np.linalg.norm(places[n] - view.place, axis=1) < 0.5] = math.inf
        storey = context.survey.storey_of(poi.position)
        if storey is not None:
            prices[n, places[n, :, 2] < storey.height - SUNKEN] = math.inf
        for m in np.flatnonzero(prices[n, 1 : len(RING)] < math.inf) + 1:
            if storey and storey.has_clear_view(places[n, m], poi.position, OWN_SIZE):
                prices[n, m] -= IN_THE_CLEAR * DETOURS[m]
            elif storey and storey.has_wall_between(places[n, m], poi.position, OWN_SIZE):
                prices[n, m], close[n, m] = prices[n, m] + BEHIND_WALL, False
    return [
        Spot(places[n, best], prices[n, best], close[n, best]) if row[best] < math.inf else None
        for n, row in enumerate(prices)
        for best in [int(row.argmin())]
    ]


def _views_of(context: Context, poi: Candidate) -> list[View]:
    same = 1.5 * context.settings.same_target
    return [view for view in context.views if math.dist(view.poi, poi.position) < same]


def approach(context: Context, poi: Candidate) -> Behaviour[None]:
    """Verification runs on every frame, so this ends only if the goal is not there."""
    watch, views = _Watch(context), _views_of(context, poi)
    while len(views) < MOST_VIEWS:
        progress, spot, misses = Progress(context), None, 0
        while True:
            poi = context.successor(poi, context.evidence.pois) or poi
            latest = _spots(context, [poi])[0]
            misses = misses + 1 if latest is None else 0
            spot = spot if context.drives and 0 < misses <= FLICKER else latest
            if spot is None or is_at(context, spot.place, 0.25) or progress.stalled():
                break
            attend = context.drives or (yield from watch.keep(poi))
            yield Move(MODE, context.travel_tilt, target=spot.place, attend=attend)
        if spot is None or (views and not spot.close):
            break
        views.append(View(poi.position, spot.place, spot.close))
        context.views.append(views[-1])
        yield from _inspect(context, poi.position)
        if poi.kind is Kind.HISTORY_POI and spot.close:
            yield from turn_round(context, MODE, context.travel_tilt)
            break
        poi = context.successor(poi, context.evidence.pois) or poi
        if spot.close and poi.strength < REFUTED:
            break
    (context.rejected if any(view.close for view in views) else context.postponed).add(poi)


class _Watch:
    """Turns to a POI on the way to it, since a look may save the rest of the way."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._sides: list[Floats] = []  # the near sides of its sightings
        self._looked_from = self._at_hand = np.full(3, np.inf)  # of the last look, far and near

    def keep(self, poi: Candidate) -> Behaviour[bool]:
        """Tells whether the models are to see the next view."""
        context, feet = self._context, self._context.pose.feet
        if _rank(context, poi) >= 2:
            return False
        side = self._near_side(poi)
        storey = context.survey.storey_of(poi.position)
        if storey is not None and not storey.has_wall_between(feet, side, OWN_SIZE):
            unsighted = not self._sides and plan_distance(feet, self._looked_from) > 0.7
            if unsighted and plan_distance(feet, side) < WATCHED:
                self._looked_from = feet
                yield from look(context, MODE, heading(side - feet), context.pose.tilt, True)
                side = self._near_side(poi)
            has_moved = plan_distance(feet, self._at_hand) > 0.2
            if has_moved and plan_distance(feet, side) < context.settings.found_distance:
                if np.isfinite(self._at_hand).all():
                    yield from look(context, MODE, heading(side - feet), context.pose.tilt, True)
                else:
                    yield from _inspect(context, side)
                self._at_hand = feet
        apart, off = plan_distance(feet, side), abs(wrap(heading(side - feet) - context.pose.yaw))
        return apart < context.settings.found_distance or (apart < WATCHED and off < math.pi / 4)

    def _near_side(self, poi: Candidate) -> Floats:
        sightings, feet = self._context.evidence.sightings, self._context.pose.feet
        self._sides += [
            s.nearest for s in sightings if math.dist(s.position, poi.position) < ONE_OBJECT
        ]
        return min([poi.position, *self._sides], key=lambda side: plan_distance(feet, side))


def _inspect(context: Context, point: Floats) -> Behaviour[None]:
    """Looks straight at the point, and then once more from the next best tilt."""
    offset = point - context.pose.camera
    elevation = math.atan2(offset[2], math.hypot(offset[0], offset[1]))
    tilts = sorted(np.radians([0, -30]), key=lambda tilt: abs(tilt - elevation))
    if not context.body.tilt_degrees:
        tilts = tilts[:1]
    elif abs(context.pose.tilt - tilts[0]) < 0.1:
        tilts.append(tilts[0])
    for tilt in tilts:
        yield from look(context, MODE, heading(offset), float(tilt), attend=True)
