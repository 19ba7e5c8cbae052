"""The plan of one staircase: its steps, the hole above it and the floor needed at its ends."""

from dataclasses import dataclass, replace
from math import ceil, floor, pi, tan

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.rect import Rect, subtract

STAIR_KINDS = ("straight", "L", "U", "winding")
RISERS = (0.15, 0.22)
WIDTHS = (0.75, 1.2)
HEADROOM = 2.05
SLAB = 0.24  # from a ceiling to the floor above it
FAR = 100.0


@dataclass(frozen=True)
class Step:
    """A tread or landing, between two polylines that run from its front edge to its back edge."""

    level: int  # risers above the lower floor
    outer: Floats  # (N, 2), on the outside of the turn
    inner: Floats

    @property
    def outline(self) -> Floats:
        return np.vstack([self.outer, self.inner[::-1]])

    @property
    def rect(self) -> Rect:
        return Rect.around(self.outline)


@dataclass(frozen=True)
class StairPlan:
    kind: str
    width: float
    riser: float
    run: float
    steps: tuple[Step, ...]
    hole: tuple[Rect, ...]  # in the floor above
    foot: Rect  # floor kept clear before the first riser
    top: Rect  # and after the last

    @property
    def rise(self) -> float:
        return (self.steps[-1].level + 1) * self.riser

    @property
    def footprint(self) -> list[Rect]:
        return [step.rect for step in self.steps]

    def mapped(self, matrix: Floats, shift: ArrayLike = (0.0, 0.0)) -> "StairPlan":
        """Turned or mirrored, then shifted."""
        offset = np.asarray(shift)
        return replace(
            self,
            steps=tuple(
                Step(step.level, step.outer @ matrix.T + offset, step.inner @ matrix.T + offset)
                for step in self.steps
            ),
            hole=tuple(rect.mapped(matrix, shift) for rect in self.hole),
            foot=self.foot.mapped(matrix, shift),
            top=self.top.mapped(matrix, shift),
        )


class _Walk:
    """Lays steps one after another, from the origin along +z, turning towards +x."""

    def __init__(self, width: float, run: float) -> None:
        self.width, self.run = width, run
        self.steps: list[Step] = []
        self.level = 0
        self.inner = np.array([width, 0.0])
        self.ahead = np.array([0.0, 1.0])

    @property
    def outward(self) -> Floats:
        return np.array([-self.ahead[1], self.ahead[0]])

    def flight(self, treads: int) -> None:
        for _ in range(treads):
            self.straight(self.run)

    def straight(self, length: float, *, rises: bool = True) -> None:
        inner = np.array([self.inner, self.inner + length * self.ahead])
        self._lay(inner + self.width * self.outward, inner, rises)
        self.inner = inner[1]

    def landing(self, *, rises: bool = True) -> None:
        self._turn([[(1, 0), (1, 1), (0, 1)]], rises)

    def winders(self) -> None:
        """A quarter turn on three treads of 30 degrees each."""
        third = tan(pi / 6)
        self._turn(
            [[(1, 0), (1, third)], [(1, third), (1, 1), (third, 1)], [(third, 1), (0, 1)]], True
        )

    def _turn(self, outer_edges: list[list[tuple[float, float]]], rises: bool) -> None:
        axes = self.width * np.array([self.outward, self.ahead])
        for edge in outer_edges:
            self._lay(self.inner + np.array(edge) @ axes, self.inner[None], rises)
        self.ahead = -self.outward

    def _lay(self, outer: Floats, inner: Floats, rises: bool) -> None:
        self.level += rises
        self.steps.append(Step(self.level, outer, inner))

    def apron(self, length: float) -> Rect:
        """The floor straight ahead, or behind for a negative length."""
        return Rect.around(
            [self.inner + self.width * self.outward, self.inner + length * self.ahead]
        )


def plan_stair(kind: str, rise: float, chance: Chance) -> StairPlan:
    """A staircase of that kind that climbs `rise`, starting at the origin along +z."""
    risers = chance.whole(ceil(rise / RISERS[1]), floor(rise / RISERS[0]))
    riser = rise / risers
    run = min(max(0.62 - 2 * riser + chance.jitter(0.03), 0.19), 0.31)  # Blondel's rule
    walk = _Walk(chance.between(*WIDTHS), run)
    foot = walk.apron(-chance.between(1.1, 1.3))
    _lay_steps(walk, kind, risers - 1, chance)
    top = walk.apron(chance.between(1.1, 1.3))
    hole = _hole(walk, [s.rect for s in walk.steps if s.level * riser + HEADROOM > rise - SLAB])
    return StairPlan(kind, walk.width, riser, run, tuple(walk.steps), tuple(hole), foot, top)


def _lay_steps(walk: _Walk, kind: str, treads: int, chance: Chance) -> None:
    well = chance.between(0.1, 0.3)  # between the two flights of a half turn
    if kind == "straight":
        if chance.happens(0.25):
            walk.flight(treads // 2)
            walk.straight(chance.between(0.8, 1.0))
    elif kind == "L":
        walk.flight(chance.whole(3, treads - 4))
        walk.landing()
    elif kind == "U":
        walk.flight(treads // 2 + chance.whole(-2, 1))
        walk.landing()
        walk.straight(well, rises=False)
        walk.landing(rises=False)
    elif chance.happens(0.45):
        walk.flight(chance.whole(2, treads - 5))
        walk.winders()
    else:
        walk.flight((treads - 6) // 2 + chance.whole(-1, 0))
        walk.winders()
        walk.straight(walk.run if well > 0.2 else well, rises=well > 0.2)
        walk.winders()
    walk.flight(treads - walk.level)


def _hole(walk: _Walk, uncovered: list[Rect]) -> list[Rect]:
    """The box round the steps that need headroom, less the floor before and after them."""
    before = Rect(-FAR, -FAR, walk.width, uncovered[0].z0)
    kept = [before, walk.apron(FAR)]
    if walk.ahead[0] > 0:  # the inside of a quarter turn
        kept.append(Rect(walk.width, -FAR, FAR, walk.inner[1]))
    return subtract([Rect.around(uncovered)], kept)
