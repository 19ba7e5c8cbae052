"""How a base follows velocity commands."""

import math
from collections import deque

from crossnav.actions import Velocity
from crossnav.driving.settings import RobotSettings
from crossnav.errors import CrossNavError

COMMAND_LATENCY = 0.05  # seconds
COMMAND_TIMEOUT = 0.25  # seconds after which a command that is not renewed gives way to a stop
INSTANT = 1e-9  # seconds; times closer than this are the same


class Motors:
    def __init__(self, limits: RobotSettings) -> None:
        self._limits = limits
        self._sent: deque[tuple[float, Velocity]] = deque()
        self._since, self._wanted = 0.0, Velocity()
        self.velocity = Velocity()

    def command(self, now: float, velocity: Velocity) -> None:
        if not all(map(math.isfinite, velocity)):
            raise CrossNavError(f"A velocity must be finite, not {velocity}.")
        limits = self._limits
        allowed = Velocity(
            min(max(velocity.forward, -limits.max_reverse_speed), limits.max_speed),
            _within(velocity.left, limits.max_side_speed),
            _within(velocity.turn, limits.max_turn_rate),
        )
        self._sent.append((now + COMMAND_LATENCY, allowed))

    def run(self, now: float, seconds: float) -> Velocity:
        """The mean velocity over a short time from `now`."""
        while self._sent and self._sent[0][0] <= now + INSTANT:
            self._since, self._wanted = self._sent.popleft()
        wanted = self._wanted if now + INSTANT < self._since + COMMAND_TIMEOUT else Velocity()
        forward, left, turn = before = self.velocity
        if wanted == before:
            return before
        gap = math.hypot(wanted.forward - forward, wanted.left - left)
        share = min(self._limits.max_acceleration * seconds / gap, 1.0) if gap else 1.0
        self.velocity = after = Velocity(
            forward + share * (wanted.forward - forward),
            left + share * (wanted.left - left),
            turn + _within(wanted.turn - turn, self._limits.max_turn_acceleration * seconds),
        )
        return Velocity(*((one + other) / 2 for one, other in zip(before, after, strict=True)))


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
