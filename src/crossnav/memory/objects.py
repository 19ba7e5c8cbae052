"""The objects seen so far, of every class, with the evidence for and against each."""

import math
from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from crossnav.arrays import Bools, Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.memory.sight import Camera
from crossnav.messages import Sighting, Thing
from crossnav.perception.interfaces import Detection
from crossnav.perception.vocabulary import FLOORINGS
from crossnav.storage.container import Layers

NAME_BYTES = 64
# One row for each name that an object has been given. Other names at its place are its rivals.
ROW = np.dtype(
    [
        ("name", f"S{NAME_BYTES}"),
        ("position", "f4", 3),  # on its surface, from the best view
        ("seen_from", "f4", 3),
        ("radius", "f4"),
        ("quality", "f4"),  # of the best view
        ("evidence", "f4"),  # up to 1 for each view
        ("last_view", "f4", 6),  # the camera's position and axis
    ]
)
LAYERS = ("object_names", "objects")
NUMBERS = (ROW.itemsize - NAME_BYTES) // 4
SAME_OBJECT, SAME_PLACE = 0.6, 0.35  # m, for one name and for rival names
MOST_EVIDENCE, DOUBT = 4.0, 0.6  # one view alone gives a belief of at most 1 / (1 + DOUBT)
OTHER_VIEW, OTHER_ANGLE = 0.15, math.cos(math.radians(15))  # m, and a cosine
MISS, FADED = 0.75, 0.1  # the share of the evidence that a miss leaves, and the least that is kept
PLAIN_RANGE, PLAIN_VIEW = (0.7, 3.0), 0.35  # m, and the share of the image from its middle
DENIED, DENIAL = 0.4, 0.5  # an agreement, and the share of the evidence that less of it leaves
PLAIN_SHARE = 0.01  # of the image; the features are too coarse to deny anything smaller
GONE_VOXELS = 3
IN_SIGHT = 8.0  # m


