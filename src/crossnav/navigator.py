"""The six stages in one process."""

from pathlib import Path

from crossnav.arrays import Floats
from crossnav.goals import clean_goal
from crossnav.mapping.lasting import LastingMapping
from crossnav.memory.stage import SemanticMemory
from crossnav.messages import Command, Decision, MapUpdate, StairReport
from crossnav.perception.interfaces import ObjectModels, StairSegmenter
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.planning.stage import Planner
from crossnav.policy.missions import MissionPolicy, clean_place
from crossnav.sensing.frame import Frame, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings, load_settings
from crossnav.stairs.stage import StairPerception
from crossnav.storage.container import Layers
from crossnav.storage.fit import Fit
from crossnav.storage.map_file import FEATURES, GEOMETRY, ROUTES, STAIRS, naming
from crossnav.storage.stages import load_stages, restore_both, save_stages


class Navigator:
    """Finds one goal after another, and keeps what it has learnt of the building."""

    def __init__(
        self,
        settings: Settings | None = None,
        models: ObjectModels | None = None,
        segmenter: StairSegmenter | None = None,
    ) -> None:
        settings = settings or load_settings()
        if models is None:
            models = load_object_models(settings.perception)
            segmenter = segmenter or load_stair_segmenter(settings.perception)
        self.settings, self._segmenter = settings, segmenter
        self.ingest = Ingest(settings)
        self.mapping = LastingMapping(settings)
        self.memory = SemanticMemory(settings, models)
        self._loaded: dict[str, Layers] = {}  # a map that the camera has yet to confirm
        self._start_afresh(StairPerception(settings, segmenter), Planner(settings))

    def _start_afresh(self, stairs: StairPerception, planner: Planner) -> None:
        """With new stages that follow the map."""
        self.stairs, self.policy, self.planner = stairs, MissionPolicy(self.settings), planner
        # The stages' answers to the latest frame.
        self.update: MapUpdate | None = None
        self.stair_report: StairReport | None = None
        self.decision: Decision | None = None

    def set_goal(self, text: str) -> None:
        goal = clean_goal(text)
        self.memory.set_goal(goal)
        self.policy.set_goal(goal)

    def go_to(self, point: Floats) -> None:
        """In the place of a goal: a point of the map frame, on the ground or on a thing."""
        self.policy.take(clean_place(point))

    def save_map(self, path: Path) -> None:
        with naming(path, "save"):
            self.mapping.fit.check_saving()
        stages = {
            GEOMETRY: self.mapping.layers(),
            FEATURES: self.memory.layers(),
            STAIRS: self.stairs.layers(),
            ROUTES: self.planner.layers(),
        }
        save_stages(path, self.settings, stages)

    def load_map(self, path: Path) -> None:
        """Replaces the map and ends any search, or raises and changes nothing."""
        stages = load_stages(path, self.settings)
        with naming(path):
            self._restore(stages)

    def _restore(self, stages: dict[str, Layers]) -> None:
        stairs, planner = StairPerception(self.settings, self._segmenter), Planner(self.settings)
        stairs.restore(stages[STAIRS])
        planner.restore(stages[ROUTES])
        restore_both(self.mapping, stages[GEOMETRY], self.memory, stages[FEATURES])
        self._loaded, cells = stages, self.mapping.snapshot()
        stairs.update(cells)
        planner.update(cells)
        self._start_afresh(stairs, planner)

    def step(self, observation: Observation) -> Command:
        frame = self.ingest.process(observation)
        self.update = update = self._integrate(frame)
        if self.mapping.fit.holds_still:
            self.decision = self.policy.refuse(frame.id)
            return self.planner.act(frame.pose, self.decision)
        cue, evidence = self.memory.observe(frame, update.cleared, self.decision)
        self.stair_report = self.stairs.observe(frame, cue, update.cells, self.decision)
        self.planner.update(update.cells)
        self.decision = self.policy.decide(
            frame.pose, update, self.stair_report, evidence, self.planner.travel_costs
        )
        return self.planner.act(frame.pose, self.decision)

    def _integrate(self, frame: Frame) -> MapUpdate:
        update = self.mapping.integrate(frame, self.stair_report)
        if self.mapping.fit is Fit.RELOCALISED:
            mission = self.policy.mission
            self._restore(self._loaded)
            self.policy.take(mission)
            update = self.mapping.integrate(frame)
        if self.mapping.fit is Fit.SOUND:
            self._loaded = {}
        return update
