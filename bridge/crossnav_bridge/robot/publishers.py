"""Publishes what a simulated robot's localisation and camera driver would."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from crossnav.sensing.stamps import SECOND
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.camera import FRAME_LATENCY, map_from_base_frame
from crossnav_bridge.robot.drivers import DRIVERS
from crossnav_bridge.robot.imitation import Imitation, Link
from crossnav_bridge.robot.localisation import pose_matrix
from crossnav_bridge.robot.motors import INSTANT
from crossnav_bridge.robot.options import Options
from crossnav_ros import topics
from crossnav_ros.conversions.basics import image_to_ros, stamp_to_ros
from crossnav_ros.conversions.sensing import intrinsics_to_ros, labels_to_ros, transform_to_ros
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.topics import Topic

EPOCH = 100.0  # seconds on the clock at the start; to ROS a time of 0 means none
ODOMETRY_FRAME = "odom"
TF, TF_STATIC = replace(topics.TF, name="tf"), replace(topics.TF_STATIC, name="tf_static")
RELIABLE = QoSProfile(depth=10)


def stamp_at(seconds: float) -> Time:
    return stamp_to_ros(round((EPOCH + seconds) * 1e6) * (SECOND // 10**6))


class Localisation:
    """The odometry's origin is the start."""

    def __init__(self, node: GraphNode, robot: SimulatedRobot) -> None:
        self._robot, self._tf = robot, node.publisher(TF)
        self._map_from_odometry = pose_matrix(robot.true_pose)

    def publish(self) -> None:
        settings, (seconds, pose) = self._robot.settings, self._robot.newest_pose()
        base = map_from_base_frame(settings, pose)
        frames = settings.robot
        if frames.map_frame == ODOMETRY_FRAME:
            links = [(ODOMETRY_FRAME, frames.base_frame, base)]
        else:
            links = [
                (frames.map_frame, ODOMETRY_FRAME, self._map_from_odometry),
                (ODOMETRY_FRAME, frames.base_frame, np.linalg.solve(self._map_from_odometry, base)),
            ]
        self._tf.publish(_tf_message(links, stamp_at(seconds)))


class CameraDriver:
    def __init__(self, node: GraphNode, robot: SimulatedRobot, options: Options) -> None:
        driver, labels = DRIVERS[options.camera], robot.settings.perception.source == "truth"
        self._robot, self._period, self._due = robot, 1 / options.rate, robot.now
        self._imitation = Imitation(robot, driver, options.scale, labels)
        self._under_way: deque[tuple[float, str, Any]] = deque()
        info_qos = image_qos = qos_profile_sensor_data if options.best_effort else RELIABLE
        if driver.latched and not options.best_effort:
            image_qos = topics.LAYER
        outputs = [topics.TRUE_LABELS] if labels else []
        for stream in (driver.depth, driver.colour):
            outputs += [
                Topic(stream.topic, Image, image_qos),
                Topic(stream.info_topic, CameraInfo, info_qos),
            ]
        self._publishers = {topic.name: node.publisher(topic) for topic in outputs}
        node.publisher(TF_STATIC).publish(_tf_message(self._imitation.links(), stamp_at(0.0)))

    def publish(self) -> None:
        """Capture if it is time to, and send what has been under way for long enough."""
        now = self._robot.now + INSTANT
        if now >= self._due:
            self._due += self._period
            self._capture()
        while self._under_way and self._under_way[0][0] <= now:
            _, topic, message = self._under_way.popleft()
            self._publishers[topic].publish(message)

    def _capture(self) -> None:
        now, (depth, colour, labels) = self._robot.now, self._imitation.capture()
        messages: dict[str, Any] = {}
        for stream, k, pixels in (depth, colour):
            header = Header(stamp=stamp_at(now), frame_id=stream.frame)
            messages[stream.info_topic] = intrinsics_to_ros(k, header)
            messages[stream.topic] = image_to_ros(pixels, stream.encoding, header)
        if labels is not None:
            messages[topics.TRUE_LABELS.name] = labels_to_ros(labels, header)
        self._under_way.extend((now + FRAME_LATENCY, *item) for item in messages.items())


def _tf_message(links: Iterable[Link], stamp: Time) -> TFMessage:
    return TFMessage(
        transforms=[
            TransformStamped(
                header=Header(stamp=stamp, frame_id=parent),
                child_frame_id=child,
                transform=transform_to_ros(matrix),
            )
            for parent, child, matrix in links
        ]
    )
