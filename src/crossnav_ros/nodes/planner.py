"""Keeps the walkable graph, serves travel costs and paths, and chooses each move."""

from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetPath, GetTravelCosts
from rclpy import Future

from crossnav.driving.warm_up import warm_up
from crossnav.errors import CrossNavError
from crossnav.planning.stage import Planner
from crossnav.storage.container import Layers
from crossnav_ros import layers, topics
from crossnav_ros.cell_feed import CellFeed
from crossnav_ros.control_loop import ControlLoop
from crossnav_ros.conversions import planning
from crossnav_ros.conversions.basics import point_from_ros, point_to_ros
from crossnav_ros.conversions.sensing import pose_from_ros
from crossnav_ros.map_part import Commit, MapPart
from crossnav_ros.stage_node import Layer, StageNode


class PlannerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("planner")
        self.pace.warm_up(lambda: warm_up(self.settings))
        self.commands = self.publisher(topics.COMMAND)
        self.layer = Layer(self, topics.PATH_LAYER)
        self.next_change = Future(executor=self.spinner)
        self.on_each(self.update, topics.MAP_UPDATE)
        self.on_frame(self.act, topics.DECISION, topics.POSE, after=[topics.MAP_UPDATE])
        self.serve(topics.GET_TRAVEL_COSTS, self.get_travel_costs)
        self.serve(topics.GET_PATH, self.get_path)
        self.part = MapPart(self, lambda: self.stage.layers(), self.check, after_load=self.refill)
        if self.settings.robot.continuous:
            ControlLoop(self, lambda: self.stage)

    def reset(self) -> None:
        self.cells = CellFeed(self, self.forget_map)
        self.forget_map()

    def forget_map(self) -> None:
        self.stage = Planner(self.settings)
        self.mapped_frames = 0

    def check(self, saved: Layers) -> Commit:
        stage = Planner(self.settings)
        stage.restore(saved)
        return lambda: setattr(self, "stage", stage)

    def refill(self) -> None:
        self.stage.update(self.cells.renew())

    def update(self, update: msg.MapUpdate) -> None:
        cells = self.cells.changes(update)
        self.stage.update(cells)
        self.mapped_frames = update.frame_id + 1
        change, self.next_change = self.next_change, Future(executor=self.spinner)
        change.set_result(True)
        self.spinner.wake()

    def act(self, decision: msg.Decision, where: msg.FramePose) -> None:
        command = self.stage.act(pose_from_ros(where), planning.decision_from_ros(decision))
        self.commands.publish(planning.command_to_ros(command, where.header))
        self.layer.show(lambda: layers.path_line(command.path, where.header))

    async def get_travel_costs(
        self, request: GetTravelCosts.Request, _: GetTravelCosts.Response
    ) -> GetTravelCosts.Response:
        try:
            regions, mode = planning.regions_from_ros(request), planning.mode_from_ros(request.mode)
        except CrossNavError as error:
            return GetTravelCosts.Response(refusal=str(error))
        while self.mapped_frames <= request.frame_id:  # the request overtook the map's update
            await self.next_change
        costs = self.stage.travel_costs(point_from_ros(request.start), regions, mode)
        return planning.travel_costs_to_ros(costs)

    def get_path(self, request: GetPath.Request, _: GetPath.Response) -> GetPath.Response:
        try:
            mode = planning.mode_from_ros(request.mode)
        except CrossNavError as error:
            return GetPath.Response(refusal=str(error))
        path = self.stage.path(point_from_ros(request.start), point_from_ros(request.target), mode)
        return GetPath.Response(path=[point_to_ros(point) for point in path])


def main() -> int:
    return PlannerNode.main()
