"""Live POIs: the recent sightings of the goal, merged by place."""

from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats
from crossnav.memory.settings import MemorySettings
from crossnav.messages import Candidate, Kind, Sighting


@dataclass
class _Track:
    position: Floats
    seen_from: Floats  # the nearest camera position
    sightings: int
    age: int = 0


class LivePois:
    def __init__(self, settings: MemorySettings) -> None:
        self._settings = settings
        self._tracks: list[_Track] = []

    def update(self, sightings: tuple[Sighting, ...], camera: Floats) -> tuple[Candidate, ...]:
        s = self._settings
        for track in self._tracks:
            track.age += 1
        for sighting in sightings:
            if sighting.score >= s.live_score and sighting.similarity >= s.live_similarity:
                self._add(sighting.position, camera)
        self._tracks = [track for track in self._tracks if track.age <= s.live_steps]
        return tuple(
            Candidate(Kind.LIVE_POI, t.position, t.position - t.seen_from, float(t.sightings))
            for t in self._tracks
        )

    def _add(self, position: Floats, camera: Floats) -> None:
        apart = [np.linalg.norm(track.position - position) for track in self._tracks]
        if not apart or min(apart) > self._settings.live_merge_radius:
            self._tracks.append(_Track(position, camera, 1))
            return
        track = self._tracks[int(np.argmin(apart))]
        track.position = (track.position + position) / 2
        if np.linalg.norm(camera - position) < np.linalg.norm(track.seen_from - position):
            track.seen_from = camera
        track.sightings, track.age = track.sightings + 1, 0
