"""Keeps the voxel map, and publishes what each frame changes."""

from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetCells

from crossnav.mapping.stage import VoxelMapping
from crossnav_ros import layers, topics
from crossnav_ros.conversions.reports import cells_to_ros, map_update_to_ros, stair_report_from_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.graph_node import run_node
from crossnav_ros.stage_node import StageNode, show


class VoxelMappingNode(StageNode):
    def __init__(self) -> None:
        super().__init__("voxel_mapping")
        self.updates = self.publisher(topics.MAP_UPDATE)
        self.layer = self.publisher(topics.VOXEL_LAYER)
        self.on_frame(self.step, topics.FRAME, previous=topics.STAIR_REPORT)
        self.serve(topics.GET_CELLS, self.get_cells)

    def reset(self) -> None:
        self.stage = VoxelMapping(self.settings)

    def step(self, frame: msg.Frame, stairs: msg.StairReport | None) -> None:
        previous = stair_report_from_ros(stairs) if stairs else None
        update = self.stage.integrate(frame_from_ros(frame), previous)
        self.updates.publish(map_update_to_ros(update, frame.header))
        show(self.layer, lambda: layers.voxel_cloud(*self.stage.voxels(), frame.header))

    def get_cells(self, _: GetCells.Request, response: GetCells.Response) -> GetCells.Response:
        response.cells = cells_to_ros(self.stage.snapshot())
        return response


def main() -> int:
    return run_node(VoxelMappingNode)
