"""Checks stair evidence in 3D, and reports entrances and promotions."""

from lifelong_crossnav import msg

from crossnav.driving.warm_up import warm_up
from crossnav.stairs.stage import StairPerception
from crossnav.storage.container import Layers
from crossnav_ros import topics
from crossnav_ros.cell_feed import CellFeed
from crossnav_ros.conversions.planning import decision_from_ros
from crossnav_ros.conversions.reports import stair_cue_from_ros, stair_report_to_ros
from crossnav_ros.conversions.sensing import frame_from_ros, pose_from_ros
from crossnav_ros.map_part import Commit, MapPart
from crossnav_ros.stage_node import StageNode


class StairPerceptionNode(StageNode):
    """Each report leads to one decision, so on a robot this node sets the policy's pace."""

    def __init__(self) -> None:
        super().__init__("stair_perception")
        self.pace.warm_up(lambda: warm_up(self.settings))
        self.reports = self.publisher(topics.STAIR_REPORT)
        view = topics.FRAME, topics.STAIR_CUE
        self.on_each(self.update, topics.MAP_UPDATE)
        self.on_match(self.lift, *view)
        inputs = topics.MAP_UPDATE, topics.POSE
        self.on_frame(self.report, *inputs, after=view, previous=topics.DECISION, paced=True)
        self.part = MapPart(self, lambda: self.stage.layers(), self.check, after_load=self.refill)

    def reset(self) -> None:
        self.cells = CellFeed(self, self.forget_map)
        self.stage = StairPerception(self.settings)

    def forget_map(self) -> None:
        """Entrances are places, and outlive the cells' ids."""
        self.check(self.stage.layers())()

    def check(self, saved: Layers) -> Commit:
        stage = StairPerception(self.settings)
        stage.restore(saved)
        return lambda: setattr(self, "stage", stage)

    def refill(self) -> None:
        self.stage.update(self.cells.renew())

    def update(self, update: msg.MapUpdate) -> None:
        cells = self.cells.changes(update)
        self.stage.update(cells)

    def lift(self, frame: msg.Frame, cue: msg.StairCue) -> None:
        self.stage.lift(frame_from_ros(frame), stair_cue_from_ros(cue))

    def report(
        self, update: msg.MapUpdate, where: msg.FramePose, decision: msg.Decision | None
    ) -> None:
        previous = decision_from_ros(decision) if decision else None
        report = self.stage.report(update.frame_id, pose_from_ros(where), previous)
        self.reports.publish(stair_report_to_ros(report, update.header))


def main() -> int:
    return StairPerceptionNode.main()
