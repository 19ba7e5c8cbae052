"""Notices commands that move nothing, as against a pane of glass."""

import math
from collections import deque

from crossnav.actions import Velocity
from crossnav.arrays import Floats
from crossnav.driving.smoothing import SWING
from crossnav.geometry import wrap

WINDOW = 2.0  # s
LEAST_ASKED = 0.15  # m in that time
STANDING = 0.05  # m


class Traction:
    def __init__(self) -> None:
        self._history: deque[tuple[float, Floats, Velocity]] = deque()

    def record(self, now: float, pose: Floats, velocity: Velocity) -> None:
        history = self._history
        if history and not 0 <= now - history[-1][0] < WINDOW / 4:
            history.clear()
        history.append((now, pose, velocity))
        while len(history) > 1 and now - history[1][0] >= WINDOW:
            history.popleft()

    def take_stall(self) -> Velocity | None:
        """The mean of the commands that came to nothing, once."""
        history = self._history
        if not history or history[-1][0] - history[0][0] < WINDOW:
            return None
        asked = Velocity(*(sum(v[axis] for *_, v in history) / len(history) for axis in range(3)))
        span = WINDOW * math.hypot(asked.forward, asked.left, SWING * asked.turn)
        moves = (pose - history[0][1] for _, pose, _ in history)
        if span < LEAST_ASKED or any(
            math.hypot(east, north, SWING * wrap(turn)) > STANDING for east, north, turn in moves
        ):
            return None
        history.clear()
        return asked
