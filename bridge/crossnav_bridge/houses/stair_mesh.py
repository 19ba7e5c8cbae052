"""Builds a staircase, its railings and the guard round its stairwell."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import BLACK, CARPETS, WHITE, WOODS, shade
from crossnav_bridge.houses.plan import Floor
from crossnav_bridge.houses.rect import Rect, spot, subtract
from crossnav_bridge.houses.shape import Shape, Triple
from crossnav_bridge.houses.stair_plan import StairPlan

TREAD = 0.04  # thickness
RAIL_HEIGHT = 0.92
BALUSTER_GAP = 0.125


@dataclass(frozen=True)
class Stair:
    """What was built between two floors. Positions are on the floor, 0.5 m from the steps."""

    kind: str
    width: float
    riser: float
    run: float
    open_risers: bool
    open_side: bool  # a side of it has neither a wall nor a railing
    open_well: bool  # an edge of its stairwell has neither
    foot: Triple
    top: Triple


@dataclass(frozen=True)
class _Edge:
    """A stretch of railing: its ends on the ground plane and the heights that it follows."""

    start: Floats
    end: Floats
    base: float
    climb: float = 0.0

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.end - self.start))

    def at(self, share: float, lift: float) -> Triple:
        x, z = self.start + share * (self.end - self.start)
        return x, self.base + share * self.climb + lift, z


def build_stair(
    plan: StairPlan, lower: Floor, upper: Floor, chance: Chance
) -> tuple[Stair, Shape, Shape]:
    """Its record, its steps and its railings."""
    open_risers = chance.happens(0.35)
    tread = chance.pick(WOODS if open_risers else WOODS + CARPETS[:2])
    trim = shade(tread, 0.8) if chance.happens(0.35) else np.array(WHITE)
    over_a_well = lower.down is not None and any(r.hits(lower.down.hole) for r in plan.footprint)
    solid = not open_risers and not over_a_well and chance.happens(0.5)
    steps = _steps(plan, lower.height, (tread, trim), open_risers=open_risers, solid=solid)

    sides = [list(_side(plan, lower.height, inner=inner)) for inner in (False, True)]
    if not solid:
        for edge in sides[0] + sides[1]:  # the stringers
            steps.beam(edge.at(0, -0.16), edge.at(1, -0.16), 0.035, 0.22, trim)
    exposed = [[e for e in side if not _along_wall(e, lower)] for side in sides]
    exposed = [side for side in exposed if side]
    open_side = bool(exposed) and chance.happens(0.3)
    if open_side:
        exposed.pop(chance.whole(0, len(exposed) - 1))
    guards = sorted(_well_edges(plan, upper), key=lambda edge: round(edge.length, 6))
    open_well = bool(guards) and guards[-1].length > 0.6 and chance.happens(0.25)
    if open_well:
        guards.pop()

    railing = Shape()
    colours = chance.pick(WOODS), chance.pick((WHITE, WHITE, BLACK, tread))
    for run in [*exposed, *([guard] for guard in guards)]:
        _rail(railing, run, *colours)
    first, last = plan.steps[0], plan.steps[-1]
    foot = _beyond(first.outer[0], first.inner[0], plan.foot, lower.height)
    top = _beyond(last.outer[-1], last.inner[-1], plan.top, upper.height)
    sizes = plan.width, plan.riser, plan.run
    return Stair(plan.kind, *sizes, open_risers, open_side, open_well, foot, top), steps, railing


def _steps(
    plan: StairPlan,
    base: float,
    colours: tuple[ArrayLike, ArrayLike],
    *,
    open_risers: bool,
    solid: bool,
) -> Shape:
    shape = Shape()
    tread, trim = colours
    fronts = {plan.steps[-1].level + 1: (plan.steps[-1].outer[-1], plan.steps[-1].inner[-1])}
    for step in plan.steps:
        height = base + step.level * plan.riser
        shape.prism(step.outline, height - TREAD, height, tread)
        if solid:
            shape.prism(step.outline, base, height - TREAD, trim)
        fronts.setdefault(step.level, (step.outer[0], step.inner[0]))
    for level, ends in fronts.items():
        front = _Edge(*ends, base + level * plan.riser)
        nosing = -TREAD / 2 + 0.001
        shape.beam(front.at(0, nosing), front.at(1, nosing), 0.04, TREAD, tread)
        if not open_risers:
            middle = -(plan.riser + TREAD) / 2
            shape.beam(front.at(0, middle), front.at(1, middle), 0.012, plan.riser - TREAD, trim)
    return shape


def _side(plan: StairPlan, base: float, *, inner: bool) -> Iterator[_Edge]:
    """The edges of the steps along one side, climbing on treads and level on landings."""
    for step, following in zip(plan.steps, [*plan.steps[1:], None], strict=True):
        line = step.inner if inner else step.outer
        lengths = np.linalg.norm(np.diff(line, axis=0), axis=1)
        rises = following is None or following.level > step.level
        for (start, end), last in zip(pairwise(line), range(len(lengths))[::-1], strict=True):
            climbs = rises and not last and (lengths.sum() < 0.75 or plan.kind == "winding")
            yield _Edge(start, end, base + step.level * plan.riser, plan.riser * climbs)


def _along_wall(edge: _Edge, floor: Floor) -> bool:
    return spot((edge.start + edge.end) / 2, 0.03).hits(floor.hall.walls)


def _well_edges(plan: StairPlan, upper: Floor) -> Iterator[_Edge]:
    """The edges of the stairwell over which one could step from the upper floor."""
    passed = [*plan.hole, plan.top, *(wall.grown(0.02) for wall in upper.hall.walls)]
    if upper.up:  # the first steps of a stair above this one lead over the well
        passed += [s.rect for s in upper.up.steps if s.level * upper.up.riser < RAIL_HEIGHT + 0.3]
    for hole in plan.hole:
        for rim in subtract([hole.grown(0.04)], [hole]):
            for strip in subtract([rim], passed):
                if strip.long_side > 0.09 and strip.short_side > 0.03:
                    line = strip.padded(0, -strip.short_side / 2)
                    yield _Edge(np.array(line[:2]), np.array(line[2:]), upper.height)


def _rail(shape: Shape, edges: list[_Edge], handrail: ArrayLike, baluster: ArrayLike) -> None:
    def post(edge: _Edge, share: float, side: float, above: float) -> None:
        x, top, z = edge.at(share, RAIL_HEIGHT + above)
        shape.block(spot((x, z), side / 2), edge.base - TREAD, top, baluster)

    for edge in edges:
        shape.beam(edge.at(0, RAIL_HEIGHT), edge.at(1, RAIL_HEIGHT), 0.05, 0.05, handrail)
        count = ceil(edge.length / BALUSTER_GAP - 1e-6)
        for index in range(count):
            post(edge, (index + 0.5) / count, 0.024, 0.0)
    post(edges[0], 0, 0.06, 0.08)
    post(edges[-1], 1, 0.06, 0.08)
    for before, after in pairwise(edges):
        if not np.allclose(before.at(1, 0), after.at(0, 0)):
            post(before, 1, 0.056, 0.06)
            post(after, 0, 0.06, 0.08)


def _beyond(left: Floats, right: Floats, apron: Rect, height: float) -> Triple:
    middle = (left + right) / 2
    away = apron.centre - middle
    x, z = (middle + 0.5 * away / np.linalg.norm(away)).tolist()
    return x, height, z
