"""What the features alone tell of a room: its typical things, its floor, and stairs that rise."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage

from crossnav.arrays import Floats
from crossnav.memory.objects import Objects
from crossnav.memory.settings import MemorySettings
from crossnav.memory.sight import Camera
from crossnav.memory.sightings import outline
from crossnav.messages import Sighting
from crossnav.perception.interfaces import Detection, Query
from crossnav.perception.vocabulary import FLOORINGS, LANDMARKS
from crossnav.sensing.frame import Frame

SPACING = 1.3  # m between the things that stand for a stretch of floor
ON_FLOOR = 0.1  # m from the level of the feet
PLAIN, FEWEST_PATCHES = 0.5, 2  # a flooring's similarity
FLAT, ACROSS = 0.01, 10  # m from a plane, and samples across a box


class Landmarks:
    def __init__(self, settings: MemorySettings, query_for: Callable[[str], Query]) -> None:
        self._settings, self._query_for = settings, query_for

    def outlines(self, frame: Frame, features: Floats, known: set[str]) -> Iterator[Detection]:
        """Of all landmarks but the known. The encoder sees things in bare walls; those are left."""
        threshold = self._settings.open_similarity
        for name in (name for name in LANDMARKS if name not in known):
            similarity = self._query_for(name).similarity(features)
            if name == "stairs":
                similarity = _rising(frame, similarity, threshold)
            boxes = outline(name, similarity, threshold, frame)
            yield from (box for box in boxes if not _is_flat(frame, box))

    def note_flooring(self, frame: Frame, features: Floats, objects: Objects) -> None:
        """A glimpse through a door shows a room's floor before it shows any furniture."""
        points = _patch_points(frame, features.shape[:2], self._settings.sighting_range)
        is_floor = np.abs(points[..., 2] - frame.pose.feet[2]) < ON_FLOOR
        for name in FLOORINGS:
            similarity = self._query_for(name).similarity(features)
            plain = is_floor & (similarity > PLAIN)
            for stretch in _stretches(points[plain], similarity[plain], plain.size):
                objects.add(name, stretch, SPACING, 1.0, Camera.of(frame))


def _stretches(points: Floats, similarity: Floats, patches: int) -> Iterator[Sighting]:
    """One for each square of the floor that has some of the points."""
    squares = np.floor(points[:, :2] / SPACING) @ [1, 1 << 24]
    for square in np.unique(squares):
        members, scores = points[squares == square], similarity[squares == square]
        if len(members) >= FEWEST_PATCHES:
            middle = members[np.linalg.norm(members - members.mean(axis=0), axis=1).argmin()]
            yield Sighting(
                middle, middle, float(scores.mean()), len(members) / patches, 1, False, 1
            )


def _rising(frame: Frame, stairs: Floats, threshold: float) -> Floats:
    """The similarity grid without the flights that go down, whose railings stand as high as the
    first steps of one that goes up."""
    regions, _ = ndimage.label(stairs > threshold)
    heights = _patch_points(frame, stairs.shape, np.inf)[..., 2] - frame.pose.feet[2]
    return np.where(np.isin(regions, regions[heights < -ON_FLOOR]), 0.0, stairs)


def _is_flat(frame: Frame, detection: Detection) -> bool:
    left, top, right, bottom = detection.box
    sides = (np.linspace(a, b - 1, ACROSS).astype(int) for a, b in ((top, bottom), (left, right)))
    rows, columns = np.meshgrid(*sides)
    points = frame.points(rows, columns)[frame.depth[rows, columns] > 0]
    return len(points) < 4 or bool(np.linalg.eigvalsh(np.cov(points.T))[0] < FLAT**2)


def _patch_points(frame: Frame, grid: tuple[int, ...], max_range: float) -> Floats:
    """What the middle of each patch sees, or NaN."""
    scale = np.divide(frame.depth.shape, grid)[:, None, None]
    rows, columns = ((np.indices(grid) + 0.5) * scale).astype(int)
    depths = frame.depth[rows, columns, None]
    return np.where((depths > 0) & (depths <= max_range), frame.points(rows, columns), np.nan)
