"""Where a robot can stand in a room, on a grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np
from scipy import ndimage

from crossnav.arrays import Bools
from crossnav_bridge.houses.rect import Rect, subtract

CELL = 0.05


@dataclass(frozen=True)
class FreeSpace:
    """The grid points at which a square body of half-side `radius` touches nothing."""

    bounds: Rect
    radius: float
    free: Bools

    @staticmethod
    def inside(interior: Sequence[Rect], radius: float) -> "FreeSpace":
        bounds = Rect.around(interior).grown(CELL)
        shape = (ceil(bounds.width / CELL), ceil(bounds.depth / CELL))
        everywhere = FreeSpace(bounds, radius, np.ones(shape, bool))
        return everywhere.without(subtract([bounds], interior))

    def without(self, obstacles: Sequence[Rect]) -> "FreeSpace":
        free = self.free.copy()
        for obstacle in obstacles:
            free[self._cells(obstacle.grown(self.radius))] = False
        return replace(self, free=free)

    def joins(self, places: Sequence[Rect]) -> bool:
        """Whether the largest connected region reaches into every place."""
        labels, _ = ndimage.label(self.free)
        largest = np.bincount(labels[self.free], minlength=1).argmax()
        main = self.free & (labels == largest)
        return all(main[self._cells(place)].any() for place in places)

    def _cells(self, rect: Rect) -> tuple[slice, slice]:
        def span(low: float, high: float, origin: float) -> slice:
            return slice(
                max(ceil((low - origin) / CELL), 0), max(floor((high - origin) / CELL) + 1, 0)
            )

        return span(rect.x0, rect.x1, self.bounds.x0), span(rect.z0, rect.z1, self.bounds.z0)
