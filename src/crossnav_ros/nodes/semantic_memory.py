"""Runs the models, remembers what was seen where, and answers text queries."""

import numpy as np
from lifelong_crossnav import msg
from lifelong_crossnav.srv import QueryMemory, SetGoal

from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.memory.stage import SemanticMemory
from crossnav.perception.loading import load_object_models
from crossnav_ros import layers, topics
from crossnav_ros.conversions.basics import array_from_ros, array_to_ros, point_to_ros
from crossnav_ros.conversions.planning import decision_from_ros
from crossnav_ros.conversions.reports import memory_report_to_ros, stair_cue_to_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.graph_node import run_node
from crossnav_ros.stage_node import StageNode, show


class SemanticMemoryNode(StageNode):
    def __init__(self) -> None:
        super().__init__("semantic_memory")
        self.models = load_object_models(self.settings.perception)
        self.cues = self.publisher(topics.STAIR_CUE)
        self.reports = self.publisher(topics.MEMORY_REPORT)
        self.layer = self.publisher(topics.SIMILARITY_LAYER)
        self.on_frame(self.step, topics.FRAME, topics.MAP_UPDATE, previous=topics.DECISION)
        self.serve(topics.SET_GOAL, self.set_goal)
        self.serve(topics.QUERY_MEMORY, self.query)

    def reset(self) -> None:
        self.stage = SemanticMemory(self.settings, self.models)
        self.next_frame_id = 0

    def step(self, frame: msg.Frame, update: msg.MapUpdate, decision: msg.Decision | None) -> None:
        previous = decision_from_ros(decision) if decision else None
        cleared = array_from_ros(update.cleared, 3)
        cue, report = self.stage.observe(frame_from_ros(frame), cleared, previous)
        self.next_frame_id = frame.frame_id + 1
        header = frame.header
        self.cues.publish(stair_cue_to_ros(cue, header))
        self.reports.publish(memory_report_to_ros(report, header))
        show(self.layer, lambda: layers.similarity_cloud(*self.stage.similarity_layer(), header))

    def set_goal(self, request: SetGoal.Request, response: SetGoal.Response) -> SetGoal.Response:
        try:
            self.stage.set_goal(clean_goal(request.goal))
        except CrossNavError as error:
            response.refusal = str(error)
        response.first_frame_id = self.next_frame_id
        return response

    def query(
        self, request: QueryMemory.Request, response: QueryMemory.Response
    ) -> QueryMemory.Response:
        try:
            centres, scores = self.stage.similarity_layer(clean_goal(request.text))
        except CrossNavError as error:
            return QueryMemory.Response(refusal=str(error))
        best = np.argsort(-scores, kind="stable")[: request.count]
        response.positions = [point_to_ros(centre) for centre in centres[best]]
        response.scores = array_to_ros(scores[best], np.float32)
        return response


def main() -> int:
    return run_node(SemanticMemoryNode)
