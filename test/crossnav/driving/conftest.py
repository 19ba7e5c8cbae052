import numpy as np
import pytest

from crossnav.settings import load_settings
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.drive import Drive
from crossnav_bridge.robot.world import World


@pytest.fixture(scope="session")
def new_drive():
    def new_drive(site, robot, position, yaw=0.0, turn=0.0, refuses=False, **overrides):
        """A noisy simulated robot with true labels, in a scene that is turned about its origin."""
        overrides = {"perception": {"source": "truth"}, **overrides}
        settings = load_settings(robot=robot, overrides=overrides)
        start = site.turned(np.array(position, float), turn)
        world = World(site.scene(turn))
        simulated = SimulatedRobot(world, settings, start, yaw + turn, refuses_stair_mode=refuses)
        return Drive(simulated, width=280)

    return new_drive


@pytest.fixture(scope="session")
def two_floors(enclose):
    def two_floors(site, riser=0.17):
        """A hall with a flight along +x from the origin. Gives the upper floor's height."""
        steps, run = 9, 0.28
        top, end = (steps + 1) * riser, steps * run
        site.floor(-2.5, -0.1, end + 2.5, 1.2)
        for n in range(steps):
            site.box("stairs.0", (n * run, 0, 0), ((n + 1) * run, 1.1, (n + 1) * riser))
        site.box("floor.1", (end, -0.8, 0), (end + 2.5, 1.9, top))
        site.floor(-2.5, -0.8, 0, 1.9)
        for y in ((-0.8, 0), (1.1, 1.9)):
            site.box("wall.0", (0, y[0], 0), (end, y[1], top + 2))
        enclose(site, -2.5, -0.8, end + 2.5, 1.9, top + 2)
        return top

    return two_floors
