"""The distinct places that match a text best."""

import numpy as np
from scipy.spatial import KDTree

from crossnav.arrays import Floats
from crossnav.memory.history import middle_voxel, region_strength, regions

MOST_VOXELS = 20_000  # that are grouped at a time
GROW = 0.7  # of the best similarity that is left, down to which regions reach
APART = 0.42  # m; a weaker match this near to a region is its rim
MOST_ROUNDS = 30
RAISED = 0.25  # m above the lowest voxel of a region


def best_places(centres: Floats, similarity: Floats, count: int) -> list[tuple[Floats, float]]:
    """Positions and scores, best first. A place is a connected region, so a bed is one place."""
    left = np.argsort(-similarity, kind="stable")[: 2 * MOST_VOXELS]
    places: list[tuple[Floats, float]] = []
    for _ in range(MOST_ROUNDS):
        if not len(left) or (len(places) >= count and places[-1][1] >= similarity[left[0]]):
            break
        strong = left[similarity[left] >= GROW * similarity[left[0]]][:MOST_VOXELS]
        for members in regions(centres[strong], APART):
            points, values = centres[strong[members]], similarity[strong[members]]
            places.append((_position(points, values), region_strength(values)))
        places = sorted(places, key=lambda place: -place[1])[:count]
        apart, _ = KDTree(centres[strong]).query(centres[left], distance_upper_bound=APART)
        left = left[np.isinf(apart)]
    return places


def _position(points: Floats, similarity: Floats) -> Floats:
    """The floor that shows round and under a thing shares its features, so that is left out."""
    if (raised := points[:, 2] > points[:, 2].min() + RAISED).any():
        points, similarity = points[raised], similarity[raised]
    return points[middle_voxel(points, similarity)]
