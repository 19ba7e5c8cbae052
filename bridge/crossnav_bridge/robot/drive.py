"""A navigator and a guard in control of a simulated robot, in one process."""

import math
from collections import Counter, deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crossnav.driving.guard import DepthGuard
from crossnav.messages import Decision
from crossnav.navigator import Navigator
from crossnav.sensing.frame import Observation
from crossnav.sensing.ingest import Ingest
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.camera import FRAME_LATENCY, WIDTH, RobotCamera
from crossnav_bridge.robot.motors import INSTANT

DEPTH_PERIOD = 0.2  # seconds between the guard's frames
NO_COLOUR = np.zeros((0, 0, 3), np.uint8)


class _Capture(NamedTuple):
    arrival: float
    observation: Observation
    decides: bool


class Drive:
    """No simulated time passes while the navigator thinks."""

    def __init__(
        self, robot: SimulatedRobot, navigator: Navigator | None = None, width: int = WIDTH
    ) -> None:
        settings = robot.settings
        self.robot = robot
        self.navigator = navigator or Navigator(settings)
        self.guard = DepthGuard(settings)
        self.guard_stops: Counter[str] = Counter()  # control ticks, by cause
        self._camera, self._ingest = RobotCamera(robot, width), Ingest(settings)
        self._under_way: deque[_Capture] = deque()
        self._next_depth = self._next_decision = robot.now
        self._decisions = 0
        self._asked_for_stairs = False

    def find(self, goal: str, seconds: float = math.inf) -> Decision:
        """The last decision. It has no outcome if the robot fell or the time ran out."""
        self.navigator.set_goal(goal)
        end = self.robot.now + seconds
        while True:
            decision = self.step()
            if decision.outcome is not None or self.robot.fell or self.robot.now >= end:
                return decision

    def step(self) -> Decision:
        """Drive until the navigator has made its next decision."""
        while (decision := self.tick()) is None:
            pass
        return decision

    def tick(self) -> Decision | None:
        """One period of the control loop, and the decision if one fell into it."""
        self._capture()
        decision = self._deliver()
        self._agree_stair_mode()
        robot, planner = self.robot, self.navigator.planner
        _, pose = robot.newest_pose()
        feet, yaw = pose[:3], float(pose[5])
        if (velocity := planner.drive(robot.now, feet, yaw)) is not None:
            velocity, cause = self.guard.limit(velocity, feet, yaw, planner.in_stair_mode)
            if cause:
                self.guard_stops[cause] += 1
            robot.command(velocity)
        robot.advance(1 / robot.settings.robot.control_rate)
        return decision

    def _capture(self) -> None:
        now, settings = self.robot.now, self.robot.settings
        decides = now + INSTANT >= self._next_decision
        if not decides and now + INSTANT < self._next_depth:
            return
        self._next_depth = now + DEPTH_PERIOD
        if decides:
            self._next_decision += settings.robot.decision_period
            self._decisions += 1
        truth = settings.perception.source == "truth"
        observation = self._camera.capture(
            self._decisions, colour=decides and not truth, labels=decides and truth
        )
        self._under_way.append(_Capture(now + FRAME_LATENCY, observation, decides))

    def _deliver(self) -> Decision | None:
        if not self._under_way or self._under_way[0].arrival > self.robot.now + INSTANT:
            return None
        _, observation, decides = self._under_way.popleft()
        self.guard.see(self._ingest.process(replace(observation, colour=NO_COLOUR, labels=None)))
        if not decides:
            return None
        self.navigator.step(observation)
        return self.navigator.decision

    def _agree_stair_mode(self) -> None:
        planner = self.navigator.planner
        if planner.wants_stair_mode != self._asked_for_stairs:
            self._asked_for_stairs = planner.wants_stair_mode
            agreed = self.robot.set_stair_mode(self._asked_for_stairs)
            if self._asked_for_stairs:
                planner.answer_stair_mode(agreed)
