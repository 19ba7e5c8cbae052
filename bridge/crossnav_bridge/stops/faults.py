"""Each cause of a stop, as a context: entering provokes it, and leaving mends what needs it."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from lifelong_crossnav import msg
from std_srvs.srv import Trigger

from crossnav_bridge.robot.publishers import stamp_at
from crossnav_bridge.stops import hall
from crossnav_bridge.stops.rig import Rig
from crossnav_ros import topics
from crossnav_ros.topics import Topic

# It yields the wall time of the fault, which finds the robot under way.
Fault = Callable[[Rig], AbstractContextManager[float]]


@contextmanager
def once(act: Callable[[Rig], Any], rig: Rig) -> Iterator[float]:
    rig.get_under_way(lambda: rig.request is not None and rig.request.done())
    start = time.monotonic()
    act(rig)
    yield start


@contextmanager
def stop_service(rig: Rig) -> Iterator[float]:
    client = rig.caller(topics.STOP)
    rig.until(client.service_is_ready, "the stop service")
    with once(lambda _: client.call_async(Trigger.Request()), rig) as start:
        yield start


@contextmanager
def cut(line: Callable[[Rig], str], rig: Rig) -> Iterator[float]:
    rig.get_under_way()
    rig.lines[line(rig)].is_cut = True
    try:
        yield time.monotonic()
    finally:
        rig.lines[line(rig)].is_cut = False


@contextmanager
def stalled_clock(rig: Rig) -> Iterator[float]:
    rig.get_under_way()
    rig.is_paused = True
    try:
        yield time.monotonic()
    finally:
        rig.is_paused = False


@contextmanager
def hung(node: str, rig: Rig) -> Iterator[float]:
    rig.get_under_way()
    process = rig.process(node)
    process.suspend()
    try:
        yield time.monotonic()
    finally:
        process.resume()


@contextmanager
def signalled(node: str, number: signal.Signals, rig: Rig) -> Iterator[float]:
    rig.get_under_way()
    rig.process(node).send_signal(number)
    yield time.monotonic()


@contextmanager
def broken_message(topic: Topic, message: Any, rig: Rig) -> Iterator[float]:
    """The topic's readers raise on it."""
    line = rig.publisher(topic)
    rig.wait_for(1.0)  # until all readers have matched
    rig.get_under_way()
    message.header.stamp = stamp_at(rig.robot.now)
    line.publish(message)
    try:
        yield time.monotonic()
    finally:
        rig.close(topic)  # or the message would be latched for the restarted node


@contextmanager
def obstacle(gap: float, rig: Rig) -> Iterator[float]:
    """A board appears `gap` metres before the robot's nose, near its full speed."""
    rig.get_under_way(lambda: rig.robot.velocity.forward > 0.55)
    x, y, _, yaw = rig.robot.state
    ahead = rig.robot.settings.body.length / 2 + gap
    rig.robot.world = hall.hall((x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), yaw))
    try:
        yield time.monotonic()
    finally:
        rig.robot.world = rig.open_hall


def _cancel(rig: Rig) -> None:
    assert rig.request is not None
    rig.request.result().cancel_goal_async()


NO_KIND = msg.MemoryReport(pois=[msg.Candidate(kind=99)])
FAULTS: dict[str, Fault] = {
    "cancel": partial(once, _cancel),
    "stop service": stop_service,
    "stale depth": partial(cut, lambda rig: rig.robot.settings.camera.depth_topic),
    "stale pose": partial(cut, lambda _: "tf"),
    "clock stalls": stalled_clock,
    "clock jumps back": partial(once, Rig.rewind),
    **{f"{node} hangs": partial(hung, node) for node in topics.STAGE_NODES},
    **{f"{node} dies": partial(signalled, node, signal.SIGKILL) for node in topics.STAGE_NODES},
    "exception in a stage": partial(broken_message, topics.MEMORY_REPORT, NO_KIND),
    "exception in the guard": partial(broken_message, topics.DEPTH_FRAME, msg.Frame()),
    "SIGINT to the guard": partial(signalled, "motion_guard", signal.SIGINT),
    "SIGTERM to the guard": partial(signalled, "motion_guard", signal.SIGTERM),
    "sudden obstacle": partial(obstacle, 0.28),
    "SIGTERM to the launcher": partial(once, lambda rig: rig.launcher.terminate()),  # the last
}
