"""A layer for each floor, so that RViz can show one alone."""

import math
import time
from collections.abc import Callable

from rclpy.publisher import Publisher
from std_msgs.msg import Header

from crossnav.arrays import Floats, Ints
from crossnav.storage.floor_cloud import floor_cloud
from crossnav.storage.surfaces import Surfaces
from crossnav_ros import layers, topics
from crossnav_ros.stage_node import StageNode


def publish_floors(publishers: list[Publisher], surfaces: Surfaces, header: Header) -> None:
    whole = floor_cloud(surfaces)
    for number, publisher in enumerate(publishers):
        here = whole.floor == number
        publisher.publish(layers.cloud(whole.points[here], whole.colours[here], header))


class FloorLayers:
    """Built on a timer, so that a floor also appears while no frames come."""

    def __init__(
        self,
        node: StageNode,
        voxels: Callable[[], tuple[Floats, Ints]],
        version: Callable[[], object],
    ) -> None:
        self._node, self._voxels, self._version = node, voxels, version
        self._publishers = [node.publisher(topic) for topic in topics.FLOOR_LAYERS]
        self._shown: object = None
        self._due = 0.0
        node.every(1.0, self._show)

    def _show(self) -> None:
        node, start = self._node, time.monotonic()
        is_watched = any(publisher.get_subscription_count() for publisher in self._publishers)
        if not is_watched or start < self._due or self._shown == self._version():
            return
        self._shown, self._due = self._version(), math.inf
        with node.pace.slow_work():
            centres, states = self._voxels()
        header = node.header(node.settings.robot.map_frame)

        def publish() -> None:
            surfaces = Surfaces.of_voxels(centres, states, node.settings.mapping.voxel_size)
            publish_floors(self._publishers, surfaces, header)
            end = time.monotonic()
            self._due = end + node.pace.rest_after_layer(end - start)

        node.jobs.aside(publish)
