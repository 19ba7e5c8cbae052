"""The depth camera that a profile's `mount` puts on a simulated robot."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.driving.settings import MountSettings
from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.settings import Settings
from crossnav_bridge.embedded.renderer import BASE_FROM_OPTICAL
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.localisation import pose_matrix
from crossnav_bridge.robot.stereo import StereoNoise

WIDTH = 424  # pixels
FRAME_LATENCY = 0.08  # seconds from a capture until its frame arrives


def mount_intrinsics(mount: MountSettings, width: int = WIDTH) -> Intrinsics:
    """Square pixels over the mount's field of view."""
    focal = width / 2 / math.tan(math.radians(mount.horizontal_degrees) / 2)
    height = round(2 * focal * math.tan(math.radians(mount.vertical_degrees) / 2))
    return Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def base_from_mount(settings: Settings) -> Floats:
    """The camera's place in the robot's base frame, with its axes forward, left and up."""
    up = settings.body.camera_height - settings.robot.base_height
    pitch = -math.radians(settings.mount.pitch_degrees)
    return pose_matrix(np.array([settings.mount.forward, 0.0, up, 0.0, pitch, 0.0]))


def map_from_base_frame(settings: Settings, pose: Floats) -> Floats:
    """The base frame stays straight over the feet, and the body pitches about it."""
    transform = pose_matrix(pose)
    transform[2, 3] += settings.robot.base_height
    return transform


class RobotCamera:
    def __init__(self, robot: SimulatedRobot, width: int = WIDTH) -> None:
        self._robot, settings = robot, robot.settings
        self._k = mount_intrinsics(settings.mount, width)
        random = np.random.default_rng([robot.seed, 1])
        self._noise = StereoNoise(self._k, settings.mount.min_range, random)
        self._base_from_optical = base_from_mount(settings)
        self._base_from_optical[:3, :3] = self._base_from_optical[:3, :3] @ BASE_FROM_OPTICAL

    def capture(self, frame_id: int, *, colour: bool = False, labels: bool = False) -> Observation:
        """Noisy depth from the true pose, with the believed one. Unless asked, colour is black."""
        robot, believed = self._robot, self._robot.believed_pose
        image, depth, truth = robot.world.renderer.render(
            self._k, self._map_from_optical(robot.true_pose), colour=colour, labels=labels
        )
        poses = self._map_from_optical(believed), pose_matrix(believed)
        return Observation(frame_id, image, self._noise.apply(depth), self._k, *poses, truth)

    def _map_from_optical(self, pose: Floats) -> Floats:
        return map_from_base_frame(self._robot.settings, pose) @ self._base_from_optical
