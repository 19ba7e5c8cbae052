import pytest

from crossnav.actions import Velocity
from crossnav.settings import load_settings
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.world import World


class Driven(SimulatedRobot):
    def hold(self, seconds, forward=0.0, left=0.0, turn=0.0):
        """Repeats a command at 20 Hz, and gives the true pose after each period."""
        poses = []
        for _ in range(round(seconds * 20)):
            self.command(Velocity(forward, left, turn))
            self.advance(0.05)
            poses.append(self.true_pose)
        return poses


@pytest.fixture(scope="session")
def place():
    def place(scene, profile, position, yaw=0.0, overrides=None, **options):
        settings = load_settings(robot=profile, overrides=overrides)
        world = scene if isinstance(scene, World) else World(scene)
        return Driven(world, settings, position, yaw, **options)

    return place
