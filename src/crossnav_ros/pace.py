"""The one difference between a benchmark's graph and a robot's: when a node does its work."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rclpy.qos import QoSProfile

from crossnav.settings import Settings
from crossnav_ros import topics
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.heartbeat import Heartbeat
from crossnav_ros.lockstep import Join
from crossnav_ros.newest import Every, Newest
from crossnav_ros.topics import Service, Topic

Inbox = Join | Every | Newest
Listener = tuple[Inbox, list[Topic]]

ASK_AGAIN_SECONDS = 1.0
CHANGES_KEPT, OTHERS_KEPT = 300, 20  # while a node is busy; 300 is 10 s of a 30 Hz camera


class Lockstep:
    """Each node answers each frame once, and none reads a clock."""

    geometry = topics.FRAME

    def __init__(self, node: GraphNode) -> None:
        self._node = node

    def warm_up(self, run_loops: Callable[[], None]) -> None:
        pass

    def start(self) -> None:
        pass

    def qos(self, topic: Topic) -> QoSProfile:
        return topic.qos

    def each(self, topic: Topic) -> Listener:
        return Join([topic.name]), [topic]

    def frame(
        self, inputs: Sequence[Topic], after: Sequence[Topic], previous: Topic | None, paced: bool
    ) -> Listener:
        names = [topic.name for topic in inputs]
        join = Join(names, previous.name if previous else None, [topic.name for topic in after])
        return join, [*inputs, *after, *filter(None, [previous])]

    def slow_work(self) -> AbstractContextManager[None]:
        return nullcontext()

    def rest_after_layer(self, seconds: float) -> float:
        return 0.0

    def ask(self, service: Service, request: Any) -> Any:
        return self._node.call(service, request)


class RealTime:
    """Each node works on the newest frame, and any other may be slow, dead or new."""

    geometry = topics.DEPTH_FRAME

    def __init__(self, node: GraphNode, settings: Settings) -> None:
        self._node, self._settings = node, settings
        self._heartbeat = Heartbeat(node)

    def warm_up(self, run_loops: Callable[[], None]) -> None:
        """So that no loop is compiled or loaded while the robot moves."""
        run_loops()

    def start(self) -> None:
        self._heartbeat.start()

    def qos(self, topic: Topic) -> QoSProfile:
        depth = CHANGES_KEPT if topic.qos is topics.CHANGES else OTHERS_KEPT
        return QoSProfile(depth=depth, durability=topic.qos.durability)

    def each(self, topic: Topic) -> Listener:
        return Every(), [topic]

    def frame(
        self, inputs: Sequence[Topic], after: Sequence[Topic], previous: Topic | None, paced: bool
    ) -> Listener:
        inbox = Newest(
            [topic.name for topic in inputs],
            previous.name if previous else None,
            self._settings.robot.decision_period if paced else None,
            lambda: self._node.diagnostics.counts.update([f"{inputs[0].name} dropped as old"]),
        )
        return inbox, [*inputs, *filter(None, [previous])]

    def slow_work(self) -> AbstractContextManager[None]:
        return self._heartbeat.slow_work()

    def rest_after_layer(self, seconds: float) -> float:
        """So a layer is sent at most twice a second, and takes a twentieth of a node's time."""
        return max(0.5, 19 * seconds)

    def ask(self, service: Service, request: Any) -> Any:
        """Asks until there is an answer, since a server that was restarted never gives its own."""
        client, futures = self._node.caller(service), list[Any]()
        while not (done := [future for future in futures if future.done()]):
            if client.service_is_ready():
                futures.append(client.call_async(request))
            self._wait(futures)
        for future in futures:
            client.remove_pending_request(future)
        return done[0].result()

    def _wait(self, futures: Sequence[Any]) -> None:
        deadline = time.monotonic() + ASK_AGAIN_SECONDS
        self._node.spin_until(lambda: time.monotonic() > deadline or any(f.done() for f in futures))
