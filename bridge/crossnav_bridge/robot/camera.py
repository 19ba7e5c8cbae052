"""The depth camera that a profile's `mount` puts on a simulated robot."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.driving.settings import MountSettings
from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.settings import Settings
from crossnav_bridge.embedded.renderer import BASE_FROM_OPTICAL, Rendering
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


def mount_from_optical(left: float = 0.0) -> Floats:
    """For an imager so many metres to the left of the depth camera."""
    transform = np.eye(4)
    transform[:3, :3], transform[1, 3] = BASE_FROM_OPTICAL, left
    return transform


class RobotCamera:
    def __init__(self, robot: SimulatedRobot, width: int = WIDTH) -> None:
        self._robot, settings = robot, robot.settings
        self.intrinsics = mount_intrinsics(settings.mount, width)
        random = np.random.default_rng([robot.seed, 1])
        self.noise = StereoNoise(self.intrinsics, settings.mount.min_range, random)
        self._base_from_mount = base_from_mount(settings)

    def capture(self, frame_id: int, *, colour: bool = False, labels: bool = False) -> Observation:
        """Noisy depth from the true pose, with the believed one. Unless asked, colour is black."""
        k, believed = self.intrinsics, self._robot.believed_pose
        image, depth, truth = self.render(k, 0.0, colour=colour, labels=labels)
        poses = self._map_from_optical(believed, 0.0), pose_matrix(believed)
        return Observation(frame_id, image, self.noise.apply(depth), k, *poses, truth)

    def render(self, k: Intrinsics, left: float, *, colour: bool, labels: bool) -> Rendering:
        """The exact view of an imager on the mount."""
        pose = self._map_from_optical(self._robot.true_pose, left)
        return self._robot.world.renderer.render(k, pose, colour=colour, labels=labels)

    def _map_from_optical(self, pose: Floats, left: float) -> Floats:
        base = map_from_base_frame(self._robot.settings, pose)
        return base @ self._base_from_mount @ mount_from_optical(left)
