"""Flights in a floor's plan. From the side or from behind, one shows as a ramp of obstacles, long
before its risers can be seen."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from crossnav.arrays import Floats
from crossnav.geometry import plan_distance
from crossnav.mapping.floor_plan import AIR, TALL, UNSEEN
from crossnav.messages import FloorPlan, Thing
from crossnav.perception.vocabulary import FLOORINGS

ALONG = np.arange(-2, 7)  # squares from a ramp's first: two before it, five of slope, two above
FIRST, STEEPEST, LEAST_RISE = 4, 3, 4  # decimetres: at most, from square to square, and in all
NARROWEST, SAME_RAMP = 3, 0.5  # squares, and m
STANDOFF, ON_RAMP = 1.0, 0.7  # m


class Ramp(NamedTuple):
    foot: Floats
    direction: Floats  # upwards, in plan

    @property
    def front(self) -> Floats:
        """Where its first risers would show."""
        return self.foot - STANDOFF * self.direction

    def is_furniture(self, things: list[Thing]) -> bool:
        """As a chair at a desk is."""
        middle = self.foot + ON_RAMP / 2 * self.direction
        near = {t.name for t in things if plan_distance(t.position, middle) < ON_RAMP}
        return "stairs" not in near and bool(near.difference(FLOORINGS))


def find_ramps(plan: FloorPlan, axes: Floats) -> list[Ramp]:
    """Those along the building's axes."""
    margin, ramps = ALONG[-1], []
    tops = np.pad(plan.tops, margin, constant_values=UNSEEN).astype(int)
    squares = np.argwhere((plan.tops > AIR) & (plan.tops <= FIRST))
    for direction in np.vstack([axes.T, -axes.T]):
        i, j = (margin + squares[:, None] + np.round(ALONG[:, None] * direction).astype(int)).T
        before, _, slope, above = np.split(tops[i, j], [1, 2, 7])
        steps = np.diff(np.minimum(slope, TALL + 1), axis=0)
        rises = (steps >= 0).all(0) & (steps <= STEEPEST).all(0) & (steps.sum(0) >= LEAST_RISE)
        goes_on = (above >= TALL - 1).all(0) & (np.maximum(slope[-1], above[0]) < UNSEEN)
        begins = (before[0] <= AIR) | (before[0] == UNSEEN)
        feet = (squares[rises & goes_on & begins] + 0.5) * plan.square
        while len(feet):
            near = cdist(feet, feet) < SAME_RAMP
            middle = int(near.sum(axis=1).argmax())
            if near[middle].sum() < NARROWEST:
                break
            foot = plan.corner + np.append(feet[near[middle]].mean(axis=0), 0)
            ramps.append(Ramp(foot, np.append(direction, 0)))
            feet = feet[cdist(feet, feet[middle, None])[:, 0] > 2 * SAME_RAMP]
    return ramps
