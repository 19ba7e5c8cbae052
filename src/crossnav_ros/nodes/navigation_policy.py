"""Takes goals through the `find_objects` action, and decides where to go."""

from functools import partial

from lifelong_crossnav import msg
from lifelong_crossnav.srv import SetGoal

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.messages import MemoryReport, Mode, Regions, TravelCosts
from crossnav.policy.stage import NavigationPolicy
from crossnav_ros import layers, topics
from crossnav_ros.conversions import planning, reports
from crossnav_ros.conversions.basics import point_to_ros
from crossnav_ros.conversions.sensing import pose_from_ros
from crossnav_ros.graph_node import run_node
from crossnav_ros.search_server import SearchServer
from crossnav_ros.stage_node import StageNode, show


class NavigationPolicyNode(StageNode):
    def __init__(self) -> None:
        super().__init__("navigation_policy")
        self.decisions = self.publisher(topics.DECISION)
        self.candidate_layer = self.publisher(topics.CANDIDATE_LAYER)
        self.mode_layer = self.publisher(topics.MODE_LAYER)
        inputs = topics.POSE, topics.MAP_UPDATE, topics.STAIR_REPORT, topics.MEMORY_REPORT
        self.on_frame(self.step, *inputs)
        self.searches = SearchServer(self, self.set_goal, lambda: self.stage.cancel())

    def reset(self) -> None:
        self.searches.stop("The graph was reset.")
        self.stage = NavigationPolicy(self.settings)
        self.first_frame_of_goal = 0

    def advance(self) -> bool:
        return self.searches.advance() or super().advance()

    def set_goal(self, text: str) -> None:
        response = self.call(topics.SET_GOAL, SetGoal.Request(goal=text))
        if response.refusal:
            raise CrossNavError(response.refusal)
        self.first_frame_of_goal = response.first_frame_id
        self.stage.set_goal(text)

    def step(
        self,
        where: msg.FramePose,
        update: msg.MapUpdate,
        stairs: msg.StairReport,
        memory: msg.MemoryReport,
    ) -> None:
        pose, frame_id, header = pose_from_ros(where), where.frame_id, where.header
        evidence = reports.memory_report_from_ros(memory)
        if frame_id < self.first_frame_of_goal:  # it was under way when the goal changed
            evidence = MemoryReport(frame_id, (), ())
        decision = self.stage.decide(
            pose,
            reports.map_update_from_ros(update),
            reports.stair_report_from_ros(stairs),
            evidence,
            partial(self.travel_costs, frame_id),
        )
        self.searches.follow(decision)  # first, so that a next goal is set before the next frame
        self.decisions.publish(planning.decision_to_ros(decision, header))
        show(self.candidate_layer, lambda: layers.candidate_markers(decision.candidates, header))
        show(self.mode_layer, lambda: layers.mode_marker(decision.mode, pose.camera, header))

    def travel_costs(
        self, frame_id: int, start: Floats, regions: Regions, mode: Mode
    ) -> TravelCosts:
        request = planning.regions_to_ros(regions)
        request.frame_id, request.start, request.mode = frame_id, point_to_ros(start), int(mode)
        response = self.call(topics.GET_TRAVEL_COSTS, request)
        if response.refusal:
            raise CrossNavError(response.refusal)
        return planning.travel_costs_from_ros(response)


def main() -> int:
    return run_node(NavigationPolicyNode)
