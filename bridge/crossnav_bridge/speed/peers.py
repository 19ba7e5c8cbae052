"""The other mappers. Each gives a frame's step ready to run: converting its input is not timed."""

import importlib
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.mapping.key_index import voxel_keys
from crossnav.sensing.frame import Frame

INSTALLS = {
    "pyoctomap": "`pip install pyoctomap`",
    "dufomap": "`pip install dufomap`, on Python 3.12 or older",
    "open3d": "`pip install 'open3d-cpu>=0.20'`",
}
Step = Callable[[], Any]


class MissingPeer(CrossNavError):
    """Its rows are left out."""


def load_peer(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise MissingPeer(f"{error}. Install the peer with {INSTALLS[name]}.") from None


def _cloud(frame: Frame) -> Floats:
    return frame.points(*np.nonzero(frame.depth))


class OctoMap:
    def __init__(self, voxel_size: float) -> None:
        self._size, self._tree = voxel_size, load_peer("pyoctomap").OcTree(voxel_size)

    def step(self, frame: Frame) -> Step:
        """Lazily, as advised for batches. The inner nodes are never brought up to date."""
        cloud, origin = _cloud(frame), frame.map_from_camera[:3, 3].copy()
        return partial(self._tree.insertPointCloud, cloud, origin, lazy_eval=True, discretize=True)

    def occupied_and_free(self) -> tuple[Ints, Ints]:
        """Lazy insertion merges no leaves. `extractPointCloud` would be half a voxel off."""
        tree = self._tree
        leaves = np.array(
            [(*n.getCoordinate(), tree.isNodeOccupied(n)) for n in tree.begin_leafs()]
        )
        voxels, occupied = voxel_keys(leaves[:, :3], self._size), leaves[:, 3] > 0
        return voxels[occupied], voxels[~occupied]


class DufoMap:
    def __init__(self, voxel_size: float) -> None:
        """With the margins of its paper and its example."""
        self._map = load_peer("dufomap").dufomap(voxel_size, 0.2, 2, num_threads=1)

    def step(self, frame: Frame) -> Step:
        cloud = _cloud(frame).astype(np.float32)
        return partial(self._map.run, cloud, frame.map_from_camera, cloud_transform=False)


class Open3D:
    """Blocks of 8 voxels and a band of 4, which suit such large voxels better than its defaults."""

    def __init__(self, voxel_size: float) -> None:
        self._open3d = open3d = load_peer("open3d")
        open3d.utility.set_max_threads(1)
        layers = (("tsdf", "weight"), (open3d.core.float32,) * 2, (1, 1))
        self._grid = open3d.t.geometry.VoxelBlockGrid(*layers, voxel_size, 8, 10000)

    def step(self, frame: Frame) -> Step:
        k, tensor = frame.intrinsics, self._open3d.core.Tensor
        view = (
            self._open3d.t.geometry.Image(tensor(np.rint(1000 * frame.depth).astype(np.uint16))),
            tensor(np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]])),
            tensor(np.linalg.inv(frame.map_from_camera)),
        )
        limits = {"depth_max": float(frame.depth.max()), "trunc_voxel_multiplier": 4.0}

        def integrate() -> None:
            blocks = self._grid.compute_unique_block_coordinates(*view, **limits)
            self._grid.integrate(blocks, *view, **limits)

        return integrate
