"""One goal's POIs: History POIs from the stored features, and Live POIs from recent sightings."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crossnav.arrays import Floats
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.history import history_pois
from crossnav.memory.presence import Presence
from crossnav.memory.settings import MemorySettings
from crossnav.messages import Candidate, Kind, Sighting
from crossnav.perception.interfaces import Query


@dataclass
class _Track:
    position: Floats
    seen_from: Floats  # the nearest camera position
    presence: Presence
    sightings: int = 1
    age: int = 0


class Pois:
    def __init__(self, settings: MemorySettings, features: FeatureMap, query: Query) -> None:
        self._settings = settings
        self._watch = partial(Presence, features, query)
        field = (features.centres(), features.similarity(query), features.seen_from())
        remembered = history_pois(*field, features.voxel_size, settings)
        self._history = [(poi, self._watch(poi.position)) for poi in remembered]
        self._tracks: list[_Track] = []

    def note_losses(self) -> bool:
        """To be called once voxels are forgotten. Tells whether some POI seems to have gone."""
        for presence in self._presences():
            presence.note_losses()
        return any(presence.gone for presence in self._presences())

    def update(self, sightings: tuple[Sighting, ...], camera: Floats) -> tuple[Candidate, ...]:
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
