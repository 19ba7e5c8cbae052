"""Which surfaces the models have seen, and from how near, so that they can skip a stale view."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.key_index import KeyIndex, grown, voxel_keys
from crossnav.memory.settings import MemorySettings
from crossnav.memory.sight import Camera

CUBE = 0.25  # m
GLANCE, STUDY = 40, 100  # samples across an image, to judge it and to record it
NEAR_ENOUGH, NEARER = 2.5, 0.5  # a surface seen from beyond the first is new at that share of it
GROUND, ON_GROUND = 0.3, 0.08  # the weight of a surface within so many metres of the feet's level
ACROSS, SLANT = 8, 2.0  # pixels over which a slope is measured, and the steepest that is plain
AROUND = np.indices((3, 3, 3)).reshape(3, -1).T - 1


class Coverage:
    """A surface counts as seen until that is long ago, or something next to it has gone."""

    def __init__(self, settings: MemorySettings) -> None:
        self._settings = settings
        self._cubes = KeyIndex()
        self._seen = np.zeros((0, 2), np.float32)  # the range, and the frame until which it counts
        self._frames = 0

    def admit(self, camera: Camera, ground: float, wanted: bool) -> bool:
        """Whether the models should run on this frame; if so, what it shows counts as seen."""
        s = self._settings
        if not s.new_surface:
            return True
        self._frames += 1
        if not wanted and self._new_area(camera, ground) < s.new_surface:
            return False
        both = (_samples(camera, across, s.sighting_range) for across in (GLANCE, STUDY))
        keys, ranges, _ = map(np.concatenate, zip(*both, strict=True))
        rows = self._cubes.add(keys)
        self._seen = seen = grown(self._seen, len(self._cubes))
        seen[rows[seen[rows, 1] <= self._frames], 0] = np.inf
        seen[rows, 0] = np.minimum(seen[rows, 0], ranges)
        seen[rows, 1] = self._frames + s.view_lifetime
        return True

    def forget(self, places: Floats) -> None:
        cubes = np.unique(voxel_keys(places, CUBE), axis=0)
        rows = self._cubes.find((cubes[:, None] + AROUND).reshape(-1, 3))
        self._seen[rows[rows >= 0], 1] = 0

    def _new_area(self, camera: Camera, ground: float) -> float:
        keys, ranges, heights = _samples(camera, GLANCE, self._settings.sighting_range)
        rows = self._cubes.find(keys)
        new, known = rows < 0, rows >= 0
        before, until = self._seen[rows[known]].T
        nearer = (before > NEAR_ENOUGH) & (ranges[known] < NEARER * before)
        new[known] = nearer | (until <= self._frames)
        first = np.unique(keys[new] @ [1, 1 << 20, 1 << 40], return_index=True)[1]
        weights = np.where(np.abs(heights[new][first] - ground) < ON_GROUND, GROUND, 1.0)
        return float(weights.sum()) * CUBE**2


@njit(cache=True)
def _samples(camera: Camera, across: int, max_range: float) -> tuple[Ints, Floats, Floats]:
    """The cube, the range and the height of an even sample of pixels. A wall that is seen edge on
    shows as little as a distant one, and counts as such."""
    depth, fx, fy, cx, cy, pose = camera
    stride = max(1, round(depth.size**0.5 / across))
    last = depth.shape[1] - 1
    most = (len(depth) // stride + 1) * (depth.shape[1] // stride + 1)
    points, ranges, count = np.empty((most, 3)), np.empty(most, np.float32), 0
    for v in range(stride // 2, len(depth), stride):
        for u in range(stride // 2, depth.shape[1], stride):
            if 0 < depth[v, u] <= max_range:
                for axis in range(3):
                    ray = pose[axis, 0] * (u - cx) / fx + pose[axis, 1] * (v - cy) / fy
                    points[count, axis] = pose[axis, 3] + depth[v, u] * (ray + pose[axis, 2])
                left, right = depth[v, max(u - ACROSS, 0)], depth[v, min(u + ACROSS, last)]
                step = min(abs(left - depth[v, u]), abs(right - depth[v, u]))  # not an edge's
                slope = step * fx / (ACROSS * depth[v, u])
                ranges[count] = depth[v, u] * max(1.0, slope / SLANT)
                count += 1
    return np.floor(points[:count] / CUBE).astype(np.int64), ranges[:count], points[:count, 2]
