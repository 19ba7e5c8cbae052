"""Every place worth trying, on all floors, with the chance that it leads to the goal."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import plan_distance
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.approach import TALLEST, open_pois
from crossnav.policy.context import Context, is_entrance
from crossnav.policy.exploration import BY_KNOWN_STAIRS, open_frontiers
from crossnav.policy.hiding_places import HidingPlace, hiding_places
from crossnav.policy.knowledge import Knowledge
from crossnav.policy.storey import Storey

ROOM, NOOK = 8.0, 1.0  # square metres; a nook is smaller than it seems
LEAST_WALL = 0.7  # m, if a wall were worth a metre of floor
LOOK = 0.5  # m of walking that take as long as the turns at a lookout
WALK, BETWEEN = 0.3, 3.0  # m to search a square metre, and from one lookout to the next
PRIORS = (0.15, 0.8)  # bounds on the chance that a floor has the goal
STAY = 2.0  # a factor on the odds of a floor's unseen part, by which its chances come true
# Metres for a flight and a search, and more if that fails. The first is twice the usual length,
# since leaving a goal behind wastes far more, in proportion, than a room too many.
NEW_FLOOR, AND_BACK = 40.0, 20.0
FARTHER_FLOORS = 0.25  # the chance that is left if the next floor lacks the goal
WAY_DOWN = 0.4  # the chance that an edge is the head of a flight
NO_NEW_FLOOR = (0.01, 3.0)  # the chance and the work of a lone step, or of a way to a known floor
COVERED = 3.0  # m round a prospect, within which it stands for others of its kind
BESIDE_POI, WAY_TO_POI = 3.5, 0.4  # m, and the chance that a frontier so near leads to it
BESIDE_STAIRS, WAY_UP = 2.5, 0.3  # the same for a flight that was seen from the side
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


class Prospects:
    """For one goal."""

    def __init__(self, context: Context, goal: str) -> None:
        self._context = context
        self._knowledge = Knowledge(goal if context.settings.knowledge else "")
        width = self._knowledge.wall_width() if context.body.tilt_degrees else 0
        context.least_wall = LEAST_WALL / math.sqrt(width) if width else math.inf
        self._elsewhere: dict[Storey, list[Prospect]] = {}

    def gather(self) -> list[Prospect]:
        context = self._context
        pois = [Prospect(poi, spot.place, poi.strength) for poi, spot in open_pois(context)]
        here = context.survey.here
        lookouts = self._lookouts(here) if here else []
        self._elsewhere = {
            storey: self._rest_of(storey) for storey in context.survey.storeys if storey is not here
        }
        lookouts += [prospect for rest in self._elsewhere.values() for prospect in rest]
        return [*pois, *self._leads(), *lookouts, *self._stairs()]

    def _leads(self) -> Iterator[Prospect]:
        """POIs that have no known ground near them, and stairs whose foot has not been seen."""
        context = self._context
        for poi in context.evidence.pois:
            if poi in context.postponed and poi not in context.rejected:
                yield from self._way_to(poi.position, BESIDE_POI, WAY_TO_POI * poi.strength)
        for storey in context.survey.storeys:
            ways = (
                way._replace(work=WAY_UP * NEW_FLOOR)
                for stairs in context.stairs_without_foot(storey)
                for way in self._way_to(stairs, BESIDE_STAIRS, WAY_UP * self._chance_on(storey, 1))
            )
            yield from islice(ways, 1)

    def _way_to(self, point: Floats, radius: float, chance: float) -> Iterator[Prospect]:
        """The edge of the known ground that is nearest to a point above it."""
        near = [
            frontier
            for frontier in open_frontiers(self._context)
            if frontier.kind is Kind.TRAVERSABLE_FRONTIER
            and 0 < point[2] - frontier.position[2] < TALLEST
            and plan_distance(point, frontier.position) < radius
        ]
        near.sort(key=lambda frontier: math.dist(frontier.position, point))
        points = [frontier.position for frontier in near]
        reach = self._context.reach(points, BY_KNOWN_STAIRS.beside, 0.07, Mode.STAIR_EXPLORE)
        for n in np.flatnonzero(reach.reachable)[:1]:
            yield Prospect(near[n], reach.places[n], chance)

    def _rest_of(self, storey: Storey) -> list[Prospect]:
        """Another floor stays as it is, until its lookout has been tried."""
        known = self._elsewhere.get(storey, [])
        return [p for p in known if self._is_untried(p)] or _as_one(self._lookouts(storey))

    def _is_untried(self, prospect: Prospect) -> bool:
        context = self._context
        if prospect.is_lookout:
            return _is_apart(prospect.place, context.spent, 0.01)
        return context.successor(prospect.candidate, open_frontiers(context)) is not None

    def _chance_on(self, storey: Storey | None, way: int = 0) -> float:
        if storey is None:
            return self._knowledge.chance_on_floor([[]], 0, way)
        floors = self._context.survey.floors_with(storey)
        things = [[thing.name for thing in self._context.things_on(floor)] for floor in floors]
        return self._knowledge.chance_on_floor(things, floors.index(storey), way)

    def _lookouts(self, storey: Storey) -> list[Prospect]:
        if not (places := hiding_places(self._context, storey, self._knowledge)):
            return []
        areas, odds = np.array([(place.area, place.odds) for place in places]).T
        hinted = areas * odds * areas / (areas + NOOK)
        prior = np.clip(self._chance_on(storey), *PRIORS)
        on_floor = STAY * prior / (1 - prior) * hinted.sum() / (areas.sum() + storey.area + 1)
        chances = 1 - (1 + on_floor) ** (-hinted / hinted.sum())
        works = LOOK + WALK * np.maximum(areas - ROOM, 0)
        return [
            Prospect(_as_candidate(place), place.lookout, chance, work)
            for place, chance, work in zip(places, chances, works, strict=True)
        ]

    def _stairs(self) -> Iterator[Prospect]:
        """And edges that may be stairs."""
        context = self._context
        frontiers = [f for f in open_frontiers(context) if f.kind is not Kind.TRAVERSABLE_FRONTIER]
        points = [frontier.position for frontier in frontiers]
        reach = context.reach(points, BY_KNOWN_STAIRS.beside, 0.07, Mode.STAIR_EXPLORE)
        entrances = [f.position for f in frontiers if is_entrance(f) and f.direction[2] < 0]
        for n in sorted(np.flatnonzero(reach.reachable), key=lambda n: -frontiers[n].strength):
            frontier, place = frontiers[n], reach.places[n]
            if is_entrance(frontier):
                yield Prospect(frontier, place, *self._beyond(frontier, frontier.strength >= 2))
            elif _is_apart(place, entrances, COVERED):
                entrances.append(place)
                chance, work = self._beyond(frontier, True)
                yield Prospect(frontier, place, WAY_DOWN * chance, WAY_DOWN * work)

    def _beyond(self, frontier: Candidate, is_flight: bool) -> tuple[float, float]:
        """The chance that the goal lies beyond stairs there, and the walk that it takes to know."""
        survey, way = self._context.survey, 1 if frontier.kind is Kind.ASCENT_FRONTIER else -1
        if not is_flight or survey.knows_floor(frontier.position[2], way):
            return NO_NEW_FLOOR
        chance = self._chance_on(survey.storey_of(frontier.position), way)
        chance += FARTHER_FLOORS * (1 - chance)
        return chance, NEW_FLOOR + (1 - chance) * AND_BACK


def _as_candidate(place: HidingPlace) -> Candidate:
    lookout, area, _, frontier = place
    return frontier or Candidate(Kind.TRAVERSABLE_FRONTIER, lookout, NO_DIRECTION, area)


def _as_one(lookouts: list[Prospect]) -> list[Prospect]:
    """What is left of another floor, as one errand."""
    if not lookouts:
        return []
    best = max(lookouts, key=lambda lookout: lookout.chance)
    worthwhile = [p for p in lookouts if p.chance >= best.chance / 3]
    chance = 1 - math.prod(1 - p.chance for p in worthwhile)
    work = sum(p.work for p in worthwhile) + BETWEEN * (len(worthwhile) - 1)
    return [best._replace(chance=chance, work=work)]


def _is_apart(place: Floats, others: list[Floats], radius: float) -> bool:
    return all(math.dist(place, other) >= radius for other in others)
