"""Where one view agrees with a saved map's surfaces, and where it does not."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import BLOCK
from crossnav.mapping.key_index import KeyIndex, voxel_keys
from crossnav.sensing.frame import Frame
from crossnav.sensing.settings import SensingSettings
from crossnav.storage.container import Layers

RANGE = 5.0  # m
SAMPLES_ACROSS = 64
NEAR = 1.6  # voxels from a surface's centre within which a reading is of that surface
MARGIN = 0.07  # radians round a surface that must all lie behind it, for it to be missing
UP = np.array([0, 0, 1])
PACK = np.array([1 << 42, 1 << 21, 1])


class Match(NamedTuple):
    """Voxels, each as one number."""

    agreed: Ints  # upright ones only, since a floor agrees with any place on it
    disputed: Ints  # surfaces that were seen through, and air in which a surface was seen
    level_agreed: Ints  # the same two for level surfaces, which alone tell a wrong height
    level_disputed: Ints

    def joined(self, other: "Match") -> "Match":
        return Match(*map(np.union1d, self, other))


NO_MATCH = Match(*[np.zeros(0, np.int64)] * 4)


class Comparison:
    def __init__(self, geometry: Layers, voxel_size: float, noise: SensingSettings) -> None:
        self._size, self._noise, self._evidence = voxel_size, noise, geometry["evidence"]
        self._blocks = KeyIndex()
        self._blocks.add(geometry["blocks"])
        row, *inside = np.nonzero(self._evidence > 0)
        voxels = geometry["blocks"][row].astype(np.int64) * BLOCK + np.column_stack(inside)
        self._upright = (self._evidence_at(voxels + UP) > 0) & (self._evidence_at(voxels - UP) > 0)
        self._keys, self._centres = voxels @ PACK, (voxels + 0.5) * voxel_size
        self._tree = KDTree(self._centres, balanced_tree=False, compact_nodes=False)
        self.upright_voxels = int(self._upright.sum())

    def match(self, frame: Frame) -> Match:
        stride = max(1, round(frame.depth.size**0.5 / SAMPLES_ACROSS))
        depth = frame.depth[::stride, ::stride]
        rows, columns = np.nonzero((depth > 0) & (depth <= RANGE))
        points = frame.points(rows * stride, columns * stride)
        slack = self._slack(depth[rows, columns])
        apart, nearest = self._tree.query(points, distance_upper_bound=slack.max(initial=0))
        known = nearest[apart <= slack]
        strays = voxel_keys(points[apart > slack], self._size)
        appeared = strays[self._evidence_at(strays) < 0]
        on_ground = np.abs((appeared[:, 2] + 0.5) * self._size - frame.pose.feet[2]) < self._size
        missing, keys, upright = self._seen_through(frame, stride), self._keys, self._upright
        return Match(
            np.unique(keys[known[upright[known]]]),
            np.union1d(appeared @ PACK, keys[missing]),
            np.unique(keys[known[~upright[known]]]),
            np.union1d(appeared[on_ground] @ PACK, keys[missing[~upright[missing]]]),
        )

    def _seen_through(self, frame: Frame, stride: int) -> Ints:
        k, pose, depth = frame.intrinsics, frame.map_from_camera, frame.depth[::stride, ::stride]
        window = 2 * max(1, round(MARGIN * k.fx / stride)) + 1
        nearest = ndimage.minimum_filter(np.where(depth > 0, depth, np.inf), window)
        x, y, z = pose[:3, :3].T @ (self._centres - pose[:3, 3]).T
        ahead = np.flatnonzero((z > 0.3) & (z < RANGE))
        x, y, z = x[ahead], y[ahead], z[ahead]
        u, v = (np.rint(at / stride) for at in (k.fx * x / z + k.cx, k.fy * y / z + k.cy))
        shows = (u >= 0) & (u < depth.shape[1]) & (v >= 0) & (v < len(depth))
        seen, z = nearest[v[shows].astype(int), u[shows].astype(int)], z[shows]
        return ahead[shows][np.isfinite(seen) & (seen > z + self._slack(z))]

    def _slack(self, depth: Floats) -> Floats:
        noise = self._noise
        return NEAR * self._size + (noise.depth_noise * depth + noise.pose_noise) * depth

    def _evidence_at(self, voxels: Ints) -> Ints:
        rows, evidence = self._blocks.find(voxels // BLOCK), np.zeros(len(voxels), np.int8)
        there = rows >= 0
        evidence[there] = self._evidence[(rows[there], *(voxels[there] % BLOCK).T)]
        return evidence
