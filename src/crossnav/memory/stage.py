"""The semantic memory stage. Features outlive a goal; everything else here starts afresh."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.goals import clean_goal
from crossnav.mapping.key_index import voxel_keys
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.layers import PROBE, check_layers, check_probe
from crossnav.memory.pois import Pois
from crossnav.memory.sight import Camera, Noise
from crossnav.memory.sightings import lift, outline_goal
from crossnav.memory.views import SeenViews
from crossnav.messages import Decision, MemoryReport, Sighting, StairCue
from crossnav.perception.interfaces import ObjectModels, Query
from crossnav.sensing.frame import Frame
from crossnav.storage.container import Layers

if TYPE_CHECKING:
    from crossnav.settings import Settings

NO_CUE = np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class _Goal:
    text: str
    query: Query
    label: str | None  # the detector's class for it
    pois: Pois


class SemanticMemory:
    def __init__(self, settings: "Settings", models: ObjectModels) -> None:
        self._settings = settings.memory
        self._voxel, self._reach = settings.mapping.voxel_size, settings.mapping.max_range
        self._noise = Noise.of(settings.sensing)
        self._models = models
        self._probe = models.encoder.query(PROBE).prompts.astype(np.float32)
        self._map = FeatureMap(self._voxel, self._probe)
        self._stairs = models.encoder.query("stairs")
        self._goal: _Goal | None = None
        self._views = SeenViews(self._settings, self._noise)

    def set_goal(self, text: str) -> None:
        goal = clean_goal(text)
        query = self._models.encoder.query(goal)
        label = self._models.detector.label_for(goal)
        self._goal = _Goal(goal, query, label, Pois(self._settings, self._map, query))
        self._views = SeenViews(self._settings, self._noise)

    def observe(
        self, frame: Frame, cleared: Floats, decision: Decision | None = None
    ) -> tuple[StairCue, MemoryReport]:
        """`cleared` holds all that mapping has cleared since the last call."""
        goal, cue, camera = self._goal, NO_CUE, Camera.of(frame)
        sightings: tuple[Sighting, ...] = ()
        doubt = False  # whether the models must look at what has changed
        if len(cleared):
            gone, doubt = self._forget(voxel_keys(cleared, self._voxel))
            self._views.forget((gone + 0.5) * self._voxel)
            doubt |= len(gone) > 0
        if self._views.admit(camera, wanted=doubt or (decision is not None and decision.attend)):
            if len(empty := self._map.seen_empty(camera, self._noise, self._reach)):
                self._forget(empty)
            features = self._models.encoder.encode(frame)
            self._map.fuse(camera, features, self._settings.sighting_range)
            cue = self._stairs.similarity(features).astype(np.float32)
            sightings = self._sight(goal, frame, features) if goal else ()
        pois = goal.pois.update(sightings, camera.pose[:3, 3]) if goal else ()
        return StairCue(frame.id, cue), MemoryReport(frame.id, sightings, pois)

    def similarity_layer(self, text: str | None = None) -> tuple[Floats, Floats]:
        """Each remembered voxel's centre, and how likely it is to show the text or the goal."""
        if text is not None:
            query = self._models.encoder.query(clean_goal(text))
        elif self._goal is not None:
            query = self._goal.query
        else:
            return np.zeros((0, 3)), np.zeros(0)
        return self._map.centres(), self._map.similarity(query)

    def layers(self) -> Layers:
        """A copy of the features, for a map file."""
        return self._map.layers()

    def check(self, layers: Layers) -> None:
        """Raises what `restore` would."""
        if layers:
            check_layers(layers, self._voxel)
            check_probe(layers["probe"], self._probe)

    def restore(self, layers: Layers) -> None:
        """Replaces the features, by none if there are no layers. A goal starts afresh."""
        self.check(layers)
        self._map = FeatureMap(self._voxel, self._probe)
        if layers:
            self._map.restore(layers)
        self._views = SeenViews(self._settings, self._noise)
        if self._goal is not None:
            self.set_goal(self._goal.text)

    def _forget(self, voxels: Ints) -> tuple[Ints, bool]:
        """Gives the voxels where some thing has gone, and whether a POI is now in doubt."""
        gone = self._map.forget(voxels)
        return gone, self._goal is not None and self._goal.pois.note_losses()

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

        def similarity_at(points: Floats) -> Floats:
            return self._map.similarity_at(voxel_keys(points, self._voxel), goal.query)[1]

        lifted = (
            lift(frame, detection, mask, s.sighting_range, similarity_at)
            for detection, mask in zip(found, masks, strict=True)
        )
        return tuple(sighting for sighting in lifted if sighting is not None)
