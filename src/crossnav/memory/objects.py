"""The objects seen so far, of every class, with the evidence for and against each."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from crossnav.arrays import Bools, Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.memory.sight import Camera
from crossnav.messages import Sighting, Thing
from crossnav.perception.interfaces import Detection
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


class Objects:
    def __init__(self) -> None:
        self.rows = np.zeros(0, ROW)
        self._things: tuple[Thing, ...] | None = None

    def add(
        self, name: str, sighting: Sighting, radius: float, agreement: float, camera: Camera
    ) -> float:
        """Takes in a sighting, and gives the belief in the object. A view counts only once.

        `agreement` is what the frame's features say of the name. A box that they deny is a miss.
        """
        rows, self._things = self.rows, None
        weight = max(sighting.score, 0) * agreement
        apart = np.linalg.norm(rows["position"] - sighting.position, axis=1)
        same = self.named(name) & (apart < np.maximum(rows["radius"], max(radius, SAME_OBJECT)))
        if not same.any():
            if weight < FADED:
                return 0.0
            self.rows = rows = np.append(rows, np.zeros(1, ROW))
            rows["name"][-1], rows["last_view"][-1] = _encoded(name), -1e5
        n = int(np.where(same, apart, np.inf).argmin()) if same.any() else len(rows) - 1
        row = rows[n]
        if self._is_other_view(camera)[n]:
            is_denied = agreement < DENIED and sighting.image_share > PLAIN_SHARE
            kept = row["evidence"] * (DENIAL if is_denied else 1)
            row["evidence"] = min(kept + weight, MOST_EVIDENCE)
            row["last_view"] = _view(camera)
        quality = weight * math.sqrt(sighting.image_share) * (0.5 if sighting.at_border else 1)
        if quality >= row["quality"]:
            row["position"], row["seen_from"] = sighting.position, camera.pose[:3, 3]
            row["radius"], row["quality"] = max(radius, row["radius"]), quality
        return float(self.beliefs(np.array([n]))[0])

    def note_misses(self, camera: Camera, found: list[tuple[str, Detection]], asked: Bools) -> None:
        """Weakens those of the `asked` rows that lie in plain view with no box of their name."""
        rows, (height, width) = self.rows, camera.depth.shape
        u, v, ahead = self._in_image(camera)
        plain = (np.abs(u / width - 0.5) < PLAIN_VIEW) & (np.abs(v / height - 0.5) < PLAIN_VIEW)
        plain &= asked & (ahead > PLAIN_RANGE[0]) & (ahead < PLAIN_RANGE[1])
        plain &= self._is_other_view(camera)
        plain[plain] = camera.depth[v[plain], u[plain]] > ahead[plain] - 0.1
        for name, detection in found:
            plain &= ~(self.named(name) & _within(detection, u, v))
        if plain.any():
            rows["evidence"][plain] *= MISS
            rows["last_view"][plain] = _view(camera)
            self._drop(plain & (rows["evidence"] < FADED))

    def is_settled(self, name: str, detection: Detection, camera: Camera) -> bool:
        """Whether the box is round an object of which no more evidence is needed."""
        u, v, ahead = self._in_image(camera)
        sure = self.named(name) & (self.rows["evidence"] > MOST_EVIDENCE / 2) & (ahead > 0)
        sure &= _within(detection, u, v)
        height, width = camera.depth.shape
        depths = camera.depth[v[sure].clip(0, height - 1), u[sure].clip(0, width - 1)]
        return bool((np.abs(depths - ahead[sure]) < SAME_PLACE).any())

    def forget(self, gone: Floats) -> None:
        """Drops the objects where those surface voxels have gone."""
        if len(gone):
            places, near = self.rows["position"], 0.25
            lost = ((places > gone.min(axis=0) - near) & (places < gone.max(axis=0) + near)).all(1)
            lost[lost] = (cdist(places[lost], gone) < near).sum(axis=1) >= GONE_VOXELS
            if lost.any():
                self._drop(lost)

    def names(self) -> set[str]:
        return {name.decode(errors="ignore") for name in set(self.rows["name"].tolist())}

    def named(self, name: str) -> Bools:
        return self.rows["name"] == _encoded(name)

    def beliefs(self, which: Ints, doubt: float = DOUBT) -> Floats:
        rows, evidence = self.rows, self.rows["evidence"]
        apart = np.linalg.norm(rows["position"][which, None] - rows["position"], axis=2)
        rivals = (apart < SAME_PLACE) & (rows["name"][which, None] != rows["name"])
        # Things do stand on and in each other, so only a stronger rival counts, by its lead.
        lead = (rivals * evidence).max(axis=1, initial=0) - evidence[which]
        return evidence[which] / (evidence[which] + np.maximum(lead, 0) + doubt)

    def things(self) -> tuple[Thing, ...]:
        if self._things is None:
            sure = self.rows[self.rows["evidence"] > DOUBT]
            names = (name.decode(errors="ignore") for name in sure["name"])
            self._things = tuple(map(Thing, names, sure["position"].astype(float)))
        return self._things

    def layers(self) -> Layers:
        raw = self.rows.view(np.uint8).reshape(len(self.rows), ROW.itemsize)
        numbers = raw[:, NAME_BYTES:].copy().view(np.float32)
        return dict(zip(LAYERS, (raw[:, :NAME_BYTES].copy(), numbers), strict=True))

    @classmethod
    def of(cls, layers: Layers) -> "Objects":
        """The objects in a map's layers, which may have none."""
        objects = cls()
        if any(name in layers for name in LAYERS):
            names, numbers = (layers.get(name, np.zeros(0)) for name in LAYERS)
            fits = (names.dtype, names.shape[1:]) == (np.uint8, (NAME_BYTES,))
            fits &= (numbers.dtype, numbers.shape) == (np.float32, (*names.shape[:1], NUMBERS))
            if not fits or not (np.abs(numbers) < 1e6).all() or (numbers[:, 6:9] < 0).any():
                raise CrossNavError("The layers of the objects have a wrong type, shape or number.")
            raw = np.hstack([names, np.ascontiguousarray(numbers).view(np.uint8)])
            objects.rows = np.ascontiguousarray(raw).view(ROW).ravel()
        return objects

    def _drop(self, which: Bools) -> None:
        self.rows, self._things = self.rows[~which], None

    def _is_other_view(self, camera: Camera) -> Bools:
        last, now = self.rows["last_view"], _view(camera)
        moved = np.linalg.norm(last[:, :3] - now[:3], axis=1) > OTHER_VIEW
        return moved | (last[:, 3:] @ now[3:] < OTHER_ANGLE)

    def _in_image(self, camera: Camera) -> tuple[Ints, Ints, Floats]:
        right, down, ahead = ((self.rows["position"] - camera.pose[:3, 3]) @ camera.pose[:3, :3]).T
        u, v = right / ahead.clip(0.01) * camera.fx, down / ahead.clip(0.01) * camera.fy
        return np.round(u + camera.cx).astype(int), np.round(v + camera.cy).astype(int), ahead


def _encoded(name: str) -> bytes:
    return name.encode()[:NAME_BYTES]


def _view(camera: Camera) -> Floats:
    return np.concatenate([camera.pose[:3, 3], camera.pose[:3, 2]])


def _within(detection: Detection, u: Ints, v: Ints) -> Bools:
    left, top, right, bottom = detection.box
    return (u >= left - 2) & (u < right + 2) & (v >= top - 2) & (v < bottom + 2)
