"""Feeds the intake from a real driver's topics, and says which of them are silent."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from crossnav.sensing.camera_poses import CameraPoses
from crossnav.sensing.intake import CameraIntake, Capture
from crossnav.sensing.stream import Stream
from crossnav.sensing.topic_names import info_topic, is_compressed
from crossnav.sensing.transform_tree import TransformTree
from crossnav.sensing.warm_up import warm_up
from crossnav.settings import Settings
from crossnav_ros import topics
from crossnav_ros.diagnostics import Health
from crossnav_ros.driver_topic import DriverTopic, InfoTopic
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.silence import IMAGE_TYPES, why_silent

INFO_TYPES = ("sensor_msgs/msg/CameraInfo",)
IDS_PER_SECOND = 100  # more than any camera's frames


class RobotCamera:
    def __init__(self, node: GraphNode, settings: Settings, tree: TransformTree) -> None:
        self._node = node
        warm_up(settings)
        robot, camera = settings.robot, settings.camera
        poses = CameraPoses(tree, robot.map_frame, robot.base_frame, robot.base_height)
        # Ids start from the machine's uptime, so that they still rise after the node is restarted.
        first_id = int(time.monotonic() * IDS_PER_SECOND) % 2**31
        self._intake = intake = CameraIntake(settings, poses, first_id)
        self._inputs = [
            self._listen(intake.depth, camera.depth_info_topic, intake.add_depth),
            self._listen(intake.colour, camera.colour_info_topic, intake.add_colour),
        ]
        if settings.perception.source == "truth":
            DriverTopic(node, topics.TRUE_LABELS.name, topics.TRUE_LABELS.type, intake.add_labels)
        node.diagnostics.sources.append(self._health)

    def take(self) -> Capture | None:
        return next(self._intake.captures(), None)

    def _listen(
        self, stream: Stream, info: str, add: Callable[[Any], None]
    ) -> tuple[Stream, DriverTopic, str]:
        node, info = self._node, info or info_topic(stream.topic)
        InfoTopic(node, info, partial(setattr, stream, "info"))
        kind = CompressedImage if is_compressed(stream.topic) else Image
        return stream, DriverTopic(node, stream.topic, kind, add), info

    def _health(self) -> Health:
        intake = self._intake
        counts = {**intake.counts, **{f"dropped {name}": n for name, n in intake.drops.items()}}
        problems = [self._problem(*each) for each in self._inputs]
        return Health(counts, problems=[text for text in problems if text])

    def _problem(self, stream: Stream, images: DriverTopic, info: str) -> str:
        if images.is_silent():
            fix = f"Choose the camera's preset with camera:=, or set camera.{stream.name}_topic."
            return why_silent(self._node, stream.topic, IMAGE_TYPES, fix)
        if stream.cause == "no camera info":
            fix = f"Choose one with camera.{stream.name}_info_topic."
            return f"No camera info has come. {why_silent(self._node, info, INFO_TYPES, fix)}"
        name = self._node.resolve_topic_name(stream.topic)
        return stream.problem and f"{name}: {stream.problem}"
