"""Follows TF for a node."""

from dataclasses import dataclass
from functools import partial

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from crossnav.arrays import Floats
from crossnav.geometry import heading
from crossnav.sensing.transform_tree import TransformTree, at_feet
from crossnav.settings import Settings
from crossnav_ros import topics


@dataclass(frozen=True)
class BasePose:
    stamp: int  # nanoseconds
    feet: Floats  # (3,) in the map frame
    yaw: float


class TfFollower:
    def __init__(self, node: Node, settings: Settings) -> None:
        self.tree = TransformTree()
        self._robot = settings.robot
        name, on_static = settings.sensing.tf_topic, partial(self.tree.add, static=True)
        self._moving = node.create_subscription(TFMessage, name, self._on_moving, topics.TF.qos)
        node.create_subscription(TFMessage, f"{name}_static", on_static, topics.TF_STATIC.qos)

    def newest_base(self) -> BasePose | None:
        """The robot at the last time that all of TF between the map and the base has reached."""
        frames = self._robot.map_frame, self._robot.base_frame
        stamp = self.tree.newest_stamp(*frames)
        if stamp is None or (base := self.tree.lookup(*frames, stamp)) is None:
            return None
        return BasePose(stamp, at_feet(base, self._robot.base_height)[:3, 3], heading(base[:3, 0]))

    def _on_moving(self, message: TFMessage) -> None:
        """Takes all that is queued. The executor hands over one message a round, and a busy node
        would fall ever further behind a robot that publishes hundreds a second."""
        self.tree.add(message, static=False)
        with self._moving.handle:
            for _ in range(topics.TF.qos.depth):
                if (taken := self._moving.handle.take_message(TFMessage, False)) is None:
                    return
                self.tree.add(taken[0], static=False)
