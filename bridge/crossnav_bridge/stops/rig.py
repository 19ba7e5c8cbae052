"""A simulated Spot beside an unchanged robot.launch.yaml, with every line to it open to a cut."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil
import rclpy
from geometry_msgs.msg import Twist
from lifelong_crossnav import msg
from lifelong_crossnav.action import FindObjects
from rclpy.action import ActionClient
from rosgraph_msgs.msg import Clock

from crossnav.actions import Velocity
from crossnav.errors import CrossNavError
from crossnav.settings import load_settings
from crossnav_bridge.own_domain import own_domain
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.node import ARREARS, TICK
from crossnav_bridge.robot.options import Options
from crossnav_bridge.robot.publishers import CameraDriver, Localisation, stamp_at
from crossnav_bridge.stops import hall
from crossnav_ros import topics
from crossnav_ros.conversions.planning import velocity_from_ros
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.topics import Topic

OPTIONS = Options(robot="spot", camera="realsense", perception="truth", scale=0.25)
NAMESPACE = "/robot1"
PATIENCE = 400.0  # s; a first start compiles
ASK_AGAIN = 3.0  # s; a request to a policy that has just been restarted can be lost
FAR = 3.0  # m from its goal, so that the robot will not stop by itself


class Sent(NamedTuple):
    """One message on `cmd_vel`."""

    wall: float
    simulated: float
    velocity: Velocity


class Line:
    """A publisher that can be cut."""

    def __init__(self, node: GraphNode, topic: Topic) -> None:
        self.publisher, self.is_cut = GraphNode.publisher(node, topic), False

    def publish(self, message: Any) -> None:
        if not self.is_cut:
            self.publisher.publish(message)


class Rig(GraphNode):
    """The world runs, at most in real time, only while the rig waits."""

    def __init__(self, launcher: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self.lines: dict[str, Line] = {}
        super().__init__("stop_rig")
        self.launcher, self._log = launcher, log
        self.open_hall = hall.hall()
        self.is_paused = False
        self.commands: list[Sent] = []
        self.search, self.guard = msg.Search(), msg.GuardState(fault="not heard yet")
        self.rewind()
        self._searches = ActionClient(self, FindObjects, topics.FIND_OBJECTS)
        self.request: rclpy.Future | None = None  # the newest; it gives the goal's handle
        self._asked = self._due = 0.0
        self.base = self.create_subscription(Twist, topics.CMD_VEL, self.on_command, 100)
        self.subscribe(topics.SEARCH, lambda search: setattr(self, "search", search))
        self.subscribe(topics.GUARD_STATE, lambda state: setattr(self, "guard", state))

    def publisher(self, topic: Topic) -> Any:
        if topic.name not in self.lines:
            self.lines[topic.name] = Line(self, topic)
        return self.lines[topic.name]

    def close(self, topic: Topic) -> None:
        self.destroy_publisher(self.lines.pop(topic.name).publisher)

    def rewind(self) -> None:
        """Put the robot and the clock back to their start, as a looping bag does."""
        truth = {"perception": {"source": OPTIONS.perception}}
        settings = load_settings(overrides=truth, robot=OPTIONS.robot, camera=OPTIONS.camera)
        self.robot = SimulatedRobot(self.open_hall, settings, hall.START, hall.START_YAW)
        self.robot.warm_up()
        self._sensors = CameraDriver(self, self.robot, OPTIONS), Localisation(self, self.robot)

    def on_command(self, twist: Twist) -> None:
        velocity = velocity_from_ros(twist)
        self.commands.append(Sent(time.monotonic(), self.robot.now, velocity))
        self.robot.command(velocity)

    def until(self, done: Callable[[], Any], what: str) -> None:
        self.wait_for(PATIENCE, or_until=lambda: done() or self.launcher.poll() is not None)
        if not done():
            raise CrossNavError(
                f"Waited in vain for {what}. The robot is at {self.robot.state.round(1)}, its goal "
                f"is {self.search.goal!r} and its fault {self.guard.fault!r}.\n{self.output()}"
            )

    def wait_for(self, seconds: float, or_until: Callable[[], Any] = bool) -> None:
        deadline = time.monotonic() + seconds
        while not or_until() and (now := time.monotonic()) < deadline:
            if now >= self._due:
                self._due = max(self._due + TICK, now - ARREARS)
                self._tick()
            self.spinner.spin_once(timeout_sec=max(0.0, self._due - time.monotonic()))

    def find(self, goal: str) -> None:
        self.request = self._searches.send_goal_async(FindObjects.Goal(goals=[goal]))
        self._asked = time.monotonic()

    def get_under_way(self, also: Callable[[], bool] = lambda: True) -> None:
        """Send the robot to and fro, until it drives fast and far from its goal."""

        def is_under_way() -> bool:
            x, goal = self.robot.state[0], self.search.goal
            if self.guard.fault:
                return False
            if not goal and time.monotonic() - self._asked > ASK_AGAIN:
                self.find("sofa" if x < hall.LENGTH / 2 else "chair")
            latest = self.commands[max(since, len(self.commands) - 3) :]
            fast = len(latest) == 3 and all(sent.velocity.forward > 0.3 for sent in latest)
            return bool(fast and goal and abs(hall.PLACES[goal][0] - x) > FAR and also())

        since = len(self.commands)
        self.until(is_under_way, "the robot to drive")

    def process(self, node: str) -> psutil.Process:
        children = psutil.Process(self.launcher.pid).children()
        return next(child for child in children if node in (Path(w).name for w in child.cmdline()))

    def output(self) -> str:
        """The launcher's and the nodes'."""
        return Path(self._log.name).read_text(errors="replace")

    def _tick(self) -> None:
        if not self.is_paused:
            self.robot.advance(TICK)
            self.publisher(topics.CLOCK).publish(Clock(clock=stamp_at(self.robot.now)))
            for sensor in self._sensors:
                sensor.publish()


@contextmanager
def open_rig(**launch_arguments: str) -> Iterator[Rig]:
    """On a loopback domain of its own, to which this process's environment is set."""
    with ExitStack() as stack:
        stack.enter_context(own_domain(NAMESPACE, takes_goals=True))
        log = stack.enter_context(tempfile.NamedTemporaryFile())
        arguments = OPTIONS.model_dump(include={"robot", "camera", "perception"})
        arguments.update(namespace=NAMESPACE, use_sim_time="true", **launch_arguments)
        command = [sys.executable, "-m", "crossnav_cli", "launch", "robot.launch.yaml"]
        command += [f"{name}:={value}" for name, value in arguments.items()]
        launcher = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        stack.callback(launcher.terminate)
        rig = Rig(launcher, log)
        stack.callback(rig.destroy_node)
        yield rig
