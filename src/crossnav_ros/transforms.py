"""Follows TF for a node."""

from dataclasses import dataclass
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from crossnav.arrays import Floats
from crossnav.geometry import heading
from crossnav.sensing.transform_tree import TransformTree, at_feet
from crossnav.settings import Settings
from crossnav_ros import topics

# It matches publishers of either reliability. Lockstep alone cannot spare a message.
ANY_TF = QoSProfile(depth=topics.TF.qos.depth, reliability=ReliabilityPolicy.BEST_EFFORT)


@dataclass(frozen=True)
class BasePose:
    stamp: int  # nanoseconds
    feet: Floats  # (3,) in the map frame
    yaw: float


class TfFollower:
    def __init__(self, node: Node, settings: Settings) -> None:
        self.tree = TransformTree()
        self._robot = settings.robot
        name, qos = settings.sensing.tf_topic, ANY_TF if self._robot.continuous else topics.TF.qos
        node.create_subscription(topics.TF.type, name, partial(self.tree.add, static=False), qos)
        node.create_subscription(
            topics.TF.type,
            f"{name}_static",
            partial(self.tree.add, static=True),
            topics.TF_STATIC.qos,
        )

    def newest_base(self) -> BasePose | None:
        """The robot at the last time that all of TF between the map and the base has reached."""
        frames = self._robot.map_frame, self._robot.base_frame
        stamp = self.tree.newest_stamp(*frames)
        if stamp is None or (base := self.tree.lookup(*frames, stamp)) is None:
            return None
        return BasePose(stamp, at_feet(base, self._robot.base_height)[:3, 3], heading(base[:3, 0]))
