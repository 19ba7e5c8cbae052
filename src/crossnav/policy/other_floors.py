"""The ways to floors that the robot has not been on: stairs, and what may turn out to be stairs."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.context import Context, is_entrance
from crossnav.policy.exploration import open_frontiers
from crossnav.policy.knowledge import Knowledge
from crossnav.policy.lookouts import frontiers_of, openings_at
from crossnav.policy.prospect import Prospect, is_apart, lookout_at, way_to
from crossnav.policy.storey import Storey

# Metres for a flight and a search, and more if that fails. The first is twice the usual length,
# since leaving a goal behind wastes far more, in proportion, than a room too many.
NEW_FLOOR, AND_BACK = 40.0, 20.0
FARTHER_FLOORS = 0.25  # the chance that is left if the next floor lacks the goal
WAY_DOWN, IN_PLAN = 0.4, 0.7  # the chances of a flight at an edge, and at a ramp or a well
NO_NEW_FLOOR = (0.01, 3.0)  # the chance and the work of a lone step, or of a way to a known floor
COVERED = 3.0  # m round an edge, within which it stands for the others
BESIDE_STAIRS, WAY_UP = 2.5, 0.3  # m, and the chance that a frontier so near leads to their foot
RAILING = 1.15  # m; what is lower may belong to the way down


class OtherFloors:
    def __init__(self, context: Context, knowledge: Knowledge) -> None:
        self._context, self._knowledge = context, knowledge

    def chance_on(self, storey: Storey | None, way: int = 0) -> float:
        """That the goal is on the floor, or on the next one up (1) or down (-1)."""
        if storey is None:
            return self._knowledge.chance_on_floor([[]], 0, way)
        floors = self._context.survey.floors_with(storey)
        things = [[thing.name for thing in self._context.things_on(floor)] for floor in floors]
        return self._knowledge.chance_on_floor(things, floors.index(storey), way)

    def leads(self) -> Iterator[Prospect]:
        """To stairs whose end has not been seen."""
        for storey in self._context.survey.storeys:
            yield from list(self._ramps(storey)) or islice(self._beside_stairs(storey), 1)
            yield from self._well(storey)

    def stairs(self) -> Iterator[Prospect]:
        """And edges that may be stairs."""
        context = self._context
        frontiers = [f for f in open_frontiers(context) if f.kind is not Kind.TRAVERSABLE_FRONTIER]
        entrances = [f.position for f in frontiers if is_entrance(f) and f.direction[2] < 0]
        for place, frontier in openings_at(context, sorted(frontiers, key=lambda f: -f.strength)):
            if is_entrance(frontier):
                yield Prospect(frontier, place, *self._beyond(frontier, frontier.strength >= 2))
            elif is_apart(place, entrances, COVERED):
                entrances.append(place)
                chance, work = self._beyond(frontier, True)
                yield Prospect(frontier, place, WAY_DOWN * chance, WAY_DOWN * work)

    def _ramps(self, storey: Storey) -> Iterator[Prospect]:
        context = self._context
        fronts = [ramp.front for ramp in context.open_ramps(storey)]
        reach = context.reach(fronts, 0.6, 0.12, Mode.STAIR_EXPLORE)
        for n in np.flatnonzero(reach.reachable):
            if is_apart(place := reach.places[n], context.spent, 0.01):
                yield Prospect(lookout_at(place), place, *self._next_floor(storey, 1, IN_PLAN))

    def _beside_stairs(self, storey: Storey) -> Iterator[Prospect]:
        lowest = storey.height + RAILING * self._context.knows_way(storey, -1)
        for stairs in self._context.stairs_without_foot(storey):
            if stairs[2] > lowest:
                chance = WAY_UP * self.chance_on(storey, 1)
                yield from way_to(self._context, stairs, BESIDE_STAIRS, chance, WAY_UP * NEW_FLOOR)

    def _well(self, storey: Storey) -> Iterator[Prospect]:
        """The widest frontier at a stairwell, which may be the head of its flight."""
        context = self._context
        if context.knows_way(storey, -1):
            return
        heads = [
            frontier
            for frontier in sorted(frontiers_of(context, storey), key=lambda f: -f.strength)
            if frontier.strength >= 1 and storey.is_at_well(frontier.position)
        ]
        for place, frontier in openings_at(context, heads)[:1]:
            yield Prospect(frontier, place, *self._next_floor(storey, -1, IN_PLAN))

    def _beyond(self, frontier: Candidate, is_flight: bool) -> tuple[float, float]:
        survey, way = self._context.survey, 1 if frontier.kind is Kind.ASCENT_FRONTIER else -1
        height = frontier.position[2]
        if not is_flight or survey.knows_floor(height, way) or survey.is_between_floors(height):
            return NO_NEW_FLOOR
        return self._next_floor(survey.storey_of(frontier.position), way)

    def _next_floor(self, storey: Storey | None, way: int, share: float = 1) -> tuple[float, float]:
        """A share of the chance that the goal lies that way, and of the walk that it takes to
        know."""
        chance = self.chance_on(storey, way)
        chance += FARTHER_FLOORS * (1 - chance)
        return share * chance, share * (NEW_FLOOR + (1 - chance) * AND_BACK)
