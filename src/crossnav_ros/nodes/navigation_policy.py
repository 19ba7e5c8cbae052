"""Takes goals through the `find_objects` action, and decides where to go."""

from functools import partial

from lifelong_crossnav import msg
from lifelong_crossnav.srv import SetGoal

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.messages import Candidate, Decision, Mode, Regions, TravelCosts
from crossnav.policy.missions import Mission, MissionPolicy
from crossnav.policy.warm_up import warm_up_policy
from crossnav.storage.fit import Fit
from crossnav_ros import layers, topics
from crossnav_ros.backlog import Evidence
from crossnav_ros.clicks import Clicks
from crossnav_ros.conversions import planning, reports
from crossnav_ros.conversions.basics import point_to_ros, stamp_from_ros
from crossnav_ros.conversions.sensing import pose_from_ros
from crossnav_ros.map_keeper import MapKeeper
from crossnav_ros.search_server import STOPPED, SearchServer
from crossnav_ros.stage_node import Layer, StageNode

GUARD_SILENCE = 10**9  # ns without its state, after which it counts as dead


class NavigationPolicyNode(StageNode):
    def __init__(self) -> None:
        super().__init__("navigation_policy")
        self.pace.warm_up(warm_up_policy)
        self.decisions = self.publisher(topics.DECISION)
        self.candidate_layer = Layer(self, topics.CANDIDATE_LAYER)
        self.mode_layer = Layer(self, topics.MODE_LAYER)
        self.guard: msg.GuardState | None = None
        self.subscribe(topics.GUARD_STATE, self.keep_guard_state)
        self.on_each(self.keep_evidence, topics.MEMORY_REPORT)
        inputs = topics.STAIR_REPORT, topics.POSE, topics.MAP_UPDATE
        self.on_frame(self.step, *inputs, after=[topics.MEMORY_REPORT])
        self.searches = SearchServer(self, self.set_goal, lambda: self.stage.cancel())
        self.keeper = MapKeeper(self, self.searches.stop_all)
        Clicks(self)

    def reset(self) -> None:
        self.searches.stop("The graph was reset.")
        self.evidence = Evidence()
        self.map_id: int | None = None
        self.forget_map(None)

    def forget_map(self, mission: Mission | None) -> None:
        self.stage = MissionPolicy(self.settings)
        self.flight: Candidate | None = None
        self.stage.take(mission)

    def advance(self) -> bool:
        return self.searches.advance() or super().advance()

    def set_goal(self, mission: Mission) -> None:
        if isinstance(mission, str):
            response = self.pace.ask(topics.SET_GOAL, SetGoal.Request(goal=mission))
            if response.refusal:
                raise CrossNavError(response.refusal)
            self.evidence.begin_goal(response.first_frame_id)
        self.stage.take(mission)

    def keep_guard_state(self, state: msg.GuardState) -> None:
        known = self.guard.stopped_search if self.guard else 0
        if known != state.stopped_search == self.searches.id:
            self.searches.stop_all(STOPPED)
        self.guard = state

    def keep_evidence(self, report: msg.MemoryReport) -> None:
        self.evidence.add(reports.memory_report_from_ros(report))

    def step(self, stairs: msg.StairReport, where: msg.FramePose, update: msg.MapUpdate) -> None:
        pose, frame_id, header = pose_from_ros(where), update.frame_id, where.header
        if self.map_id not in (None, update.map_id):
            self.forget_map(self.stage.mission)
        self.map_id, fit = update.map_id, Fit(update.fit)
        reloads = fit is Fit.RELOCALISED and self.keeper.reload(update.map_id)
        if self.is_held(stamp_from_ros(header.stamp)):
            decision = Decision(frame_id, Mode.IDLE, flight=self.flight)
        elif reloads or self.keeper.is_loading:
            self.searches.follow(decision := Decision(frame_id, Mode.IDLE, flight=self.flight))
        elif fit.holds_still:
            self.searches.follow(decision := self.stage.refuse(frame_id))
        else:
            decision = self.stage.decide(
                pose,
                reports.map_update_from_ros(update),
                reports.stair_report_from_ros(stairs),
                self.evidence.take(),
                partial(self.travel_costs, frame_id),
            )
            self.searches.follow(decision)  # first, so that a next goal precedes the next frame
        self.flight = decision.flight
        self.decisions.publish(planning.decision_to_ros(decision, header))
        self.candidate_layer.show(lambda: layers.candidate_markers(decision.candidates, header))
        self.mode_layer.show(lambda: layers.mode_marker(decision.mode, pose.camera, header))

    def is_held(self, stamp: int) -> bool:
        """While the guard keeps the robot still, the search must not conclude that it is stuck."""
        if self.guard is None:
            return self.settings.robot.continuous
        silence = abs(stamp - stamp_from_ros(self.guard.header.stamp))
        return bool(self.guard.fault) or silence > GUARD_SILENCE

    def travel_costs(
        self, frame_id: int, start: Floats, regions: Regions, mode: Mode
    ) -> TravelCosts:
        request = planning.regions_to_ros(regions)
        request.frame_id, request.start, request.mode = frame_id, point_to_ros(start), int(mode)
        response = self.pace.ask(topics.GET_TRAVEL_COSTS, request)
        if response.refusal:
            raise CrossNavError(response.refusal)
        return planning.travel_costs_from_ros(response)


def main() -> int:
    return NavigationPolicyNode.main()
