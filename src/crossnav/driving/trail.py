"""The poses that the robot has come through: the one way out that is known to fit."""

import math
from collections import deque

import numpy as np

from crossnav.arrays import Floats
from crossnav.driving.smoothing import SPACING, SWING

LONGEST = 100  # poses
STANDING, LINGERING = 7, 28  # decisions
NOOK = 0.5  # m


class Trail:
    """Whenever it meets itself, the loop is cut out."""

    def __init__(self) -> None:
        self._poses = np.zeros((0, 3))
        self._recent: deque[Floats] = deque(maxlen=LINGERING)
        self._travelled = 0

    def record(self, pose: Floats) -> None:
        apart = _apart(self._poses, pose)
        if len(apart) and apart.min() < SPACING:
            self._poses = self._poses[: int(np.argmax(apart < SPACING)) + 1]
        else:
            is_jump = len(apart) and apart[-1] > 10 * SPACING
            self._poses = np.vstack([self._poses[: 0 if is_jump else None][-LONGEST:], pose])

    def way_back(self, pose: Floats) -> Floats:
        """From the pose back along the trail, of which what lies beyond the pose is forgotten."""
        if len(self._poses):
            self._poses = self._poses[: int(_apart(self._poses, pose).argmin()) + 1]
        path = np.vstack([pose, self._poses[::-1]])
        path[:, 2] = np.unwrap(path[:, 2])
        return path

    def note(self, pose: Floats, travels: bool) -> None:
        """Call it once a decision."""
        self._travelled = self._travelled + 1 if travels else 0
        self._recent.append(pose)

    def start_afresh(self) -> None:
        self._recent.clear()
        self._travelled = 0

    def stands(self) -> bool:
        recent = np.array(self._recent)[-STANDING:]
        return len(recent) == STANDING and bool(_apart(recent, recent[-1]).max() < SPACING)

    def lingers(self) -> bool:
        """Whether it has long tried to travel, and kept to one nook."""
        places = np.array(self._recent)[:, :2]
        spread = np.linalg.norm(places - places.mean(axis=0), axis=1).max()
        return self._travelled >= LINGERING and bool(spread < NOOK)


def _apart(poses: Floats, pose: Floats) -> Floats:
    offsets = poses - pose
    offsets[:, 2] = SWING * ((offsets[:, 2] + math.pi) % math.tau - math.pi)
    return np.sqrt((offsets**2).sum(axis=1))
