"""Stand-ins for the models that read a simulator's true labels."""

import hashlib
from functools import lru_cache

import numba
import numpy as np

from crossnav.arrays import Bools, Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.perception.interfaces import Detection, Query
from crossnav.perception.naming import category_name, goal_name
from crossnav.sensing.frame import Frame, TrueLabels

GRID = 64  # cells along the image's longer side
MIN_PIXELS = 16  # an instance that shows less is a speck
DIMENSIONS = 64
SHARPNESS = 40.0  # logits per unit of cosine


class TruthEncoder:
    """Gives each category a fixed feature: one part that all share, and a hash of its name.

    A query's rival is the shared part, so a mean of features matches a category when more than
    about half of it came from that category.
    """

    dimensions = DIMENSIONS

    def encode(self, frame: Frame) -> Floats:
        labels = _labels(frame)
        shape = labels.instances.shape
        cells = [max(1, round(GRID * side / max(shape))) for side in shape]
        rows, columns = (
            ((np.arange(count) + 0.5) * side / count).astype(int)
            for side, count in zip(shape, cells, strict=True)
        )
        return _features(labels.categories)[labels.instances[np.ix_(rows, columns)]]

    def query(self, text: str) -> Query:
        prompts = np.zeros((2, DIMENSIONS), np.float32)
        prompts[0] = _feature(goal_name(text))
        prompts[1, 0] = 1.5 * prompts[0, 0]
        return Query(SHARPNESS * prompts)


class TruthDetector:
    """One box for each visible instance of any category."""

    def label_for(self, goal: str) -> str | None:
        return goal_name(goal)

    def detect(self, frame: Frame) -> list[Detection]:
        return list(_visible(_labels(frame)).values())


class TruthMasker:
    """The exact pixels of the instance that was boxed; for any other box, of what fills it most."""

    def masks(self, frame: Frame, detections: list[Detection]) -> list[Bools]:
        labels = _labels(frame)
        instances = {found: instance for instance, found in _visible(labels).items()}
        for detection in set(detections) - set(instances):
            left, top, right, bottom = detection.box
            inside = labels.instances[top:bottom, left:right]
            instances[detection] = int(np.bincount(inside.ravel()).argmax())
        return [labels.instances == instances[detection] for detection in detections]


def _labels(frame: Frame) -> TrueLabels:
    if frame.labels is None:
        raise CrossNavError(
            "Perception 'truth' needs a simulator's labels, and this frame has none. "
            "Use perception 'neural' with a real camera."
        )
    return frame.labels


def _feature(name: str) -> Floats:
    digest = hashlib.blake2b(name.encode(), digest_size=DIMENSIONS // 8).digest()
    signs = 2.0 * np.unpackbits(np.frombuffer(digest, np.uint8)) - 1.0
    feature = signs / np.sqrt(DIMENSIONS - 1)
    feature[0] = 1.0
    return (feature / np.sqrt(2.0)).astype(np.float32)


@lru_cache(maxsize=4)
def _features(categories: tuple[str, ...]) -> Floats:
    return np.stack([_feature(category_name(category)) for category in categories])


def _visible(labels: TrueLabels) -> dict[int, Detection]:
    boxes, pixels = _extents(labels.instances, len(labels.categories))
    return {
        instance: Detection(name, 1.0, tuple(boxes[instance].tolist()))
        for instance in np.flatnonzero(pixels >= MIN_PIXELS).tolist()
        if (name := category_name(labels.categories[instance]))
    }


@numba.njit(cache=True, boundscheck=True)
def _extents(instances: Ints, count: int) -> tuple[Ints, Ints]:
    """Each instance's box and number of pixels, gathered run by run."""
    height, width = instances.shape
    boxes = np.zeros((count, 4), np.int64)
    boxes[:, 0], boxes[:, 1] = width, height
    pixels = np.zeros(count, np.int64)
    for row in range(height):
        start, instance = 0, instances[row, 0]
        for end in range(1, width + 1):
            if end < width and instances[row, end] == instance:
                continue
            boxes[instance, 0] = min(boxes[instance, 0], start)
            boxes[instance, 1] = min(boxes[instance, 1], row)
            boxes[instance, 2] = max(boxes[instance, 2], end)
            boxes[instance, 3] = row + 1
            pixels[instance] += end - start
            start, instance = end, instances[row, min(end, width - 1)]
    return boxes, pixels
