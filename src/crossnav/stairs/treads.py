"""The treads of a confirmed flight, completed where a fixed camera could not see them."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.stairs.flights import DEEPEST_TREAD
from crossnav.stairs.risers import Riser

NEIGHBOURS = 4  # risers either way that may show a flight's width
PARALLEL = math.cos(math.radians(20))
BELOW, ABOVE = 0.3, 0.15  # m of tread that are assumed on each side of a nosing
SHORT_OF_PIVOT = 0.2  # m
NEAR = 2.0  # m from the robot


def whole_treads(risers: list[Riser], feet: Floats, voxel: float) -> Floats:
    """Points on the treads at each nosing near the robot. A flight keeps its width."""
    treads = [np.zeros((0, 3))]
    for n, riser in enumerate(risers):
        if math.dist(riser.edge.mean(axis=0), feet) <= NEAR:
            near = risers[max(n - NEIGHBOURS, 0) : n + NEIGHBOURS + 1]
            straight = _straight(riser, near, voxel)
            if riser.rise < 0:  # from above only the backs of treads are hidden
                treads += straight[:1]
            else:
                treads += straight + _turning(riser, risers[:n], voxel)
    return np.vstack(treads)


def _straight(riser: Riser, near: list[Riser], voxel: float) -> list[Floats]:
    """As wide as two of its parallel neighbours were seen to be."""
    others = [r for r in near if r is not riser and r.direction @ riser.direction > PARALLEL]
    if len(others) < 2 or all(r.run_from(riser) > DEEPEST_TREAD for r in others):
        return []
    onward = sum((r.direction * r.width**2 for r in (riser, *others)), np.zeros(2))
    onward /= np.linalg.norm(onward)
    sides = [r.edge[:, :2] @ _left_of(onward) for r in (riser, *others)]
    right, left = sorted(map(min, sides))[1], sorted(map(max, sides))[-2]
    return _beside_nosing(riser, onward, right, left, BELOW, voxel)


def _turning(riser: Riser, before: list[Riser], voxel: float) -> list[Floats]:
    """In a turn only the outer part shows. From there the nosing runs inwards for at least the
    width of the flight before it."""
    if len(before) < 3 or len(riser.edge) < 4:
        return []
    earlier, plan = before[-2], riser.edge[:, :2]
    if earlier.direction @ riser.direction > PARALLEL:
        return []
    onward = np.linalg.svd(plan - plan.mean(axis=0))[2][1]
    onward *= np.sign(onward @ riser.direction)
    if onward @ riser.direction < PARALLEL:  # too ragged to show its direction
        return []
    way = riser.direction + plan.mean(axis=0) - earlier.edge[:, :2].mean(axis=0)
    length = float(np.median([r.width for r in before])) - SHORT_OF_PIVOT
    sides = plan @ _left_of(onward)
    turns_left = way @ _left_of(earlier.direction) > 0
    right = sides.min() if turns_left else sides.max() - length
    return _beside_nosing(riser, onward, right, right + length, ABOVE, voxel)


def _beside_nosing(
    riser: Riser, onward: Floats, right: float, left: float, depth: float, voxel: float
) -> list[Floats]:
    """Points on the lower tread, to that depth, and on the upper one."""
    down = -np.sign(riser.rise) * onward
    nosing = np.percentile(riser.edge[:, :2] @ down, 70)
    aside = np.arange(right, left + voxel / 4, voxel / 2)[:, None, None] * _left_of(onward)
    strips = []
    for start, stop, height in ((voxel, depth, min), (-ABOVE, 0.0, max)):
        along = nosing + np.arange(start, stop + voxel / 4, voxel / 2)
        plan = (aside + along[:, None] * down).reshape(-1, 2)
        strips.append(np.column_stack([plan, np.full(len(plan), height(riser.heights))]))
    return strips


def _left_of(direction: Floats) -> Floats:
    return np.array([-direction[1], direction[0]])
