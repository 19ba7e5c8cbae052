"""A subscription to a topic whose QoS the driver chooses."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo

from crossnav_ros.graph_node import GraphNode

MATCH_PERIOD = 0.25  # s
SILENCE = 1.5  # s


class DriverTopic:
    """It asks for all that the publishers offer. Best effort alone would match them too, but it
    loses many large images, and misses what was latched."""

    def __init__(
        self, node: GraphNode, name: str, kind: type, callback: Callable[[Any], None]
    ) -> None:
        self._node, self._name, self._kind, self._callback = node, name, kind, callback
        self._subscription: Subscription | None = None
        self._policies: tuple[bool, bool] | None = None
        self._heard = time.monotonic()
        node.every(MATCH_PERIOD, self._match)

    def is_silent(self) -> bool:
        return time.monotonic() - self._heard > SILENCE

    def _match(self) -> None:
        node = self._node
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(self._name))
        offers = [publisher.qos_profile for publisher in publishers]
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        if offers:
            self._subscribe(reliable, latched)

    def _subscribe(self, reliable: bool, latched: bool) -> None:
        node = self._node
        if (reliable, latched) == self._policies:
            return
        if self._subscription is not None:
            node.destroy_subscription(self._subscription)
        qos = QoSProfile(
            depth=2,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._policies = reliable, latched
        self._subscription = node.create_subscription(self._kind, self._name, self._hear, qos)

    def _hear(self, message: Any) -> None:
        self._heard = time.monotonic()
        self._callback(message)


class InfoTopic(DriverTopic):
    """A camera info may be sent only once. So this listens from the start, and leaves no gap by
    subscribing anew unless the info is latched."""

    def __init__(self, node: GraphNode, name: str, callback: Callable[[Any], None]) -> None:
        super().__init__(node, name, CameraInfo, callback)
        self._subscribe(reliable=False, latched=False)

    def _subscribe(self, reliable: bool, latched: bool) -> None:
        super()._subscribe(reliable and latched, latched)
