"""Keeps a node at work after SIGINT or SIGTERM, until the map has been saved."""

import math
import signal
import time

from crossnav_ros.graph_node import GraphNode
from crossnav_ros.processes import GRACE_SECONDS

LONGEST = GRACE_SECONDS - 0.7  # s; `ros2 launch` grants as much
AT_ONCE = 1.0  # s within which the launcher's signal reaches all nodes
DELIVERY = 0.3  # s for the last answer to arrive


class Farewell:
    def __init__(self, node: GraphNode) -> None:
        self._signalled, self._released = math.inf, -math.inf
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._on_signal)
        node.every(0.1, self._end_if_due)

    @property
    def has_begun(self) -> bool:
        return self._signalled < math.inf

    def release(self) -> None:
        """The node has done its share. That lapses if only the policy's node was told to end."""
        self._released = time.monotonic()

    def _on_signal(self, *_: object) -> None:
        self._signalled = min(self._signalled, time.monotonic())

    def _end_if_due(self) -> None:
        now = time.monotonic()
        is_done = self._signalled - AT_ONCE < self._released < now - DELIVERY
        if is_done or now > self._signalled + LONGEST:
            raise KeyboardInterrupt
