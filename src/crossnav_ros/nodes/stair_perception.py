"""Checks stair evidence in 3D, and reports entrances and promotions."""

from lifelong_crossnav import msg

from crossnav.perception.loading import load_stair_segmenter
from crossnav.stairs.stage import StairPerception
from crossnav_ros import topics
from crossnav_ros.conversions.planning import decision_from_ros
from crossnav_ros.conversions.reports import stair_cue_from_ros, stair_report_to_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.graph_node import run_node
from crossnav_ros.stage_node import StageNode


class StairPerceptionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("stair_perception")
        self.segmenter = load_stair_segmenter(self.settings.perception)
        self.reports = self.publisher(topics.STAIR_REPORT)
        inputs = topics.FRAME, topics.STAIR_CUE, topics.MAP_UPDATE
        self.on_frame(self.step, *inputs, previous=topics.DECISION)

    def reset(self) -> None:
        self.stage = StairPerception(self.settings, self.segmenter)

    def step(
        self,
        frame: msg.Frame,
        cue: msg.StairCue,
        update: msg.MapUpdate,
        decision: msg.Decision | None,
    ) -> None:
        previous = decision_from_ros(decision) if decision else None
        cells = self.changed_cells(update)
        report = self.stage.observe(frame_from_ros(frame), stair_cue_from_ros(cue), cells, previous)
        self.reports.publish(stair_report_to_ros(report, frame.header))


def main() -> int:
    return run_node(StairPerceptionNode)
