"""The treads of a confirmed flight, completed where a fixed camera could not see them."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.stairs.flights import DEEPEST_TREAD
from crossnav.stairs.risers import Riser

NEIGHBOURS = 4  # risers either way that may show a flight's width
PARALLEL = math.cos(math.radians(25))
DEEPEST = 0.3  # m of tread that are assumed below a nosing
NEAR = 2.0  # m from the robot


def whole_treads(risers: list[Riser], feet: Floats, voxel: float) -> Floats:
    """Points on the tread below each nosing near the robot. A straight flight keeps its width, so
    each is as wide as two of its parallel neighbours were seen to be."""
    treads = [np.zeros((0, 3))]
    for n, riser in enumerate(risers):
        if math.dist(riser.edge.mean(axis=0), feet) > NEAR:
            continue
        near = risers[max(n - NEIGHBOURS, 0) : n + NEIGHBOURS + 1]
        straight = [r for r in near if r.direction @ riser.direction > PARALLEL]
        if len(straight) < 3 or all(
            r.run_from(riser) > DEEPEST_TREAD for r in straight if r is not riser
        ):
            continue
        down = sum((r.direction * r.width**2 for r in straight), np.zeros(2))
        down *= -np.sign(riser.rise) / np.linalg.norm(down)
        across = np.array([-down[1], down[0]])
        spans = np.sort([(min(s), -max(s)) for r in straight for s in [r.edge[:, :2] @ across]], 0)
        nosing = np.percentile(riser.edge[:, :2] @ down, 70)
        along, aside = np.meshgrid(
            np.arange(nosing + voxel, nosing + DEEPEST + voxel / 4, voxel / 2),
            np.arange(spans[1, 0], -spans[1, 1] + voxel / 4, voxel / 2),
        )
        plan = along.reshape(-1, 1) * down + aside.reshape(-1, 1) * across
        treads.append(np.column_stack([plan, np.full(len(plan), min(riser.heights))]))
    return np.vstack(treads)
