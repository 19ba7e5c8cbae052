"""The poses that the robot has come through: the one way out that is known to fit."""

import math
from collections import deque

import numpy as np

from crossnav.arrays import Floats
from crossnav.driving.smoothing import SPACING, SWING
from crossnav.geometry import wrap

LONGEST, STANDING = 40, 7  # poses


class Trail:
    def __init__(self) -> None:
        self._poses: list[Floats] = []
        self._recent: deque[Floats] = deque(maxlen=STANDING)

    def record(self, pose: Floats) -> None:
        apart = _apart(pose, self._poses[-1]) if self._poses else math.inf
        if apart > 10 * SPACING:
            self._poses.clear()
        if apart >= SPACING:
            self._poses = [*self._poses[-LONGEST:], pose]

    def has_stood(self, pose: Floats) -> bool:
        """Whether the pose is the same as at the last several calls."""
        self._recent.append(pose)
        still = all(_apart(pose, past) < SPACING for past in self._recent)
        return still and len(self._recent) == STANDING

    def way_back(self, pose: Floats) -> Floats:
        """From the pose back along the trail, of which what lies beyond the pose is forgotten."""
        if self._poses:
            # Of several passes through the same place, the first leads out.
            apart = np.array([_apart(pose, past) for past in self._poses])
            nearest = int(np.argmax(apart < apart.min() + SPACING))
            del self._poses[nearest + 1 :]
        path = np.array([pose, *self._poses[::-1]])
        path[:, 2] = np.unwrap(path[:, 2])
        return path


def _apart(a: Floats, b: Floats) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1], SWING * wrap(a[2] - b[2]))
