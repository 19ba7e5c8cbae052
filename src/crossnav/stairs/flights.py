"""The geometric stair check: wide, even risers, one tread apart, that lead one way."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crossnav.arrays import Floats
from crossnav.body import Body
from crossnav.messages import Candidate, Kind
from crossnav.stairs.risers import Riser, find_risers
from crossnav.stairs.settings import StairSettings
from crossnav.walk_graph import WalkGraph

DEEPEST_TREAD = 0.5  # m
DEEPEST_LANDING, LARGEST_LANDING = 1.7, 4.0  # m, square metres; anything more is a floor
UNEVENNESS = 0.06  # m by which a riser may differ from the one before it
STANDOFF = 0.45  # m from the first riser to the entrance
BROAD_FLOOR, HIGHEST_LONE_STEP = 1.5, 0.22  # square metres, m


@dataclass(frozen=True)
class Flight:
    risers: tuple[Riser, ...]

    @property
    def edges(self) -> Floats:
        return np.vstack([riser.edge for riser in self.risers])

    def entrance(self) -> Candidate:
        """The spot in front of the first riser. Its direction's z is +1 for up, -1 for down."""
        first, second = self.risers[0], self.risers[min(1, len(self.risers) - 1)]
        # The first riser may wrap round the side of its tread; the second shows where the front is.
        guide = second if second.run_from(first) <= DEEPEST_TREAD else first
        middle = guide.edge[:, :2].mean(axis=0)
        front = first.edge[np.argmin(np.linalg.norm(first.edge[:, :2] - middle, axis=1)), :2]
        ahead = first.direction + guide.direction
        ahead /= np.linalg.norm(ahead)
        return Candidate(
            Kind.ASCENT_FRONTIER if first.rise > 0 else Kind.DESCEND_FRONTIER,
            np.append(front - STANDOFF * ahead, first.heights[0]),
            np.append(ahead, math.copysign(1.0, first.rise)),
            float(len(self.risers)),
        )


class StairCheck:
    def __init__(self, settings: StairSettings, body: Body, voxel: float) -> None:
        self._settings, self._voxel = settings, voxel
        self._steepest = math.tan(math.radians(body.max_slope_degrees))
        self._rises = (settings.min_riser, min(settings.max_riser, body.max_climb))

    def steps(self, graph: WalkGraph, centre: Floats, radius: float) -> list[Riser]:
        """The risers near a point, taken up and down, that are wide enough for that way."""
        up, down = self._settings.min_width_up, self._settings.min_width_down
        risers = find_risers(graph, centre, radius, self._rises, min(up, down), self._voxel)
        return [r for r in risers if r.width >= up] + [
            r.reversed() for r in risers if r.width >= down
        ]

    def flights(self, steps: list[Riser], floor: float) -> list[Flight]:
        """The flights that begin at that height."""
        firsts = [step for step in steps if abs(step.heights[0] - floor) < 0.12]
        chains = [self.chain(first, steps) for first in firsts]
        flights: list[Flight] = []
        # A worn or uneven first riser comes in pieces, which all lead to the same flight.
        for chain in sorted(chains, key=lambda chain: (-len(chain), -chain[0].width)):
            known = {riser.patches[1] for flight in flights for riser in flight.risers}
            is_new = known.isdisjoint(riser.patches[1] for riser in chain)
            if is_new and (self.is_flight(chain) or self._is_lone(chain)):
                flights.append(Flight(chain))
        return flights

    def chain(self, first: Riser, steps: list[Riser]) -> tuple[Riser, ...]:
        chain = [first]
        while onward := [
            step
            for step in steps
            if step.patches[0] == chain[-1].patches[1] and follows(step, chain[-1], DEEPEST_LANDING)
        ]:
            chain.append(min(onward, key=lambda step: step.run_from(chain[-1])))
        return tuple(chain)

    def is_flight(self, chain: tuple[Riser, ...]) -> bool:
        runs = [(b.run_from(a), abs(b.rise)) for a, b in pairwise(chain)]
        treads = np.array([pair for pair in runs if pair[0] <= DEEPEST_TREAD]).reshape(-1, 2)
        run, rise = treads.sum(axis=0)
        return bool(
            len(treads) > 0
            and rise <= self._steepest * run
            and abs(chain[-1].heights[1] - chain[0].heights[0]) >= self._settings.min_rise
        )

    def _is_lone(self, chain: tuple[Riser, ...]) -> bool:
        step = chain[0]
        return (
            self._settings.lone_steps
            and len(chain) == 1
            and min(step.areas) >= BROAD_FLOOR
            and abs(step.rise) <= HIGHEST_LONE_STEP
        )


def follows(step: Riser, before: Riser, deepest: float) -> bool:
    """Whether the step continues from that one, over a tread no deeper than given."""
    if abs(step.heights[0] - before.heights[1]) > UNEVENNESS:
        return False
    if abs(step.rise - before.rise) > UNEVENNESS:
        return False
    if step.areas[0] > LARGEST_LANDING:
        return False
    run = step.run_from(before)
    return run <= deepest and (run > DEEPEST_TREAD or float(step.direction @ before.direction) > 0)
