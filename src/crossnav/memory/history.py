"""History POIs: the regions where stored features match a new goal."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from crossnav.arrays import Floats, Ints
from crossnav.memory.settings import MemorySettings
from crossnav.messages import Candidate, Kind

BEST_VOXELS = 10


def history_pois(
    centres: Floats, similarity: Floats, seen_from: Floats, voxel: float, settings: MemorySettings
) -> tuple[Candidate, ...]:
    if not len(centres) or not settings.history_pois:
        return ()
    peak, grow = np.percentile(
        similarity, [settings.history_peak_percentile, settings.history_grow_percentile]
    )
    peak = max(peak, settings.history_similarity)
    kept = similarity >= max(grow, settings.history_similarity / 2)
    centres, similarity, seen_from = centres[kept], similarity[kept], seen_from[kept]

    pois = []
    # Distant views sample a surface sparsely, so regions may skip one voxel.
    for members in regions(centres, 2.3 * voxel):
        values = similarity[members]
        if len(members) >= settings.history_voxels and values.max() >= peak:
            best = members[middle_voxel(centres[members], values)]
            sight_line, strength = centres[best] - seen_from[best], region_strength(values)
            pois.append(Candidate(Kind.HISTORY_POI, centres[best], sight_line, strength))
    return tuple(sorted(pois, key=lambda poi: -poi.strength)[: settings.history_pois])


def regions(centres: Floats, reach: float) -> list[Ints]:
    """The indices in each group of points that steps of that length connect."""
    if not len(centres):
        return []
    pairs = KDTree(centres).query_pairs(reach, output_type="ndarray")
    touching = coo_matrix((np.ones(len(pairs)), pairs.T), (len(centres), len(centres)))
    _, region = connected_components(touching, directed=False)
    return np.split(np.argsort(region, kind="stable"), np.cumsum(np.bincount(region))[:-1])


def middle_voxel(centres: Floats, similarity: Floats) -> int:
    middle = np.average(centres, axis=0, weights=similarity.astype(float) ** 2 + 1e-100)
    return int(np.argmin(np.linalg.norm(centres - middle, axis=1)))


def region_strength(similarity: Floats) -> float:
    """The mean of its best voxels, in which the missing ones of a small region count as 0."""
    return float(np.sort(similarity)[-BEST_VOXELS:].sum() / BEST_VOXELS)
