"""The error of the pose that a robot reports."""

import math

import numpy as np

from crossnav.arrays import Floats

# Metres along x, y and z, and radians of roll, pitch and yaw.
BOUNDS = np.array([0.01, 0.01, 0.005, *[math.radians(0.2)] * 3])
PERIODS = (6.0, 30.0)  # seconds
WAVES = 2


class PoseError:
    """On each axis a mean of slow waves, so it is smooth and never passes its bound."""

    def __init__(self, random: np.random.Generator) -> None:
        self._rates = math.tau / random.uniform(*PERIODS, (WAVES, 6))
        self._phases = random.uniform(0, math.tau, (WAVES, 6))
        self._amplitudes = BOUNDS / WAVES

    def at(self, now: float) -> Floats:
        return np.sin(self._rates * now + self._phases).sum(axis=0) * self._amplitudes


def pose_matrix(pose: Floats) -> Floats:
    """The transform of `[x, y, z, roll, pitch, yaw]`. As in ROS, a positive pitch is nose down."""
    x, y, z, roll, pitch, yaw = pose.tolist()
    cr, sr, cp, sp = math.cos(roll), math.sin(roll), math.cos(pitch), math.sin(pitch)
    cy, sy = math.cos(yaw), math.sin(yaw)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
            [-sp, cp * sr, cp * cr, z],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )
