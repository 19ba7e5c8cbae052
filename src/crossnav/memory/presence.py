"""Whether the thing at a POI is still there."""

from functools import cache

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.mapping.key_index import voxel_keys
from crossnav.memory.feature_map import FeatureMap
from crossnav.perception.interfaces import Query

RADIUS = 0.4  # m round a POI; a near camera sees that much of a tall thing's place
GONE_SHARE = 0.6


class Presence:
    """Watches the voxels that show the goal at one place.

    Noise clears single voxels of a real thing, so most must be lost, and a lost one counts again
    once a new view has put the goal back into it.
    """

    def __init__(self, features: FeatureMap, query: Query, position: Floats) -> None:
        self._features, self._query = features, query
        size = features.voxel_size
        voxels, similarity = features.similarity_at(voxel_keys(position, size) + _ball(size), query)
        self._least = similarity.max(initial=0) / 2
        self._voxels = voxels[similarity >= self._least]
        self._lost = np.zeros(len(self._voxels), np.bool_)

    @property
    def gone(self) -> bool:
        return int(np.count_nonzero(self._lost)) > GONE_SHARE * len(self._lost)

    def note_losses(self) -> None:
        self._lost |= ~self._features.holds(self._voxels)

    def look_again(self) -> None:
        """Takes back the lost voxels that show the goal again."""
        _, similarity = self._features.similarity_at(self._voxels, self._query)
        shown = np.zeros_like(self._lost)
        shown[self._features.holds(self._voxels)] = similarity >= self._least
        self._lost &= ~shown


@cache
def _ball(voxel_size: float) -> Ints:
    reach = round(RADIUS / voxel_size)
    offsets = np.indices((2 * reach + 1,) * 3).reshape(3, -1).T - reach
    return offsets[np.linalg.norm(offsets, axis=1) <= reach]
