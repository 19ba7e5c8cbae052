"""Runs the models, remembers what was seen where, and answers text queries."""

import numpy as np
from lifelong_crossnav import msg
from lifelong_crossnav.srv import QueryMemory, SetGoal, ShowText

from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.memory.stage import SemanticMemory
from crossnav.memory.warm_up import warm_up_memory
from crossnav.messages import StairCue
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.storage.container import Layers
from crossnav_ros import layers, topics
from crossnav_ros.backlog import ClearedVoxels
from crossnav_ros.conversions.basics import array_from_ros, array_to_ros, point_to_ros
from crossnav_ros.conversions.planning import decision_from_ros
from crossnav_ros.conversions.reports import memory_report_to_ros, stair_cue_to_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.map_part import Commit, MapPart
from crossnav_ros.stage_node import Layer, StageNode
from crossnav_ros.text_layer import show_text


class SemanticMemoryNode(StageNode):
    """A stair segmenter runs here too, so that no other node ever waits for a model."""

    def __init__(self) -> None:
        super().__init__("semantic_memory")
        self.models = load_object_models(self.settings.perception)
        self.segmenter = load_stair_segmenter(self.settings.perception)
        self.pace.warm_up(warm_up_memory)
        self.has_had_goal = False
        self.cues = self.publisher(topics.STAIR_CUE)
        self.reports = self.publisher(topics.MEMORY_REPORT)
        self.layer = Layer(self, topics.SIMILARITY_LAYER)
        self.image_layer = Layer(self, topics.IMAGE_LAYER)
        self.text_layer = self.publisher(topics.TEXT_LAYER)
        self.subscribe(topics.SEARCH, self.catch_up)
        self.on_each(self.keep_cleared, topics.MAP_UPDATE)
        self.on_frame(self.step, topics.FRAME, after=[topics.MAP_UPDATE], previous=topics.DECISION)
        self.serve(topics.SET_GOAL, self.set_goal)
        self.serve(topics.QUERY_MEMORY, self.query)
        self.serve(topics.SHOW_TEXT, self.show_text)
        self.part = MapPart(self, lambda: self.stage.layers(), self.check)

    def reset(self) -> None:
        self.stage = SemanticMemory(self.settings, self.models)
        self.cleared = ClearedVoxels()
        self.next_frame_id = 0

    def check(self, saved: Layers) -> Commit:
        def commit() -> None:
            self.stage.restore(saved)
            self.cleared = ClearedVoxels()

        self.stage.check(saved)
        return commit

    def keep_cleared(self, update: msg.MapUpdate) -> None:
        self.cleared.add(array_from_ros(update.cleared, 3))

    def step(self, message: msg.Frame, decision: msg.Decision | None) -> None:
        frame, header = frame_from_ros(message), message.header
        previous = decision_from_ros(decision) if decision else None
        with self.pace.slow_work():
            cue, report = self.stage.observe(frame, self.cleared.take(), previous)
            if self.segmenter is not None:
                cue = StairCue(frame.id, self.segmenter.stairs(frame))
        self.next_frame_id = frame.id + 1
        self.cues.publish(stair_cue_to_ros(cue, header))
        self.reports.publish(memory_report_to_ros(report, header))
        self.layer.show(lambda: layers.similarity_cloud(*self.stage.similarity_layer(), header))
        self.image_layer.show(lambda: message.colour)

    def catch_up(self, search: msg.Search) -> None:
        """After a restart, the policy has set its goal already."""
        if search.goal and not self.has_had_goal:
            self.set_goal(SetGoal.Request(goal=search.goal), SetGoal.Response())

    def set_goal(self, request: SetGoal.Request, response: SetGoal.Response) -> SetGoal.Response:
        self.has_had_goal = True
        try:
            with self.pace.slow_work():
                self.stage.set_goal(clean_goal(request.goal))
        except CrossNavError as error:
            response.refusal = str(error)
        response.first_frame_id = self.next_frame_id
        return response

    def query(
        self, request: QueryMemory.Request, response: QueryMemory.Response
    ) -> QueryMemory.Response:
        try:
            with self.pace.slow_work():
                centres, scores = self.stage.similarity_layer(clean_goal(request.text))
        except CrossNavError as error:
            return QueryMemory.Response(refusal=str(error))
        best = np.argsort(-scores, kind="stable")[: request.count]
        response.positions = [point_to_ros(centre) for centre in centres[best]]
        response.scores = array_to_ros(scores[best], np.float32)
        return response

    def show_text(self, request: ShowText.Request, _: ShowText.Response) -> ShowText.Response:
        with self.pace.slow_work():
            header = self.header(self.settings.robot.map_frame)
            return show_text(request.text, self.stage.similarity_layer, self.text_layer, header)


def main() -> int:
    return SemanticMemoryNode.main()
