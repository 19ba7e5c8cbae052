"""One goal's POIs: History POIs from the stored features, and Live POIs from recent sightings."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crossnav.arrays import Floats
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.history import history_pois
from crossnav.memory.objects import Objects
from crossnav.memory.presence import Presence
from crossnav.memory.settings import MemorySettings
from crossnav.memory.spotter import Wanted
from crossnav.messages import Candidate, Kind, Sighting
from crossnav.perception.interfaces import Query

RECALL_EVERY = 12  # views
POI_DOUBT = 0.35  # evidence at which an object is as likely to be the goal as not
# The chance of a region whose features match fully: for a goal with no class, and for one that
# the detector has passed over.
REGION_CHANCE = {False: 0.6, True: 0.3}


@dataclass
class _Track:
    position: Floats
    seen_from: Floats  # the nearest camera position
    presence: Presence
    sightings: int = 1
    age: int = 0


class Pois:
    def __init__(self, settings: MemorySettings, features: FeatureMap, query: Query) -> None:
        self._settings, self._features, self._query = settings, features, query
        self._watch = partial(Presence, features, query)
        self._tracks: list[_Track] = []
        self._recall()

    def _recall(self) -> None:
        features = self._features
        field = (features.centres(), features.similarity(self._query), features.seen_from())
        remembered = history_pois(*field, features.voxel_size, self._settings)
        self._history = [(poi, self._watch(poi.position)) for poi in remembered]

    def note_losses(self) -> bool:
        """To be called once voxels are forgotten. Tells whether some POI seems to have gone."""
        for presence in self._presences():
            presence.note_losses()
        return any(presence.gone for presence in self._presences())

    def update(
        self, sightings: tuple[Sighting, ...], camera: Floats, looked: bool = True
    ) -> tuple[Candidate, ...]:
        s = self._settings
        for presence in self._presences():
            if presence.gone:
                presence.look_again()
        self._history = [(poi, presence) for poi, presence in self._history if not presence.gone]
        for track in self._tracks:
            track.age += 1
        for sighting in sightings:
            if sighting.score >= s.live_score and sighting.similarity >= s.live_similarity:
                self._add(sighting.position, camera)
        self._tracks = [t for t in self._tracks if t.age <= s.live_steps and not t.presence.gone]
        live = (
            Candidate(Kind.LIVE_POI, t.position, t.position - t.seen_from, float(t.sightings))
            for t in self._tracks
        )
        return (*live, *(poi for poi, _ in self._history))

    def _presences(self) -> list[Presence]:
        return [track.presence for track in self._tracks] + [pair[1] for pair in self._history]

    def _add(self, position: Floats, camera: Floats) -> None:
        """Sightings are merged by place."""
        apart = [np.linalg.norm(track.position - position) for track in self._tracks]
        if not apart or min(apart) > self._settings.live_merge_radius:
            self._tracks.append(_Track(position, camera, self._watch(position)))
            return
        track = self._tracks[int(np.argmin(apart))]
        track.position, track.presence = (track.position + position) / 2, self._watch(position)
        if np.linalg.norm(camera - position) < np.linalg.norm(track.seen_from - position):
            track.seen_from = camera
        track.sightings, track.age = track.sightings + 1, 0


class RememberedPois(Pois):
    """Live POIs are the remembered objects of the goal's name. Each strength is a chance."""

    def __init__(
        self, settings: MemorySettings, features: FeatureMap, goal: Wanted, objects: Objects
    ) -> None:
        super().__init__(settings, features, goal.query)
        self._goal, self._objects, self._views = goal, objects, 0

    def update(
        self, sightings: tuple[Sighting, ...], camera: Floats, looked: bool = True
    ) -> tuple[Candidate, ...]:
        self._views += looked
        if looked and self._views % RECALL_EVERY == 0:
            self._recall()
        which = np.flatnonzero(self._objects.named(self._goal.name))
        rows, chances = self._objects.rows[which], self._objects.beliefs(which, POI_DOUBT)
        positions, cameras = rows["position"].astype(float), rows["seen_from"]
        pois = [
            Candidate(Kind.LIVE_POI, position, position - seen_from, float(chance))
            for position, seen_from, chance in zip(positions, cameras, chances, strict=True)
        ]
        for region in super().update((), camera):
            chance = REGION_CHANCE[self._goal.label is not None] * region.strength**4
            near = (poi for poi in pois if math.dist(poi.position, region.position) < 1.2)
            if all(poi.strength < chance for poi in near):
                pois.append(replace(region, strength=chance))
        return tuple(pois)
