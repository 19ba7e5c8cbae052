"""Poses between Habitat's axes and the map frame."""

import numpy as np
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats
from crossnav_bridge.episodes import MAP_FROM_HABITAT, from_habitat

OPTICAL_AXES = np.diag([1.0, -1.0, -1.0])  # in those of a Habitat sensor, which looks along -z

Pose = tuple[Floats, Floats]  # in Habitat's axes: a position, and a quaternion [x, y, z, w]


def quaternion(yaw: float, tilt: float = 0.0) -> Floats:
    """Habitat's rotation for a heading in the map frame and a tilt upwards, in radians."""
    return Rotation.from_euler("YX", [yaw, tilt]).as_quat()


def map_from_base(body: Pose) -> Floats:
    return _transform(body, MAP_FROM_HABITAT.T)


def map_from_camera(sensor: Pose) -> Floats:
    return _transform(sensor, OPTICAL_AXES)


def _transform(pose: Pose, own_axes: Floats) -> Floats:
    position, rotation = pose
    matrix = np.eye(4)
    matrix[:3, :3] = MAP_FROM_HABITAT @ Rotation.from_quat(rotation).as_matrix() @ own_axes
    matrix[:3, 3] = from_habitat(position)
    return matrix
