"""Keeps the voxel map, and publishes what each frame changes."""

import secrets
from collections import deque

from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetCells

from crossnav.driving.warm_up import warm_up
from crossnav.mapping.lasting import LastingMapping
from crossnav.storage.container import Layers
from crossnav.storage.fit import CONTRADICTION, Fit
from crossnav_ros import layers, topics
from crossnav_ros.conversions.reports import cells_to_ros, map_update_to_ros, stair_report_from_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.diagnostics import Health
from crossnav_ros.floor_layers import FloorLayers
from crossnav_ros.map_part import Commit, MapPart
from crossnav_ros.stage_node import Layer, StageNode


class VoxelMappingNode(StageNode):
    def __init__(self) -> None:
        super().__init__("voxel_mapping")
        self.pace.warm_up(lambda: warm_up(self.settings))
        self.updates = self.publisher(topics.MAP_UPDATE)
        self.layer = Layer(self, topics.VOXEL_LAYER)
        self.on_each(self.keep_changes, topics.STAIR_REPORT)
        self.on_frame(self.step, self.pace.geometry, previous=topics.STAIR_REPORT)
        self.serve(topics.GET_CELLS, self.get_cells)
        self.part = MapPart(self, lambda: self.stage.layers(), self.check, fit=self.fit)
        FloorLayers(self, lambda: self.stage.voxels(), lambda: (self.map_id, self.version))
        self.diagnostics.sources.append(self.health)

    def reset(self) -> None:
        self.adopt(LastingMapping(self.settings), version=0)

    def adopt(self, stage: LastingMapping, version: int) -> None:
        self.stage = stage
        self.stairs: deque[msg.StairReport] = deque()
        self.map_id, self.version = secrets.randbits(64), version

    def check(self, saved: Layers) -> Commit:
        stage = LastingMapping(self.settings)
        stage.restore(saved)
        return lambda: self.adopt(stage, version=1)  # an update that everyone has missed

    def fit(self) -> Fit:
        return self.stage.fit

    def health(self) -> Health:
        return Health(problems=[CONTRADICTION] if self.fit() is Fit.CONTRADICTED else [])

    def keep_changes(self, stairs: msg.StairReport) -> None:
        if stairs.promoted or stairs.rejected:
            self.stairs.append(stairs)

    def step(self, frame: msg.Frame, _: msg.StairReport | None) -> None:
        before = self.fit()
        stairs = stair_report_from_ros(self.stairs.popleft()) if self.stairs else None
        update = map_update_to_ros(
            self.stage.integrate(frame_from_ros(frame), stairs), frame.header
        )
        self.version += 1
        update.map_id, update.version, update.fit = self.map_id, self.version, int(self.fit())
        self.updates.publish(update)
        if before is not self.fit() is Fit.CONTRADICTED:
            self.get_logger().error(CONTRADICTION)
        self.layer.show(lambda: layers.voxel_cloud(*self.stage.voxels(), frame.header))

    def get_cells(self, _: GetCells.Request, __: GetCells.Response) -> GetCells.Response:
        cells = cells_to_ros(self.stage.snapshot())
        return GetCells.Response(cells=cells, map_id=self.map_id, version=self.version)


def main() -> int:
    return VoxelMappingNode.main()
