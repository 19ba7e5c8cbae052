"""History POIs: the regions where stored features match a new goal."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from crossnav.arrays import Floats
from crossnav.memory.settings import MemorySettings
from crossnav.messages import Candidate, Kind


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

    # Distant views sample a surface sparsely, so regions may skip one voxel.
    pairs = KDTree(centres).query_pairs(2.3 * voxel, output_type="ndarray")
    touching = coo_matrix((np.ones(len(pairs)), pairs.T), (len(centres), len(centres)))
    _, region = connected_components(touching, directed=False)
    pois = []
    for name in np.unique(region[similarity >= peak]):
        members = np.flatnonzero(region == name)
        if len(members) >= settings.history_voxels:
            weights = similarity[members] ** 2
            middle = np.average(centres[members], axis=0, weights=weights)
            best = members[np.argmin(np.linalg.norm(centres[members] - middle, axis=1))]
            # The mean of its best voxels, in which the missing ones of a small region count as 0.
            strength = float(np.sort(similarity[members])[-10:].sum() / 10)
            sight_line = centres[best] - seen_from[best]
            pois.append(Candidate(Kind.HISTORY_POI, centres[best], sight_line, strength))
    return tuple(sorted(pois, key=lambda poi: -poi.strength)[: settings.history_pois])
