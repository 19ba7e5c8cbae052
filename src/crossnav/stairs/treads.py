"""The treads of a confirmed flight, completed where a fixed camera could not see them."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.stairs.risers import Riser

DEEPEST = 0.3  # m of tread that are assumed below a nosing
NEAR = 2.0  # m from the robot


def whole_treads(risers: list[Riser], feet: Floats, voxel: float) -> Floats:
    """Points on the tread below each nosing near the robot, as far along it as it is known."""
    treads = [np.zeros((0, 3))]
    for riser in risers:
        if math.dist(riser.edge.mean(axis=0), feet) > NEAR:
            continue
        down = -np.sign(riser.rise) * riser.direction
        across = np.array([-down[1], down[0]])
        span, nosing = riser.edge[:, :2] @ across, np.percentile(riser.edge[:, :2] @ down, 70)
        along, aside = np.meshgrid(
            np.arange(nosing + voxel, nosing + DEEPEST + voxel / 4, voxel / 2),
            np.arange(span.min() + voxel / 2, span.max() - voxel / 4, voxel / 2),
        )
        plan = along.reshape(-1, 1) * down + aside.reshape(-1, 1) * across
        treads.append(np.column_stack([plan, np.full(len(plan), min(riser.heights))]))
    return np.vstack(treads)
