"""The semantic memory stage. Features and objects outlive a goal; its POIs do not."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.goals import clean_goal
from crossnav.mapping.key_index import voxel_keys
from crossnav.memory.coverage import Coverage
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.layers import PROBE, check_layers, check_probe
from crossnav.memory.objects import Objects
from crossnav.memory.pois import Pois, RememberedPois
from crossnav.memory.sight import Camera, Noise
from crossnav.memory.spotter import Spotter, Wanted
from crossnav.messages import Decision, MemoryReport, Sighting, StairCue
from crossnav.perception.interfaces import ObjectModels
from crossnav.perception.naming import goal_name
from crossnav.sensing.frame import Frame
from crossnav.storage.container import Layers

if TYPE_CHECKING:
    from crossnav.settings import Settings

NO_CUE = np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class _Goal:
    text: str
    wanted: Wanted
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
        self._coverage, self._objects = Coverage(self._settings), Objects()
        self._spotter = Spotter(self._settings, models)

    def set_goal(self, text: str) -> None:
        goal = clean_goal(text)
        query = self._models.encoder.query(goal)
        wanted = Wanted(goal_name(goal), query, self._models.detector.label_for(goal))
        if self._settings.object_memory:
            pois: Pois = RememberedPois(self._settings, self._map, wanted, self._objects)
        else:
            pois = Pois(self._settings, self._map, query)
            self._coverage = Coverage(self._settings)  # the detector has not looked for this goal
        self._goal = _Goal(goal, wanted, pois)

    def observe(
        self, frame: Frame, cleared: Floats, decision: Decision | None = None
    ) -> tuple[StairCue, MemoryReport]:
        """`cleared` holds all that mapping has cleared since the last call."""
        goal, cue, camera = self._goal, NO_CUE, Camera.of(frame)
        sightings: tuple[Sighting, ...] = ()
        doubt = False  # whether the models must look at what has changed
        if len(cleared):
            gone, doubt = self._forget(voxel_keys(cleared, self._voxel))
            self._coverage.forget((gone + 0.5) * self._voxel)
            doubt |= len(gone) > 0
        wanted = doubt or (decision is not None and decision.attend)
        if looked := self._coverage.admit(camera, frame.pose.feet[2], wanted):
            if len(empty := self._map.seen_empty(camera, self._noise, self._reach)):
                self._forget(empty)
            features = self._models.encoder.encode(frame)
            self._map.fuse(camera, features, self._settings.sighting_range)
            cue = self._stairs.similarity(features).astype(np.float32)
            sought = goal.wanted if goal else None
            sightings = self._spotter.spot(frame, features, sought, self._map, self._objects)
        pois = goal.pois.update(sightings, camera.pose[:3, 3], looked) if goal else ()
        report = MemoryReport(frame.id, sightings, pois, self._objects.things())
        return StairCue(frame.id, cue), report

    def similarity_layer(self, text: str | None = None) -> tuple[Floats, Floats]:
        """Each remembered voxel's centre, and how likely it is to show the text or the goal."""
        if text is not None:
            query = self._models.encoder.query(clean_goal(text))
        elif self._goal is not None:
            query = self._goal.wanted.query
        else:
            return np.zeros((0, 3)), np.zeros(0)
        return self._map.centres(), self._map.similarity(query)

    def layers(self) -> Layers:
        """A copy of the features and the objects, for a map file."""
        return {**self._map.layers(), **self._objects.layers()}

    def check(self, layers: Layers) -> None:
        """Raises what `restore` would."""
        if layers:
            check_layers(layers, self._voxel)
            check_probe(layers["probe"], self._probe)
            Objects.of(layers)

    def restore(self, layers: Layers) -> None:
        """Replaces the features, by none if there are no layers. A goal starts afresh."""
        self.check(layers)
        self._map = FeatureMap(self._voxel, self._probe)
        if layers:
            self._map.restore(layers)
        self._coverage, self._objects = Coverage(self._settings), Objects.of(layers)
        if self._goal is not None:
            self.set_goal(self._goal.text)

    def _forget(self, voxels: Ints) -> tuple[Ints, bool]:
        """Gives the voxels where some thing has gone, and whether a POI is now in doubt."""
        gone = self._map.forget(voxels)
        self._objects.forget((gone + 0.5) * self._voxel)
        return gone, self._goal is not None and self._goal.pois.note_losses()
