"""`crossnav bench camera`: a robot's graph under a 30 Hz VGA camera, by the wall clock."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from geometry_msgs.msg import Twist
from lifelong_crossnav import msg
from lifelong_crossnav.action import FindObjects
from rclpy.action import ActionClient

from crossnav.errors import CrossNavError
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.camera import RobotCamera
from crossnav_bridge.robot.options import Options
from crossnav_bridge.speed.figures import Figure
from crossnav_bridge.speed.graph import Stand, open_graph
from crossnav_bridge.speed.tour import ABSENT_GOAL
from crossnav_ros import topics
from crossnav_ros.camera_publisher import CameraPublisher
from crossnav_ros.conversions.planning import velocity_from_ros

RATE, WIDTH, HEIGHT = 30, 640, 480
ROBOT, CAMERA = "spot", "orbbec"  # whose topics are those of the publisher
SETTINGS = {
    "robot": {"base_frame": topics.BASE_FRAME, "base_height": 0.0},
    "mount": {"vertical_degrees": 2 * math.degrees(math.atan(HEIGHT / WIDTH))},
    "memory": {"new_surface": 0.0},  # the models skip no view
}
SHADED_EVERY = 7  # frames; the others repeat that colour, of which ingestion takes four a second
BOARD, BOARD_DEPTH = np.s_[160:320, 160:480], 260  # mm; just before the nose
FAST = 0.25  # m/s, from which the robot cannot stop short of the board
LONGEST, REST = 1.0, 0.7  # s that a board stays at most, and between two boards
PATIENCE = 400.0  # s; a first start compiles
TURNS = 4  # callbacks after each frame
LEAST_MAPPED, MOST_MS = 0.95, 100.0


class Course:
    """The robot and its camera. Boards appear in the depth image whenever it drives fast."""

    def __init__(self, stand: Stand, robot: SimulatedRobot) -> None:
        self._stand, self._robot = stand, robot
        self._camera = RobotCamera(robot, WIDTH)
        self._labels = robot.settings.perception.source == "truth"
        self._publisher = CameraPublisher(stand, labels=self._labels)
        self._colour = self._camera.capture(0, colour=True).colour
        self._searches = ActionClient(stand, FindObjects, topics.FIND_OBJECTS)
        self._frames, self._due = itertools.count(), time.monotonic()
        self._board: float | None = None  # when the first image with it was taken
        self._rested = math.inf
        self.search, self.guard = msg.Search(), msg.GuardState(fault="not heard yet")
        self.speed = 0.0
        self.reactions: list[float] = []
        self.counts: Counter[str] = Counter()
        stand.create_subscription(Twist, topics.CMD_VEL, self._on_command, 100)
        stand.subscribe(topics.SEARCH, lambda search: setattr(self, "search", search))
        stand.subscribe(topics.GUARD_STATE, lambda state: setattr(self, "guard", state))
        self._count("mapped", topics.MAP_UPDATE)
        self._count("modelled", topics.MEMORY_REPORT)

    def get_under_way(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.speed < FAST:
            if time.monotonic() > deadline:
                raise CrossNavError(f"The robot did not start to drive. {self.guard.fault}".strip())
            self.run(1.0, or_until=lambda: self.speed >= FAST)
        self._rested, self.counts = 0.0, Counter()

    def run(self, seconds: float, or_until: Callable[[], bool] = bool) -> None:
        if not self.search.goal and not self.guard.fault:
            self._searches.send_goal_async(FindObjects.Goal(goals=[ABSENT_GOAL]))
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end and not or_until():
            if now >= self._due:
                self._due = max(self._due, now - 1 / RATE) + 1 / RATE
                self._capture(now)
                for _ in range(TURNS):  # even when it is behind
                    self._stand.spinner.spin_once(timeout_sec=0.0)
            self._stand.spinner.spin_once(timeout_sec=max(0.0, self._due - time.monotonic()))

    def _capture(self, now: float) -> None:
        stamp, number = self._stand.get_clock().now().to_msg(), next(self._frames)
        self._robot.advance(1 / RATE)
        shaded = number % SHADED_EVERY == 0
        seen = self._camera.capture(number, colour=shaded, labels=self._labels)
        self._colour = seen.colour if shaded else self._colour
        if self._board is None and self.speed >= FAST and now >= self._rested:
            self._board = now
        if self._board is not None:
            seen.depth[BOARD] = BOARD_DEPTH
        self._publisher.publish(replace(seen, colour=self._colour), stamp)
        self.counts["sent"] += 1
        if self._board is not None and now > self._board + LONGEST:
            self._remove_board()

    def _on_command(self, twist: Twist) -> None:
        velocity = velocity_from_ros(twist)
        self._robot.command(velocity)
        self.speed = velocity.forward
        if not any(velocity):
            self._remove_board()

    def _remove_board(self) -> None:
        if self._board is not None:
            self.reactions.append(time.monotonic() - self._board)
            self._board, self._rested = None, time.monotonic() + REST

    def _count(self, name: str, topic: topics.Topic) -> None:
        self._stand.collect(topic, lambda _: self.counts.update([name]), topic.qos)


def time_camera(scene: str, perception: str, seconds: int) -> list[Figure]:
    with TemporaryDirectory() as folder:
        config = Path(folder) / "settings.yaml"
        config.write_text(yaml.safe_dump({**SETTINGS, "perception": {"source": perception}}))
        robot = Options(scene=scene, robot=ROBOT, camera=CAMERA, config=config).make_robot()
        robot.warm_up()
        arguments = {"robot": ROBOT, "camera": CAMERA, "config": str(config)}
        with open_graph("robot.launch.yaml", arguments) as stand:
            course = Course(stand, robot)
            course.get_under_way()
            before, start = stand.cpu_seconds(), time.monotonic()
            for _ in range(seconds):
                course.run(1.0)
            took, after = time.monotonic() - start, stand.cpu_seconds()
    if not course.reactions:
        raise CrossNavError(f"The robot never drove fast in those {seconds} s. Give it longer.")
    rates = {name: course.counts[name] / took for name in ("sent", "mapped", "modelled")}
    median, late, worst = np.percentile(1000 * np.array(course.reactions), [50, 95, 100]).tolist()
    return [
        Figure("frames_sent", rates["sent"], "Hz"),
        Figure("frames_mapped", rates["mapped"], "Hz", least=LEAST_MAPPED * RATE),
        Figure("frames_through_the_models", rates["modelled"], "Hz"),
        Figure("obstacles", len(course.reactions), ""),
        Figure("obstacle_to_stop_median", median, "ms"),
        Figure("obstacle_to_stop_95th", late, "ms", most=MOST_MS),
        Figure("obstacle_to_stop_worst", worst, "ms"),
        *(Figure(f"cpu_{name}", (after[name] - before[name]) / took, "cores") for name in after),
    ]
