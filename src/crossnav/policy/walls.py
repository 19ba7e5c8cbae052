"""The walls that the camera has not faced. A flat thing on one hides in a room that is otherwise
all seen: above the view, edge on, or beside the door that the room was seen from."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.floor_plan import HIGHEST, TALL, WALL
from crossnav.mapping.key_index import grown
from crossnav.messages import FloorPlan
from crossnav.sensing.frame import Pose

SLANT = math.cos(math.radians(72))  # the most between a wall's normal and the line to the camera
FARTHEST = 5.0  # m
IN_VIEW = math.cos(math.radians(42))
SAME_VIEW = np.array([0.25, 0.25, 0.5, 0.3, 0.3])  # m in x, y and z, and radians of yaw and tilt


class Views:
    """Where the camera has been, and which way it looked."""

    def __init__(self) -> None:
        self._known: set[tuple[int, ...]] = set()
        self._rows = np.zeros((0, 6))  # feet, yaw, the slope of the view's top, and its height

    def add(self, pose: Pose) -> None:
        key = tuple(np.round([*pose.feet, pose.yaw, pose.tilt] / SAME_VIEW).astype(int).tolist())
        if key not in self._known:
            self._known.add(key)
            self._rows = grown(self._rows, len(self._known))
            top, eye = math.tan(min(pose.tilt + pose.half_view, 1.4)), pose.camera[2] - pose.feet[2]
            self._rows[len(self._known) - 1] = *pose.feet, pose.yaw, top, eye

    def on(self, plan: FloorPlan) -> Floats:
        rows = self._rows[: len(self._known)]
        return rows[np.abs(rows[:, 2] - plan.corner[2]) < 0.5]


class Unfaced:
    """The open squares along those walls of a floor."""

    def __init__(self, plan: FloorPlan, views: Views, around: Floats | None = None) -> None:
        """With `around`, only those that can be faced from there."""
        self._plan, self._tops = plan, np.array(plan.tops)
        self._faces = _faces(self._tops)
        if around is not None:
            self._faces = self._faces[self.faced_from(around[None])[0]]
        rows = views.on(plan)
        eyes = np.column_stack([self._in_squares(rows), rows[:, 3:]])
        self._faces = self._faces[~_were_faced(self._tops, self._faces, eyes, plan.square)]

    @property
    def points(self) -> Floats:
        return self._faces[:, :2] * self._plan.square + self._plan.corner[:2]

    def faced_from(self, places: Floats) -> Bools:
        """(places, squares): what a level look round would face."""
        return _can_face(self._tops, self._faces, self._in_squares(places), self._plan.square)

    def _in_squares(self, points: Floats) -> Floats:
        return (points[:, :2] - self._plan.corner[:2]) / self._plan.square


@njit(cache=True)
def _faces(tops: Ints) -> Floats:
    """Rows of the middle of an open square beside a wall, and the wall's normal."""
    faces, count = np.empty((tops.size, 4)), 0
    for i in range(2, len(tops) - 2):
        for j in range(2, tops.shape[1] - 2):
            beside = (tops[i - 1, j], tops[i + 1, j], tops[i, j - 1], tops[i, j + 1])
            if tops[i, j] >= TALL or WALL not in beside:
                continue
            x = y = 0.0
            for a, b in np.ndindex(3, 3):
                if tops[i + a - 1, j + b - 1] == WALL:
                    x, y = x + 1 - a, y + 1 - b
            length = math.hypot(x, y)
            if length > 2:  # less is a post, the end of a wall, or a slot
                faces[count] = i + 0.5, j + 0.5, x / length, y / length
                count += 1
    return faces[:count].copy()


@njit(cache=True)
def _can_face(tops: Ints, faces: Floats, places: Floats, square: float) -> Bools:
    faced = np.zeros((len(places), len(faces)), np.bool_)
    for m, n in np.ndindex(faced.shape):
        faced[m, n] = _is_before(tops, faces, n, places[m, 0], places[m, 1], square)
    return faced


@njit(cache=True)
def _were_faced(tops: Ints, faces: Floats, views: Floats, square: float) -> Bools:
    faced = np.zeros(len(faces), np.bool_)
    for x, y, yaw, top, eye in views:
        east, north = math.cos(yaw), math.sin(yaw)
        for n in range(len(faces)):
            dx, dy = faces[n, 0] - x, faces[n, 1] - y
            ahead = dx * east + dy * north
            if faced[n] or eye + ahead * square * top < HIGHEST:
                continue
            if ahead > IN_VIEW * math.sqrt(dx**2 + dy**2):
                faced[n] = _is_before(tops, faces, n, x, y, square)
    return faced


@njit(cache=True, inline="always")
def _is_before(tops: Ints, faces: Floats, n: int, x: float, y: float, square: float) -> bool:
    """Whether the place has a plain view of that face."""
    dx, dy = x - faces[n, 0], y - faces[n, 1]
    apart = math.sqrt(dx**2 + dy**2)
    if not 0.5 < apart * square < FARTHEST or dx * faces[n, 2] + dy * faces[n, 3] < SLANT * apart:
        return False
    for step in range(1, int(2 * apart) - 1):  # a place beside a wall may share its square
        share = step / (2 * apart)
        i, j = int(faces[n, 0] + share * dx), int(faces[n, 1] + share * dy)
        if not (0 <= i < len(tops) and 0 <= j < tops.shape[1]) or tops[i, j] >= TALL:
            return False
    return True
