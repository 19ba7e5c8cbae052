import math

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.actions import Action
from crossnav.messages import Mode, Regions
from crossnav.settings import load_settings


class Robot:
    """A Navigator with true labels in a simulated scene."""

    def __init__(self, site, method="default", turn=0.0, size=320, **overrides):
        overrides = {"mapping": {"max_range": 3.5}, "perception": {"source": "truth"}, **overrides}
        self.settings = load_settings(method, overrides=overrides)
        self.navigator = Navigator(self.settings)
        self.simulator = site.simulator(turn, width=size, height=size)
        self.frames = self.falls = self.collisions = 0
        self.trail, self.decisions = [], []

    def place(self, position, yaw_degrees, tilt_degrees=0):
        self.simulator.reset(np.array(position, float), math.radians(yaw_degrees))
        for _ in range(round(-tilt_degrees / 30)):
            self.simulator.act(Action.LOOK_DOWN)

    def see(self):
        self.frames += 1
        return self.navigator.step(self.simulator.observe(self.frames, colour=False, labels=True))

    def look(self, position, yaw_degrees, tilt_degrees=-30):
        self.place(position, yaw_degrees, tilt_degrees)
        self.see()

    def look_round(self, position):
        for yaw in range(0, 360, 60):
            for tilt in (-60, -30):
                self.look(position, yaw, tilt)

    def find(self, goal, budget=500):
        """Searches until the navigator ends the goal; gives its last decision and the metres."""
        self.navigator.set_goal(goal)
        walked = 0.0
        for _ in range(budget):
            before = self.simulator.state[:3]
            command, decision = self.see(), self.navigator.decision
            self.decisions.append(decision)
            self.trail.append(before)
            if decision.outcome is not None:
                return decision, walked
            motion = self.simulator.act(command.action)
            self.falls += motion.fell
            self.collisions += motion.collided
            walked += math.dist(before, self.simulator.state[:3])
        pytest.fail(f"No outcome for {goal!r} in {budget} steps; ended at {self.simulator.state}")

    def can_reach(self, point, mode=Mode.STAIR_EXPLORE):
        region = Regions(np.array([point], float), np.array([0.3]), np.array([0.08]))
        costs = self.navigator.planner.travel_costs(self.simulator.state[:3], region, mode)
        return bool(costs.reachable[0])


@pytest.fixture(scope="session")
def new_robot():
    return Robot


@pytest.fixture(scope="session")
def enclose():
    def enclose(site, x0, y0, x1, y1, top=2.5):
        """Four walls just outside that rectangle."""
        site.box("wall.0", (x0 - 0.1, y0, -0.1), (x0, y1, top))
        site.box("wall.0", (x1, y0, -0.1), (x1 + 0.1, y1, top))
        site.box("wall.0", (x0, y0 - 0.1, -0.1), (x1, y0, top))
        site.box("wall.0", (x0, y1, -0.1), (x1, y1 + 0.1, top))

    return enclose
