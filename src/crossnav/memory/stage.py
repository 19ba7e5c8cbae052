"""The semantic memory stage. Features outlive a goal; everything else here starts afresh."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats
from crossnav.goals import clean_goal
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.history import history_pois
from crossnav.memory.live import LivePois
from crossnav.memory.sightings import lift, outline_goal
from crossnav.memory.views import SeenViews
from crossnav.messages import Candidate, Decision, MemoryReport, Sighting, StairCue
from crossnav.perception.interfaces import ObjectModels, Query
from crossnav.sensing.frame import Frame

if TYPE_CHECKING:
    from crossnav.settings import Settings

NO_CUE = np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class _Goal:
    text: str
    query: Query
    label: str | None  # the detector's class for it
    history: tuple[Candidate, ...]
    live: LivePois


class SemanticMemory:
    def __init__(self, settings: "Settings", models: ObjectModels) -> None:
        self._settings = settings.memory
        self._voxel = settings.mapping.voxel_size
        self._models = models
        self._map = FeatureMap(
            self._voxel, settings.memory.sighting_range, models.encoder.dimensions
        )
        self._stairs = models.encoder.query("stairs")
        self._goal: _Goal | None = None
        self._views = self._no_views()

    def set_goal(self, text: str) -> None:
        goal = clean_goal(text)
        query = self._models.encoder.query(goal)
        history = history_pois(*self._map.field(query), self._voxel, self._settings)
        label = self._models.detector.label_for(goal)
        self._goal = _Goal(goal, query, label, history, LivePois(self._settings))
        self._views = self._no_views()

    def observe(
        self, frame: Frame, cleared: Floats, decision: Decision | None = None
    ) -> tuple[StairCue, MemoryReport]:
        self._map.forget(cleared)
        goal, cue = self._goal, NO_CUE
        sightings: tuple[Sighting, ...] = ()
        if self._views.admit(frame, wanted=decision is not None and decision.attend):
            features = self._models.encoder.encode(frame)
            self._map.fuse(frame, features)
            cue = self._stairs.similarity(features).astype(np.float32)
            sightings = self._sight(goal, frame, features) if goal else ()
        pois = goal.live.update(sightings, frame.pose.camera) + goal.history if goal else ()
        return StairCue(frame.id, cue), MemoryReport(frame.id, sightings, pois)

    def similarity_layer(self, text: str | None = None) -> tuple[Floats, Floats]:
        """Each remembered voxel's centre, and how likely it is to show the text or the goal."""
        if text is not None:
            return self._map.field(self._models.encoder.query(clean_goal(text)))[:2]
        return (
            self._map.field(self._goal.query)[:2] if self._goal else (np.zeros((0, 3)), np.zeros(0))
        )

    def _sight(self, goal: _Goal, frame: Frame, features: Floats) -> tuple[Sighting, ...]:
        s = self._settings
        similarity = goal.query.similarity(features)
        found = []
        if goal.label is not None and similarity.max() >= s.detector_hint:
            found = [d for d in self._models.detector.detect(frame) if d.label == goal.label]
        missed = s.outline_missed and all(d.score < s.live_score for d in found)
        if goal.label is None or missed:
            found += outline_goal(goal.text, similarity, s.open_similarity, frame)
        masks = self._models.masker.masks(frame, found) if found else []
        similarity_at = partial(self._map.similarity_at, query=goal.query)
        lifted = (
            lift(frame, detection, mask, s.sighting_range, similarity_at)
            for detection, mask in zip(found, masks, strict=True)
        )
        return tuple(sighting for sighting in lifted if sighting is not None)

    def _no_views(self) -> SeenViews:
        return SeenViews(self._settings.view_spacing, self._settings.view_angle_degrees)
