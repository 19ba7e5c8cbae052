"""A depth frame as the mapping loops see it: in voxels, from the corner of a box of blocks."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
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
    rotation, camera = np.ascontiguousarray(pose[:3, :3]), pose[:3, 3] / size
    rays = [
        [(u - k.cx) / k.fx, (v - k.cy) / k.fy, 1] for u in (-1, k.width) for v in (-1, k.height)
    ]
    frustum = (np.array([*rays, [0, 0, 0]]) @ rotation.T).clip(-WIDEST, WIDEST) * (reach / size)
    first = ((camera + frustum.min(axis=0) - 0.1) // BLOCK).astype(np.int64)
    last = ((camera + frustum.max(axis=0) + 0.1) // BLOCK).astype(np.int64)
    return View(
        frame.depth,
        *map(float, (k.fx, k.fy, k.cx, k.cy)),  # type: ignore[arg-type]
        rotation=rotation,
        camera=camera - first * BLOCK,
        first=first,
        extent=last - first + 1,
        size=size,
        reach=float(reach),
        depth_noise=noise.depth_noise,
        pose_noise=noise.pose_noise,
    )


@njit(cache=True, inline="always")
def doubt_at(depth_noise: float, pose_noise: float, ahead: float) -> float:
    """Two deviations, in metres, of a point at that depth."""
    return (2 * depth_noise * ahead + pose_noise) * ahead
