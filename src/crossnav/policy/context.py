"""What the policy's behaviours share: the latest news, and the places already tried."""

import math
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import (
    Candidate,
    Kind,
    MapUpdate,
    MemoryReport,
    Mode,
    Regions,
    StairReport,
    Thing,
    TravelCosts,
)
from crossnav.policy.ramps import STANDOFF, Ramp
from crossnav.policy.storey import Storey
from crossnav.policy.survey import Survey
from crossnav.sensing.frame import Pose

if TYPE_CHECKING:
    from crossnav.settings import Settings

TravelCostService = Callable[[Floats, Regions, Mode], TravelCosts]


@dataclass(frozen=True)
class Move:
    """A behaviour's wish for one step; the fields are those of `Decision`."""

    mode: Mode
    tilt: float
    target: Floats | None = None
    yaw: float | None = None
    attend: bool = False


T = TypeVar("T")
# A behaviour yields one move a step, and reads the outcome from the context when it resumes.
Behaviour = Generator[Move, None, T]


class View(NamedTuple):
    """A look at a POI that did not find the goal."""

    poi: Floats
    place: Floats
    close: bool


class Tried:
    """Candidates that were dealt with, each standing for its surroundings."""

    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._places: dict[tuple[Kind, bool], list[list[float]]] = defaultdict(list)

    def add(self, candidate: Candidate) -> None:
        self._places[_sort(candidate)].append(candidate.position.tolist())

    def __contains__(self, candidate: Candidate) -> bool:
        here = candidate.position.tolist()
        return any(
            math.dist(here, place) < self._radius for place in self._places[_sort(candidate)]
        )

    def clear(self) -> None:
        self._places.clear()


def is_entrance(candidate: Candidate) -> bool:
    """Whether a flight has been seen behind the frontier."""
    stairs = candidate.kind in (Kind.ASCENT_FRONTIER, Kind.DESCEND_FRONTIER)
    return stairs and bool(candidate.direction[2] != 0)


def _sort(candidate: Candidate) -> tuple[Kind, bool]:
    return candidate.kind, is_entrance(candidate)


class Context:
    pose: Pose
    update: MapUpdate
    stairs: StairReport
    evidence: MemoryReport
    travel_costs: TravelCostService

    def __init__(self, settings: "Settings") -> None:
        self.settings = settings.policy
        self.body = settings.body
        self.drives = settings.robot.continuous
        self.use_stairs = settings.policy.use_stairs and (settings.robot.stairs or not self.drives)
        self.stairs_refused = False  # by the base
        self.travel_tilt = math.radians(settings.policy.travel_tilt_degrees)
        self.visited = Tried(settings.policy.same_target)  # frontiers; kept across goals
        self.settled = Tried(settings.policy.same_target)  # those not worth a second try
        self.rejected = Tried(1.5 * settings.policy.same_target)  # POIs of this goal
        self.postponed = Tried(1.5 * settings.policy.same_target)  # left for later
        self.views: list[View] = []  # of this goal's POIs
        self.least_wall = math.inf  # m of unfaced wall that are worth a look, for this goal
        self.survey = Survey(settings)
        self.spent: list[Floats] = []  # lookouts; kept across goals
        self.looks_at_stairs: list[Floats] = []  # where the robot stood
        self.ramps_seen: list[Floats] = []  # their feet
        self.looks = 0  # glances so far
        self.flight: Candidate | None = None  # the entrance of the flight being taken
        self.last_way = -1.0  # of the last floor change: down comes first until there is one

    def reach(
        self,
        points: Sequence[Floats] | Floats,
        radius: float,
        half_height: float,
        mode: Mode,
        start: Floats | None = None,
    ) -> TravelCosts:
        """The reachable place nearest to each point, and its cost from the robot or `start`."""
        count = len(points)
        if not count:
            return TravelCosts(np.zeros(0), np.zeros((0, 3)))
        regions = Regions(
            np.array(points, float), np.full(count, radius), np.full(count, half_height)
        )
        costs = self.travel_costs(self.pose.feet if start is None else start, regions, mode)
        self.stairs_refused = costs.stairs_refused
        return costs

    def things_on(self, storey: Storey) -> list[Thing]:
        things = self.evidence.things
        return [thing for thing in things if self.survey.storey_of(thing.position) is storey]

    def knows_way(self, storey: Storey, way: int) -> bool:
        """Whether no stairs up (1) or down (-1) from the floor need be looked for."""
        ends = (e.position for e in self.stairs.entrances if e.direction[2] * way > 0)
        is_known = any(abs(end[2] - storey.height) < 0.5 for end in ends)
        return is_known or not self.use_stairs or self.survey.knows_floor(storey.height, way)

    def stairs_without_foot(self, storey: Storey) -> list[Floats]:
        """What has been seen of stairs that rise from the floor, while no way up is known. The
        lowest part comes first."""
        if self.knows_way(storey, 1):
            return []
        stairs = (thing.position for thing in self.things_on(storey) if thing.name == "stairs")
        rising = (point for point in stairs if point[2] > storey.height + 0.1)
        return sorted(rising, key=lambda point: point[2])

    def open_ramps(self, storey: Storey) -> list[Ramp]:
        """Those that have not been looked at from in front, while no way up is known."""
        return [
            ramp
            for ramp in ([] if self.knows_way(storey, 1) else storey.ramps)
            if all(math.dist(ramp.foot, foot) > STANDOFF / 2 for foot in self.ramps_seen)
            and not ramp.is_furniture(self.things_on(storey))
        ]

    def successor(self, candidate: Candidate, among: Sequence[Candidate]) -> Candidate | None:
        """The same candidate as the latest frame has it, if it is still there."""
        alike = [other for other in among if _sort(other) == _sort(candidate)]
        apart = [math.dist(other.position, candidate.position) for other in alike]
        near = apart and min(apart) <= self.settings.same_target
        return alike[apart.index(min(apart))] if near else None
