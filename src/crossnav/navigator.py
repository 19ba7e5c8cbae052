"""The six stages in one process."""

from pathlib import Path

from crossnav.goals import clean_goal
from crossnav.mapping.stage import VoxelMapping
from crossnav.memory.stage import SemanticMemory
from crossnav.messages import Command, Decision, MapUpdate, StairReport
from crossnav.perception.interfaces import ObjectModels, StairSegmenter
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.planning.stage import Planner
from crossnav.policy.stage import NavigationPolicy
from crossnav.sensing.frame import Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings, load_settings
from crossnav.stairs.stage import StairPerception
from crossnav.storage.stages import load_map, save_map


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
        self.mapping = VoxelMapping(settings)
        self.memory = SemanticMemory(settings, models)
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Makes the stages that follow the map."""
        self.stairs = StairPerception(self.settings, self._segmenter)
        self.policy = NavigationPolicy(self.settings)
        self.planner = Planner(self.settings)
        # The stages' answers to the latest frame.
        self.update: MapUpdate | None = None
        self.stair_report: StairReport | None = None
        self.decision: Decision | None = None

    def set_goal(self, text: str) -> None:
        goal = clean_goal(text)
        self.memory.set_goal(goal)
        self.policy.set_goal(goal)

    def save_map(self, path: Path) -> None:
        save_map(path, self.settings, self.mapping, self.memory)

    def load_map(self, path: Path) -> None:
        """Replaces the map and ends any search, or raises and changes nothing."""
        load_map(path, self.settings, self.mapping, self.memory)
        self._start_afresh()
        cells = self.mapping.snapshot()
        self.stairs.update(cells)
        self.planner.update(cells)

    def step(self, observation: Observation) -> Command:
        frame = self.ingest.process(observation)
        self.update = update = self.mapping.integrate(frame, self.stair_report)
        cue, evidence = self.memory.observe(frame, update.cleared, self.decision)
        self.stair_report = self.stairs.observe(frame, cue, update.cells, self.decision)
        self.planner.update(update.cells)
        self.decision = self.policy.decide(
            frame.pose, update, self.stair_report, evidence, self.planner.travel_costs
        )
        return self.planner.act(frame.pose, self.decision)
