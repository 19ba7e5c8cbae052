"""Which views the models have seen, so that they can skip one that adds nothing."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.memory.settings import MemorySettings
from crossnav.memory.sight import Camera, Noise, frozen, seen_as, sees_through

CELLS_ACROSS = 48  # of the coarse depth image that a view keeps
NEW_SHARE = 0.004  # of an image, that something new must fill
IN_VIEW = 0.5  # the cosine of the angle off its axis within which a view may have seen a place
MOST_PLACES = 32


class SeenViews:
    """A view counts as seen until it is old, or something has come into it or gone from it."""

    def __init__(self, settings: MemorySettings, noise: Noise) -> None:
        self._settings, self._noise = settings, noise
        self._frames = 0
        self._views = np.zeros((0, 7))  # position, optical axis and the frame's number
        self._images: dict[int, Camera] = {}  # by that number

    def __len__(self) -> int:
        return len(self._views)

    def admit(self, camera: Camera, wanted: bool) -> bool:
        """Whether the models should run on this frame; if so, its view counts as seen."""
        s = self._settings
        if not s.view_spacing:
            return True
        self._frames += 1
        self._drop(self._views[:, 6] <= self._frames - s.view_lifetime)
        position, axis = camera.pose[:3, 3], camera.pose[:3, 2]
        apart = np.linalg.norm(self._views[:, :3] - position, axis=1) / s.view_spacing
        cosine = math.cos(math.radians(s.view_angle_degrees))
        turned = (1 - self._views[:, 3:6] @ axis) / (1 - cosine)
        alike = (apart < 1) & (turned < 1)
        if alike.any():
            nearest = self._views[np.where(alike, apart + turned, np.inf).argmin(), 6]
            if _new_share(camera, self._images[int(nearest)], self._noise) >= NEW_SHARE:
                self._drop(alike)
            elif not wanted:
                return False
        self._views = np.vstack([self._views, [*position, *axis, self._frames]])
        self._images[self._frames] = _coarse(camera)
        return True

    def forget(self, places: Floats) -> None:
        """Drops the views that may have seen those places, where something has gone."""
        if len(places):
            rays = places[:: -(-len(places) // MOST_PLACES), None] - self._views[:, :3]
            ranges = np.linalg.norm(rays, axis=2)
            ahead = (rays * self._views[:, 3:6]).sum(axis=2) > IN_VIEW * ranges
            self._drop((ahead & (ranges < self._settings.sighting_range)).any(axis=0))

    def _drop(self, which: np.ndarray) -> None:
        for number in self._views[which, 6]:
            del self._images[int(number)]
        self._views = self._views[~which]


def _coarse(camera: Camera) -> Camera:
    """The view with the nearest depth of each cell, so that it hides nothing thin."""
    depth, fx, fy, cx, cy, pose = camera
    side = _cell_side(depth)
    centre = ((cx + 0.5) / side - 0.5, (cy + 0.5) / side - 0.5)
    return Camera(frozen(_nearest_depths(depth, side)), fx / side, fy / side, *centre, pose)


@njit(cache=True)
def _cell_side(depth: Floats) -> int:
    return max(1, round(depth.size**0.5 / CELLS_ACROSS))


@njit(cache=True)
def _nearest_depths(depth: Floats, side: int) -> Floats:
    # Less one, the bits of valid depths order as the depths do, and those of 0 come last.
    bits, one = depth.view(np.uint32), np.uint32(1)
    cells = np.empty((len(depth) // side, depth.shape[1] // side), np.uint32)
    least = np.empty(depth.shape[1], np.uint32)
    for row in range(len(cells)):
        least[:] = 0xFFFFFFFF
        for line in bits[row * side : (row + 1) * side]:
            for u in range(len(least)):
                least[u] = min(least[u], np.uint32(line[u] - one))
        for column in range(cells.shape[1]):
            nearest = least[column * side]
            for u in range(column * side + 1, (column + 1) * side):
                nearest = min(nearest, least[u])
            cells[row, column] = nearest + one
    return cells.view(np.float32)


@njit(cache=True, error_model="numpy")
def _new_share(now: Camera, then: Camera, noise: Noise) -> float:
    """The share of the image that shows surfaces where the earlier view saw none."""
    depth, fx, fy, cx, cy, m = now
    side, new = _cell_side(depth), 0
    for v in range(side // 2, len(depth), side):
        for u in range(side // 2, depth.shape[1], side):
            z = depth[v, u]
            if z > 0:
                x, y = (u - cx) / fx * z, (v - cy) / fy * z
                right, down, ahead = seen_as(
                    then.pose,
                    m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3],
                    m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3],
                    m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3],
                )
                new += sees_through(then, noise, right, down, ahead, 0.0)
    return new * side * side / depth.size
