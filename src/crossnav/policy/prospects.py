"""Every place worth trying, on all floors, with the chance that it leads to the goal."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import Candidate, Kind, Mode, Thing
from crossnav.policy.approach import open_pois
from crossnav.policy.context import Context, is_entrance
from crossnav.policy.exploration import BY_KNOWN_STAIRS, open_frontiers
from crossnav.policy.knowledge import Knowledge
from crossnav.policy.lookouts import find_lookouts
from crossnav.policy.storey import Clue, Storey

USUAL_FLOOR, ROOM, NOOK = 70.0, 8.0, 1.5  # square metres; a nook is smaller than it seems
WALK, BETWEEN = 0.15, 3.0  # m to search a square metre, and from one lookout to the next
PRIORS = (0.3, 0.72)  # bounds on the chance that a floor has the goal
OPENING = 0.0003  # the chance for each cell of a frontier that no lookout covers
# Metres for a flight and a search, and more if that fails. The first is twice the real length,
# since leaving a goal behind wastes far more, in proportion, than a room too many.
NEW_FLOOR, AND_BACK = 30.0, 20.0
FARTHER_FLOORS = 0.25  # the chance that is left if the next floor lacks the goal
WAY_DOWN = 0.4  # the chance that an edge is the head of a flight
NO_NEW_FLOOR = (0.01, 3.0)  # the chance and the work of a lone step, or of a way to a known floor
COVERED = 3.0  # m round a prospect, within which it stands for others of its kind
TELLING = 1.3  # the odds from which a thing is a clue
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
        return [*pois, *lookouts, *self._frontiers(lookouts)]

    def _rest_of(self, storey: Storey) -> list[Prospect]:
        """Another floor stays as it is, until its lookout has been tried."""
        known = self._elsewhere.get(storey, [])
        untried = [p for p in known if _is_apart(p.place, self._context.spent, 0.01)]
        return untried or _as_one(self._lookouts(storey))

    def _things_on(self, storey: Storey | None) -> list[Thing]:
        survey, things = self._context.survey, self._context.evidence.things
        return [thing for thing in things if survey.storey_of(thing.position) is storey]

    def _chance_on(self, storey: Storey | None, way: int = 0) -> float:
        return self._knowledge.chance_on_floor((t.name for t in self._things_on(storey)), way)

    def _lookouts(self, storey: Storey) -> list[Prospect]:
        context, things = self._context, self._things_on(storey)
        clues = [Clue(thing.position, self._knowledge.odds_near(thing.name)) for thing in things]
        clues = [clue for clue in clues if not 1 / TELLING < clue.odds < TELLING]
        lookouts = find_lookouts(context, storey, clues)
        gains, hints = np.reshape([lookout[1:] for lookout in lookouts], (-1, 2)).T
        # A wide opening leads to more than it shows, the more so on a floor that is new.
        usual = max(USUAL_FLOOR, *(other.area for other in context.survey.storeys))
        newness = max(1 - storey.area / usual, 0)
        beyond = gains * np.minimum(gains / ROOM, 1) ** 2 * (0.3 + 2 * newness)
        if gains.max(initial=0) > ROOM / 3:  # floors are about equally large
            beyond *= max(1, 0.6 * (usual - storey.area - gains.sum()) / beyond.sum())
        areas = gains * hints * gains / (gains + NOOK) + beyond
        prior = np.clip(self._chance_on(storey), *PRIORS)
        odds = prior / (1 - prior) * areas.sum() / (areas.sum() + storey.area + 1)
        chances = 1 - (1 + odds) ** (-areas / areas.sum())
        return [
            Prospect(Candidate(Kind.TRAVERSABLE_FRONTIER, place, NO_DIRECTION, gain), place, *rest)
            for (place, gain, _), *rest in zip(lookouts, chances, WALK * beyond, strict=True)
        ]

    def _frontiers(self, lookouts: list[Prospect]) -> Iterator[Prospect]:
        """Stairs, edges that may be stairs, and openings that no lookout covers."""
        context = self._context
        frontiers = [f for f in open_frontiers(context) if f.strength >= 1]
        points = [frontier.position for frontier in frontiers]
        reach = context.reach(points, BY_KNOWN_STAIRS.beside, 0.07, Mode.STAIR_EXPLORE)
        taken = [lookout.place for lookout in lookouts]
        entrances = [f.position for f in frontiers if is_entrance(f) and f.direction[2] < 0]
        for n in sorted(np.flatnonzero(reach.reachable), key=lambda n: -frontiers[n].strength):
            frontier, place = frontiers[n], reach.places[n]
            is_wide = frontier.strength >= context.settings.frontier_cells
            if is_entrance(frontier):
                yield Prospect(frontier, place, *self._beyond(frontier, frontier.strength >= 2))
            elif frontier.kind is Kind.DESCEND_FRONTIER:
                if _is_apart(place, entrances, COVERED):
                    entrances.append(place)
                    chance, work = self._beyond(frontier, True)
                    yield Prospect(frontier, place, WAY_DOWN * chance, WAY_DOWN * work)
            elif is_wide and _is_apart(place, taken, COVERED):
                taken.append(place)
                yield Prospect(frontier, place, OPENING * frontier.strength)

    def _beyond(self, frontier: Candidate, is_flight: bool) -> tuple[float, float]:
        """The chance that the goal lies beyond stairs there, and the walk that it takes to know."""
        survey, way = self._context.survey, 1 if frontier.kind is Kind.ASCENT_FRONTIER else -1
        rises = [(storey.height - frontier.position[2]) * way for storey in survey.storeys]
        if not is_flight or any(1.8 < rise < 4.5 for rise in rises):
            return NO_NEW_FLOOR
        chance = self._chance_on(survey.storey_of(frontier.position), way)
        chance += FARTHER_FLOORS * (1 - chance)
        return chance, NEW_FLOOR + (1 - chance) * AND_BACK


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
