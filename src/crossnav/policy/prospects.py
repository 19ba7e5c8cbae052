"""Every place worth trying, on all floors, with the chance that it leads to the goal."""

import math
from collections.abc import Iterator

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import Candidate, Kind, Mode
from crossnav.perception.naming import goal_name
from crossnav.perception.vocabulary import FLOORINGS
from crossnav.policy.approach import open_pois
from crossnav.policy.context import Context
from crossnav.policy.exploration import open_frontiers
from crossnav.policy.hiding_places import hiding_places, second_looks
from crossnav.policy.knowledge import Knowledge
from crossnav.policy.other_floors import OtherFloors
from crossnav.policy.prospect import Prospect, is_apart, lookout_at, way_to
from crossnav.policy.storey import Storey

ONE_VIEW, NOOK = 8.0, 1.0  # square metres; a nook is smaller than it seems
LEAST_WALL = 0.7  # m, if a wall were worth a metre of floor
LOOK = 0.5  # m of walking that take as long as the turns at a lookout
WALK, BETWEEN = 0.3, 3.0  # m to search a square metre, and from one lookout to the next
PRIORS = (0.15, 0.8)  # bounds on the chance that a floor has the goal
STAY = 2.0  # a factor on the odds of a floor's unseen part, by which its chances come true
BESIDE_POI, WAY_TO_POI = 3.5, 0.4  # m, and the chance that a frontier so near leads to it
DOUBTFUL = 1.5  # the odds of a remembered object are the square of its belief's, over this
LOOK_ALIKES, IN_VAIN = 2.5, 0.6  # m round a vain close view, and what it leaves of the odds there
RIVAL, RIVALLED = 0.6, 0.3  # the same for a thing of another name
OVERLOOKED = 0.05  # the chance of a second look, which is offered when nothing is likelier
INSPECTION = 2.0  # m of walking that take as long as the looks at a look-alike


class Prospects:
    """For one goal."""

    def __init__(self, context: Context, goal: str) -> None:
        self._context, self._name = context, goal_name(goal)
        self._knowledge = Knowledge(goal if context.settings.knowledge else "")
        self._floors = OtherFloors(context, self._knowledge)
        width = self._knowledge.wall_width() if context.body.tilt_degrees else 0
        context.least_wall = LEAST_WALL / math.sqrt(width) if width else math.inf
        self._elsewhere: dict[Storey, list[Prospect]] = {}

    def gather(self) -> list[Prospect]:
        context = self._context
        pois = [self._at_poi(poi, spot.place) for poi, spot in open_pois(context)]
        here = context.survey.here
        lookouts = self._lookouts(here) if here else []
        self._elsewhere = {
            storey: self._rest_of(storey) for storey in context.survey.storeys if storey is not here
        }
        lookouts += [prospect for rest in self._elsewhere.values() for prospect in rest]
        found = [*pois, *self._leads(), *self._floors.leads(), *lookouts, *self._floors.stairs()]
        if context.body.tilt_degrees and all(prospect.chance < OVERLOOKED for prospect in found):
            found += self._second_looks()
        return found

    def _second_looks(self) -> Iterator[Prospect]:
        context = self._context
        for storey in context.survey.storeys:
            places = list(second_looks(context, storey, self._knowledge))
            reach = context.reach(places, 0.6, 0.12, Mode.STAIR_EXPLORE)
            for place in reach.places[reach.reachable]:
                if is_apart(place, context.spent, 0.5):
                    yield Prospect(lookout_at(place, 0), place, OVERLOOKED, INSPECTION)

    def _at_poi(self, poi: Candidate, place: Floats) -> Prospect:
        """Look-alikes come in groups, as in a laundry, and a close view of one shows the others."""
        odds = poi.strength / max(1 - poi.strength, 0.01)
        if poi.kind is Kind.LIVE_POI:
            odds *= odds / DOUBTFUL
        for view in self._context.views:
            if view.close and math.dist(view.poi, poi.position) < LOOK_ALIKES:
                odds *= IN_VAIN
        things = self._context.evidence.things
        rivals = [t.position for t in things if t.name not in (self._name, *FLOORINGS)]
        if not is_apart(poi.position, rivals, RIVAL):
            odds *= RIVALLED
        return Prospect(poi, place, odds / (1 + odds), INSPECTION / (1 + odds))

    def _leads(self) -> Iterator[Prospect]:
        """To POIs that have no known ground near them."""
        context = self._context
        for poi in context.evidence.pois:
            if poi in context.postponed and poi not in context.rejected:
                yield from way_to(context, poi.position, BESIDE_POI, WAY_TO_POI * poi.strength)

    def _rest_of(self, storey: Storey) -> list[Prospect]:
        """Another floor stays as it is, until its lookout has been tried."""
        known = self._elsewhere.get(storey, [])
        return [p for p in known if self._is_untried(p)] or _as_one(self._lookouts(storey))

    def _is_untried(self, prospect: Prospect) -> bool:
        context = self._context
        if prospect.is_lookout:
            return is_apart(prospect.place, context.spent, 0.01)
        return context.successor(prospect.candidate, open_frontiers(context)) is not None

    def _lookouts(self, storey: Storey) -> list[Prospect]:
        if not (places := hiding_places(self._context, storey, self._knowledge)):
            return []
        areas, odds = np.array([(place.area, place.odds) for place in places]).T
        hinted = areas * odds * areas / (areas + NOOK)
        prior = np.clip(self._floors.chance_on(storey), *PRIORS)
        on_floor = STAY * prior / (1 - prior) * hinted.sum() / (areas.sum() + storey.area + 1)
        chances = 1 - (1 + on_floor) ** (-hinted / hinted.sum())
        works = LOOK + WALK * np.maximum(areas - ONE_VIEW, 0)
        return [
            Prospect(frontier or lookout_at(place, area), place, chance, work)
            for (place, area, _, frontier), chance, work in zip(places, chances, works, strict=True)
        ]


def _as_one(lookouts: list[Prospect]) -> list[Prospect]:
    """What is left of another floor, as one errand."""
    if not lookouts:
        return []
    best = max(lookouts, key=lambda lookout: lookout.chance)
    worthwhile = [p for p in lookouts if p.chance >= best.chance / 3]
    chance = 1 - math.prod(1 - p.chance for p in worthwhile)
    work = sum(p.work for p in worthwhile) + BETWEEN * (len(worthwhile) - 1)
    return [best._replace(chance=chance, work=work)]
