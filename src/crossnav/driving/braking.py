"""Where a robot would go if it were told to stop right after a command."""

import math

import numpy as np

from crossnav.actions import Velocity
from crossnav.arrays import Floats
from crossnav.driving.settings import RobotSettings

DELAY = 0.15  # s from a pose to the effect of the command that it prompts
STAGES = 3


def way_to_stop(pose: Floats, velocity: Velocity, robot: RobotSettings) -> Floats:
    """Rows of x, y and yaw: the pose itself, then stages up to where the robot comes to rest."""
    forward, left, turn = velocity
    braking = max(
        math.hypot(forward, left) / robot.max_acceleration, abs(turn) / robot.max_turn_acceleration
    )
    seconds = (DELAY + braking / 2) / STAGES  # at full speed, to go as far
    poses = [pose.tolist()]
    for _ in range(STAGES):
        x, y, yaw = poses[-1]
        cos, sin = math.cos(yaw + turn * seconds / 2), math.sin(yaw + turn * seconds / 2)
        east, north = cos * forward - sin * left, sin * forward + cos * left
        poses.append([x + east * seconds, y + north * seconds, yaw + turn * seconds])
    return np.array(poses)
