"""Makes a frame of each whole capture that a benchmark's bridge publishes."""

from functools import partial
from typing import Any

from crossnav.sensing.frame import Observation
from crossnav.sensing.ingest import Ingest
from crossnav.sensing.intake import Capture
from crossnav.sensing.stream import stamp_of
from crossnav.sensing.transform_tree import TransformTree
from crossnav_ros import topics
from crossnav_ros.conversions import sensing
from crossnav_ros.conversions.basics import image_from_ros
from crossnav_ros.lockstep import Join
from crossnav_ros.stage_node import StageNode


class LockstepCamera:
    def __init__(self, node: StageNode, tree: TransformTree) -> None:
        self._node, self._tree, self._stage = node, tree, Ingest(node.settings)
        sensors = [topics.COLOUR, topics.DEPTH, topics.CAMERA_INFO]
        if node.settings.perception.source == "truth":
            sensors.append(topics.TRUE_LABELS)
        self._captures = Join([topic.name for topic in sensors])
        for topic in sensors:
            node.subscribe(topic, partial(self._on_sensor, topic.name))
        self.reset()

    def reset(self) -> None:
        self._captures.clear()
        self._unposed: list[Any] | None = None
        self._frame_id = 0

    def take(self) -> Capture | None:
        """The newest whole capture waits until TF reaches its stamp."""
        self._unposed = self._captures.take() or self._unposed
        if self._unposed is None:
            return None
        colour, depth, info, *labels = self._unposed
        stamp = stamp_of(depth)
        map_from_camera = self._tree.lookup(topics.MAP_FRAME, depth.header.frame_id, stamp)
        map_from_base = self._tree.lookup(topics.MAP_FRAME, topics.BASE_FRAME, stamp)
        if map_from_camera is None or map_from_base is None:
            return None
        observation = Observation(
            id=self._frame_id,
            colour=image_from_ros(colour),
            depth=image_from_ros(depth),
            intrinsics=sensing.intrinsics_from_ros(info),
            map_from_camera=map_from_camera,
            map_from_base=map_from_base,
            labels=sensing.labels_from_ros(labels[0]) if labels else None,
        )
        self._unposed, self._frame_id = None, self._frame_id + 1
        return Capture(stamp, self._stage.process(observation))

    def _on_sensor(self, name: str, message: Any) -> None:
        if not self._node.is_stale(message):
            self._captures.add(name, stamp_of(message), message)
