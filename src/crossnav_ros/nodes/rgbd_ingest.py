"""Makes posed frames of a camera driver's topics and TF."""

from functools import partial
from typing import Any

from std_msgs.msg import Header

from crossnav.sensing.frame import Observation
from crossnav.sensing.ingest import Ingest
from crossnav_ros import topics
from crossnav_ros.conversions import sensing
from crossnav_ros.conversions.basics import image_from_ros, stamp_from_ros
from crossnav_ros.graph_node import run_node
from crossnav_ros.lockstep import Join
from crossnav_ros.stage_node import StageNode
from crossnav_ros.transforms import TfFollower


class RgbdIngestNode(StageNode):
    def __init__(self) -> None:
        super().__init__("rgbd_ingest")
        self.frames, self.poses = self.publisher(topics.FRAME), self.publisher(topics.POSE)
        self.tree = TfFollower(self, self.settings).tree
        sensors = [topics.COLOUR, topics.DEPTH, topics.CAMERA_INFO]
        if self.settings.perception.source == "truth":
            sensors.append(topics.TRUE_LABELS)
        self.captures = Join([topic.name for topic in sensors])
        for topic in sensors:
            self.subscribe(topic, partial(self.on_sensor, topic.name))

    def reset(self) -> None:
        self.stage = Ingest(self.settings)
        self.captures.clear()
        self.unposed: list[Any] | None = None
        self.frame_id = 0

    def on_sensor(self, name: str, message: Any) -> None:
        if not self.is_stale(message):
            self.captures.add(name, stamp_from_ros(message.header.stamp), message)

    def advance(self) -> bool:
        """The newest whole capture waits until TF reaches its stamp."""
        self.unposed = self.captures.take() or self.unposed
        if self.unposed is None:
            return False
        colour, depth, info, *labels = self.unposed
        stamp = stamp_from_ros(depth.header.stamp)
        map_from_camera = self.tree.lookup(topics.MAP_FRAME, depth.header.frame_id, stamp)
        map_from_base = self.tree.lookup(topics.MAP_FRAME, topics.BASE_FRAME, stamp)
        if map_from_camera is None or map_from_base is None:
            return False
        observation = Observation(
            id=self.frame_id,
            colour=image_from_ros(colour),
            depth=image_from_ros(depth),
            intrinsics=sensing.intrinsics_from_ros(info),
            map_from_camera=map_from_camera,
            map_from_base=map_from_base,
            labels=sensing.labels_from_ros(labels[0]) if labels else None,
        )
        self.unposed, self.frame_id = None, self.frame_id + 1
        frame = self.stage.process(observation)
        header = Header(stamp=depth.header.stamp, frame_id=topics.MAP_FRAME)
        self.frames.publish(sensing.frame_to_ros(frame, header))
        self.poses.publish(sensing.pose_to_ros(frame.pose, frame.id, header))
        return True


def main() -> int:
    return run_node(RgbdIngestNode)
