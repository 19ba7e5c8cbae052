"""A depth frame as the mapping loops see it: in voxels, from the corner of a box of blocks."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.grid import BLOCK
from crossnav.sensing.frame import Frame
from crossnav.sensing.settings import SensingSettings

WIDEST = 2.0  # ranges; a very wide view is mapped this far to the side and no farther


class View(NamedTuple):
    depth: Floats  # metres
    fx: float
    fy: float
    cx: float
    cy: float
    rotation: Floats  # (3, 3) from the camera's axes to the map's
    camera: Floats  # (3,) in voxels from the box's corner
    first: Ints  # (3,) the box's lowest block
    extent: Ints  # (3,) in blocks
    size: float  # m of a voxel
    reach: float  # m of depth
    depth_noise: float
    pose_noise: float


def view_of(frame: Frame, size: float, reach: float, noise: SensingSettings) -> View:
    k, pose = frame.intrinsics, frame.map_from_camera
    lens = float(k.fx), float(k.fy), float(k.cx), float(k.cy)
    rotation, camera = np.ascontiguousarray(pose[:3, :3]), pose[:3, 3] / size
    box = _box_of_blocks(rotation, camera, lens, k.width, k.height, reach / size)
    depth = np.ascontiguousarray(frame.depth, np.float32)
    return View(
        depth, *lens, rotation, *box, size, float(reach), noise.depth_noise, noise.pose_noise
    )


@njit(cache=True)
def _box_of_blocks(
    rotation: Floats, camera: Floats, lens: tuple, width: int, height: int, reach: float
) -> tuple[Floats, Ints, Ints]:
    """Round the frustum. Gives a view's `camera`, `first` and `extent`."""
    fx, fy, cx, cy = lens
    inside, first, extent = np.empty(3), np.empty(3, np.int64), np.empty(3, np.int64)
    for axis in range(3):
        low = high = 0.0
        right, down, ahead = rotation[axis]
        for corner in range(4):
            u, v = width if corner & 1 else -1, height if corner & 2 else -1
            along = (u - cx) / fx * right + (v - cy) / fy * down + ahead
            low, high = min(low, along), max(high, along)
        first[axis] = (camera[axis] + max(low, -WIDEST) * reach - 0.1) // BLOCK
        extent[axis] = (camera[axis] + min(high, WIDEST) * reach + 0.1) // BLOCK - first[axis] + 1
        inside[axis] = camera[axis] - first[axis] * BLOCK
    return inside, first, extent


@lean_loop  # type: ignore[call-overload]
def depth_of(view: View, x: float, y: float, z: float) -> float:
    """In metres, of a point of the box."""
    r, camera, size = view.rotation, view.camera, view.size
    ahead = r[0, 2] * size * (x - camera[0]) + r[1, 2] * size * (y - camera[1])
    return ahead + r[2, 2] * size * (z - camera[2])


@njit(cache=True, inline="always")
def doubt_at(depth_noise: float, pose_noise: float, ahead: float) -> float:
    """Two deviations, in metres, of a point at that depth."""
    return (2 * depth_noise * ahead + pose_noise) * ahead
