"""Tells motion_guard that a node is at work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lifelong_crossnav import msg

from crossnav_ros import topics
from crossnav_ros.graph_node import GraphNode

PERIOD = 0.1  # s
SLOW_WORK_SECONDS = 5.0


class Heartbeat:
    """The node's own loop sends the beats, so they end when it hangs."""

    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self._beats = node.publisher(topics.HEARTBEAT)
        self._message = msg.Heartbeat(node=node.role)

    def start(self) -> None:
        self._node.every(PERIOD, self._beat)

    @contextmanager
    def slow_work(self) -> Iterator[None]:
        """For a model or a layer: a thread beats meanwhile, until it takes too long even so."""
        done = threading.Event()
        thread = threading.Thread(target=self._beat_until, args=[done], daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _beat_until(self, done: threading.Event) -> None:
        for count in range(1, round(SLOW_WORK_SECONDS / PERIOD) + 1):
            if not self._node.context.ok():
                return
            self._beat()
            if count % round(1 / PERIOD) == 0:
                self._node.report_health()
            if done.wait(PERIOD):
                return

    def _beat(self) -> None:
        self._beats.publish(self._message)
