"""One flight while the robot is on it: confirms riser after riser, and finds its leading edge."""

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.messages import Candidate, Kind
from crossnav.stairs.flights import (
    DEEPEST_LANDING,
    DEEPEST_TREAD,
    UNEVENNESS,
    Flight,
    StairCheck,
    follows,
)
from crossnav.stairs.risers import Riser

BEYOND_EDGE = 0.4  # m past the last riser, so that the body is wholly on the landing
MOST_TARGETS = 16


class Traversal:
    def __init__(self, flight: Flight, check: StairCheck, storey: float = np.inf) -> None:
        """After a rise of `storey`, a landing is a floor, however little of it has been seen."""
        self._check, self._storey = check, storey
        self.risers = [flight.risers[0]]
        self._lead: Riser | None = None  # across a landing, and not yet seen to start a flight
        self.cells: Ints = np.unique(flight.risers[0].cells)

    @property
    def rise(self) -> float:
        return abs(self.risers[-1].heights[1] - self.risers[0].heights[0])

    @property
    def _deepest(self) -> float:
        return DEEPEST_LANDING if self.rise < self._storey else DEEPEST_TREAD

    @property
    def in_sight(self) -> list[Riser]:
        """The confirmed risers, and the one that may begin the next flight."""
        return [*self.risers, self._lead] if self._lead else self.risers

    def extend(self, steps: list[Riser]) -> None:
        """Takes in better views of its risers, and the risers that continue it."""
        way = np.sign(self.risers[0].rise)
        onward = [step for step in steps if step.rise * way > 0]
        for step in sorted(onward, key=lambda step: (step.heights[0] * way, -step.width)):
            same = [n for n, known in enumerate(self.risers) if _is_same(step, known)]
            if same and step.width >= self.risers[same[0]].width - 0.15:
                self.risers[same[0]] = step
            elif not same and self._continues(step, onward):
                self.risers.append(step)
            elif not same:
                continue
            self.cells = np.union1d(self.cells, step.cells)
        leads = [step for step in onward if follows(step, self.risers[-1], self._deepest)]
        # A glimpse comes and goes with noise.
        kept = self._lead
        kept = kept if kept and follows(kept, self.risers[-1], self._deepest) else None
        self._lead = max(leads, key=lambda step: step.width, default=kept)

    def frontier(self) -> tuple[Candidate, ...]:
        """The leading edge, then the treads before it: the greatest vertical progress first. The
        place before a riser that is not yet confirmed has no strength."""
        last = self.risers[-1]
        places = [_beyond(last, BEYOND_EDGE), *(_beyond(r, 0.1) for r in reversed(self.risers))]
        direction = np.append(last.direction, np.sign(last.rise))
        count = float(len(self.risers))
        targets = [Candidate(Kind.STAIR_FRONTIER, place, direction, count) for place in places]
        if self._lead is not None:  # it can be told from a box only from in front
            before = Flight((self._lead,)).entrance()
            targets.insert(
                0, Candidate(Kind.STAIR_FRONTIER, before.position, before.direction, 0.0)
            )
        return tuple(targets[:MOST_TARGETS])

    def _continues(self, step: Riser, steps: list[Riser]) -> bool:
        last = self.risers[-1]
        # Beyond a landing, one riser could be any low box: a whole flight must start there.
        return follows(step, last, DEEPEST_TREAD) or (
            follows(step, last, self._deepest)
            and self._check.is_flight(self._check.chain(step, steps))
        )


def _is_same(step: Riser, known: Riser) -> bool:
    return abs(step.heights[1] - known.heights[1]) <= UNEVENNESS and step.run_from(known) < 0.4


def _beyond(riser: Riser, distance: float) -> Floats:
    return np.append(riser.edge[:, :2].mean(axis=0) + distance * riser.direction, riser.heights[1])
