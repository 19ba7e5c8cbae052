"""Runs the detector on a frame, and turns what it finds into sightings and remembered objects."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.mapping.key_index import voxel_keys
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.landmarks import Landmarks
from crossnav.memory.near_side import near_side
from crossnav.memory.objects import Objects
from crossnav.memory.settings import MemorySettings
from crossnav.memory.sight import Camera
from crossnav.memory.sightings import better_half, lift, outline
from crossnav.messages import Sighting
from crossnav.perception.interfaces import Detection, ObjectModels, Query
from crossnav.perception.naming import category_name
from crossnav.perception.vocabulary import LANDMARKS
from crossnav.sensing.frame import Frame
from crossnav.sensing.sampling import sample

BUILDING = {"wall", "floor", "ceiling", "door_frame", "railing", "window"}
# A goal that has no class must win on the features alone, which share their vote among things
# that look alike. Its odds are raised: for evidence, and for a find the more, the longer nothing
# plainer has turned up.
OPEN_ODDS, FIND_ODDS, PATIENCE = 2.7, (1.5, 6.0), 200  # the last in views
# For a goal with a class, the weaker the box, the surer the features must be: their odds are
# multiplied by this power of its score.
WEAK_BOX, WEAKEST = 4, 0.1
OTHERS_ACROSS = 16  # samples across the mask of something that is not the goal


class Wanted(NamedTuple):
    name: str
    query: Query
    label: str | None  # the detector's class for it


class Spotter:
    def __init__(self, settings: MemorySettings, models: ObjectModels) -> None:
        self._settings, self._models = settings, models
        self._query_for = cache(models.encoder.query)
        self._landmarks = Landmarks(settings, self._query_for)
        self._goal: Wanted | None = None
        self._views = 0  # in the search for it

    def spot(
        self,
        frame: Frame,
        features: Floats,
        goal: Wanted | None,
        fused: FeatureMap,
        objects: Objects,
    ) -> tuple[Sighting, ...]:
        """The sightings of the goal. With an object memory, all classes go into `objects`."""
        s, camera, grid = self._settings, Camera.of(frame), features.shape[:2]
        self._goal, self._views = goal, self._views + 1 if goal is self._goal else 0
        found = self._detections(frame, features, goal)
        if s.object_memory and not all(map(self._models.detector.label_for, LANDMARKS)):
            known = {category_name(d.label) for d in found if d.score >= s.live_score}
            found += self._landmarks.outlines(frame, features, known | {goal.name if goal else ""})
            self._landmarks.note_flooring(frame, features, objects)
        names = {goal.label: goal.name} if goal else {}
        named = [(names.get(d.label) or category_name(d.label), d) for d in found]
        kept = [
            (name, detection)
            for name, detection in named
            if (goal and name == goal.name)
            or (name not in BUILDING and not objects.is_settled(name, detection, camera))
        ]
        masks = self._models.masker.masks(frame, [pair[1] for pair in kept]) if kept else []
        sightings = []
        for (name, detection), mask in zip(kept, masks, strict=True):
            wanted = goal if goal and name == goal.name else None
            samples = sample(frame, s.sighting_range, mask, None if wanted else OTHERS_ACROSS)
            if (sighting := lift(frame, detection, mask, samples)) is None:
                continue
            query = wanted.query if wanted else self._query_for(name)
            patches = np.ravel_multi_index(samples.grid_cells(grid), grid)
            patches, patch = np.unique(patches, return_inverse=True)
            shows = query.similarity(features.reshape(-1, features.shape[2])[patches])
            if s.object_memory:
                agreement = _raised(better_half(shows), self._odds(wanted))
                spread = np.linalg.norm((samples.points - sighting.position)[:, :2], axis=1)
                radius = float(np.sort(spread)[len(spread) * 4 // 5])
                belief = objects.add(name, sighting, radius, agreement, camera)
                sighting = replace(sighting, belief=belief)
            if wanted:
                stored = fused.similarity_at(voxel_keys(samples.points, fused.voxel_size), query)[1]
                similarity = _raised(better_half(stored), self._find_odds(wanted, detection))
                nearest = near_side(frame, detection.box, samples.points, shows[patch])
                sightings.append(replace(sighting, nearest=nearest, similarity=similarity))
        if s.object_memory:
            objects.note_misses(camera, named, self._is_looked_for)
        return tuple(sightings)

    def _is_looked_for(self, name: str) -> bool:
        """The stairs' cue comes and goes too much for its absence to tell."""
        is_goal = self._goal is not None and name == self._goal.name
        is_landmark = name in LANDMARKS and name != "stairs"
        return is_goal or is_landmark or self._models.detector.label_for(name) is not None

    def _odds(self, goal: Wanted | None) -> float:
        return OPEN_ODDS if goal and goal.label is None and self._settings.object_memory else 1.0

    def _find_odds(self, goal: Wanted, detection: Detection) -> float:
        if not self._settings.object_memory:
            return 1.0
        if goal.label is None:
            return float(np.interp(self._views, (0, PATIENCE), FIND_ODDS))
        return max(detection.score, WEAKEST) ** WEAK_BOX

    def _detections(self, frame: Frame, features: Floats, goal: Wanted | None) -> list[Detection]:
        s, detector = self._settings, self._models.detector
        found = list(detector.detect(frame)) if s.object_memory else []
        if goal is None:
            return found
        similarity = goal.query.similarity(features)
        if not s.object_memory and goal.label is not None and similarity.max() >= s.detector_hint:
            found = [d for d in detector.detect(frame) if d.label == goal.label]
        boxed = any(d.label == goal.label and d.score >= s.live_score for d in found)
        if goal.label is None or (s.outline_missed and not boxed):
            similarity = _raised(similarity, self._odds(goal))
            found += outline(goal.name, similarity, s.open_similarity, frame)
        return found


def _raised(chance: Any, odds: float) -> Any:
    return odds * chance / (1 + (odds - 1) * chance)
