"""Publishes observations as a camera driver and a localiser would."""

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from crossnav.arrays import Floats
from crossnav.sensing.frame import Observation
from crossnav_ros import topics
from crossnav_ros.conversions.basics import image_to_ros
from crossnav_ros.conversions.sensing import intrinsics_to_ros, labels_to_ros, transform_to_ros
from crossnav_ros.graph_node import GraphNode

CAMERA_FRAME = "camera_optical_frame"


class CameraPublisher:
    def __init__(self, node: GraphNode, *, labels: bool) -> None:
        self._clock, self._tf = node.publisher(topics.CLOCK), node.publisher(topics.TF)
        self._colour, self._depth = node.publisher(topics.COLOUR), node.publisher(topics.DEPTH)
        self._info = node.publisher(topics.CAMERA_INFO)
        self._labels = node.publisher(topics.TRUE_LABELS) if labels else None

    def publish(self, observation: Observation, stamp: Time) -> None:
        header = Header(stamp=stamp, frame_id=CAMERA_FRAME)
        encoding = "16UC1" if observation.depth.dtype == np.uint16 else "32FC1"
        self._clock.publish(Clock(clock=stamp))
        self._tf.publish(poses_to_tf(observation.map_from_base, observation.map_from_camera, stamp))
        self._info.publish(intrinsics_to_ros(observation.intrinsics, header))
        self._colour.publish(image_to_ros(observation.colour, "rgb8", header))
        self._depth.publish(image_to_ros(observation.depth, encoding, header))
        if self._labels is not None and observation.labels is not None:
            self._labels.publish(labels_to_ros(observation.labels, header))


def poses_to_tf(map_from_base: Floats, map_from_camera: Floats, stamp: Time) -> TFMessage:
    """The chain from the map through the base to the camera.

    Quaternions and chaining change the last bits of a pose, and ingestion's rounding to 1e-6
    removes that, except for a coordinate half way between two such steps (1.0000005). So
    positions are rounded here first, which ingestion's own rounding then leaves alone.
    """
    base, camera = np.array([map_from_base, map_from_camera], np.float64)
    base[:3, 3], camera[:3, 3] = base[:3, 3].round(6), camera[:3, 3].round(6)
    links = (
        (topics.MAP_FRAME, topics.BASE_FRAME, base),
        (topics.BASE_FRAME, CAMERA_FRAME, np.linalg.solve(base, camera)),
    )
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