class Objects:
    """A view touches only the rows near it, so that its cost is not the building's."""

    def __init__(self, rows: np.ndarray | None = None) -> None:
        self.rows = np.zeros(0, ROW) if rows is None else rows
        self._things = np.array([_thing(row) for row in self.rows], object)

    def add(
        self, name: str, sighting: Sighting, radius: float, agreement: float, camera: Camera
    ) -> float:
        """Takes in a sighting, and gives the belief in the object. A view counts only once.

        `agreement` is what the frame's features say of the name. A box that they deny is a miss.
        """
        weight = max(sighting.score, 0) * agreement
        if (n := self._row_of(name, sighting.position, max(radius, SAME_OBJECT))) is None:
            if weight < FADED:
                return 0.0
            new = np.zeros(1, ROW)
            new["name"], new["last_view"] = _encoded(name), -1e5
            n, self.rows = len(self.rows), np.append(self.rows, new)
            self._things = np.append(self._things, [None])
        row = self.rows[n]
        if _is_other_view(row["last_view"], camera):
            is_denied = agreement < DENIED and sighting.image_share > PLAIN_SHARE
            kept = row["evidence"] * (DENIAL if is_denied else 1)
            row["evidence"] = min(kept + weight, MOST_EVIDENCE)
            row["last_view"] = _view(camera)
        quality = weight * math.sqrt(sighting.image_share) * (0.5 if sighting.at_border else 1)
        if quality >= row["quality"]:
            row["position"], row["seen_from"] = sighting.position, camera.pose[:3, 3]
            row["radius"], row["quality"] = max(radius, row["radius"]), quality
            self._things[n] = _thing(row)
        rivals = self.rows[self._around(row["position"], SAME_PLACE)]
        return float(_beliefs(self.rows[n : n + 1], rivals, DOUBT)[0])

    def note_misses(
        self, camera: Camera, found: list[tuple[str, Detection]], is_asked: Callable[[str], bool]
    ) -> None:
        """Weakens those that were asked for, and lie in plain view with no box of their name."""
        which = self._around(camera.pose[:3, 3], 2 * PLAIN_RANGE[1])
        rows, (height, width) = self.rows[which], camera.depth.shape
        u, v, ahead = _in_image(rows, camera)
        plain = (np.abs(u / width - 0.5) < PLAIN_VIEW) & (np.abs(v / height - 0.5) < PLAIN_VIEW)
        plain &= (ahead > PLAIN_RANGE[0]) & (ahead < PLAIN_RANGE[1])
        plain &= _is_other_view(rows["last_view"], camera)
        plain[plain] = camera.depth[v[plain], u[plain]] > ahead[plain] - 0.1
        for name, detection in found:
            plain &= ~((rows["name"] == _encoded(name)) & _within(detection, u, v))
        missed = [n for n in which[plain] if is_asked(self._things[n].name)]
        self.rows["evidence"][missed] *= MISS
        self.rows["last_view"][missed] = _view(camera)
        self._drop([n for n in missed if self.rows["evidence"][n] < FADED])

    def is_settled(self, name: str, detection: Detection, camera: Camera) -> bool:
        """Whether the box is round an object of which no more evidence is needed."""
        rows = self.rows[self._around(camera.pose[:3, 3], IN_SIGHT)]
        rows = rows[(rows["name"] == _encoded(name)) & (rows["evidence"] > MOST_EVIDENCE / 2)]
        u, v, ahead = _in_image(rows, camera)
        sure = (ahead > 0) & _within(detection, u, v)
        height, width = camera.depth.shape
        depths = camera.depth[v[sure].clip(0, height - 1), u[sure].clip(0, width - 1)]
        return bool((np.abs(depths - ahead[sure]) < SAME_PLACE).any())

    def forget(self, gone: Floats) -> None:
        """Drops the objects where those surface voxels have gone."""
        if len(gone):
            low, high, near = gone.min(axis=0), gone.max(axis=0), 0.25
            which = self._around((low + high) / 2, (high - low).max() / 2 + near)
            lost = (cdist(self.rows["position"][which], gone) < near).sum(axis=1) >= GONE_VOXELS
            self._drop(which[lost].tolist())

    def named(self, name: str) -> Bools:
        return self.rows["name"] == _encoded(name)

    def beliefs(self, which: Ints, doubt: float = DOUBT) -> Floats:
        return _beliefs(self.rows[which], self.rows, doubt)

    def things(self) -> tuple[Thing, ...]:
        return tuple(self._things[self.rows["evidence"] > DOUBT].tolist())

    def layers(self) -> Layers:
        raw = self.rows.view(np.uint8).reshape(len(self.rows), ROW.itemsize)
        numbers = raw[:, NAME_BYTES:].copy().view(np.float32)
        return dict(zip(LAYERS, (raw[:, :NAME_BYTES].copy(), numbers), strict=True))

    @classmethod
    def of(cls, layers: Layers) -> "Objects":
        """The objects in a map's layers, which may have none."""
        if not any(name in layers for name in LAYERS):
            return cls()
        names, numbers = (layers.get(name, np.zeros(0)) for name in LAYERS)
        fits = (names.dtype, names.shape[1:]) == (np.uint8, (NAME_BYTES,))
        fits &= (numbers.dtype, numbers.shape) == (np.float32, (*names.shape[:1], NUMBERS))
        if not fits or not (np.abs(numbers) < 1e6).all() or (numbers[:, 6:9] < 0).any():
            raise CrossNavError("The layers of the objects have a wrong type, shape or number.")
        raw = np.hstack([names, np.ascontiguousarray(numbers).view(np.uint8)])
        return cls(np.ascontiguousarray(raw).view(ROW).ravel())

    def _around(self, point: Floats, reach: float) -> Ints:
        """The rows in a cube."""
        places = self.rows["position"]
        which = np.flatnonzero(np.abs(places[:, 0] - point[0]) < reach)
        return which[(np.abs(places[which] - point) < reach).all(axis=1)]

    def _row_of(self, name: str, position: Floats, radius: float) -> int | None:
        which = self._around(position, IN_SIGHT)
        rows = self.rows[which]
        apart = np.linalg.norm(rows["position"] - position, axis=1)
        same = (rows["name"] == _encoded(name)) & (apart < np.maximum(rows["radius"], radius))
        return int(which[same][apart[same].argmin()]) if same.any() else None

    def _drop(self, which: list[int]) -> None:
        if which:
            self.rows, self._things = np.delete(self.rows, which), np.delete(self._things, which)


def _thing(row: np.void) -> Thing:
    return Thing(row["name"].decode(errors="ignore"), row["position"].astype(float))


def _beliefs(rows: np.ndarray, others: np.ndarray, doubt: float) -> Floats:
    rivals = cdist(rows["position"], others["position"]) < SAME_PLACE
    rivals &= rows["name"][:, None] != others["name"]
    for flooring in FLOORINGS:
        rivals &= others["name"] != _encoded(flooring)
    # Things do stand on and in each other, so only a stronger rival counts, by its lead.
    lead = (rivals * others["evidence"]).max(axis=1, initial=0) - rows["evidence"]
    return rows["evidence"] / (rows["evidence"] + np.maximum(lead, 0) + doubt)


def _is_other_view(last: Floats, camera: Camera) -> Bools:
    now = _view(camera)
    moved = np.linalg.norm(last[..., :3] - now[:3], axis=-1) > OTHER_VIEW
    return moved | (last[..., 3:] @ now[3:] < OTHER_ANGLE)


def _in_image(rows: np.ndarray, camera: Camera) -> tuple[Ints, Ints, Floats]:
    right, down, ahead = ((rows["position"] - camera.pose[:3, 3]) @ camera.pose[:3, :3]).T
    u, v = right / ahead.clip(0.01) * camera.fx, down / ahead.clip(0.01) * camera.fy
    return np.round(u + camera.cx).astype(int), np.round(v + camera.cy).astype(int), ahead


def _encoded(name: str) -> bytes:
    return name.encode()[:NAME_BYTES]


def _view(camera: Camera) -> Floats:
    return np.concatenate([camera.pose[:3, 3], camera.pose[:3, 2]])


def _within(detection: Detection, u: Ints, v: Ints) -> Bools:
    left, top, right, bottom = detection.box
    return (u >= left - 2) & (u < right + 2) & (v >= top - 2) & (v < bottom + 2)
