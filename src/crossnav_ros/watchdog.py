"""When the robot may move, and what its base is told. Times are seconds; nothing here is ROS."""

import math
from collections.abc import Sequence

from crossnav.actions import Velocity
from crossnav.driving.settings import RobotSettings

DEPTH, POSE, CLOCK = "depth", "pose", "clock"
STOPS = 3  # sent before the silence, in case one is lost


class Watchdog:
    """Knows which of the clock, the nodes, the depth and the pose have gone stale."""

    def __init__(self, stale_after: float, nodes: Sequence[str]) -> None:
        self._limit = stale_after
        self._sources = (*nodes, POSE, DEPTH)
        self._heard: dict[str, tuple[float, float]] = {}  # its stamp, and the time that it proves
        self._wall = self._last_tick = self._last_jump = -math.inf
        self.now = 0.0

    def keep_time(self, now: float, wall: float) -> None:
        """Comes before the other calls. `now` may be simulated, and stall or jump back."""
        if now < self.now:
            self._heard.clear()
            self._last_jump = wall
        if now != self.now:
            self._last_tick = wall
        self.now, self._wall = now, wall

    def hear(self, source: str, stamp: float) -> None:
        """A repeated stamp is no news, and one from the future proves no more than the present."""
        if source not in self._heard or self._heard[source][0] != stamp:
            wrong_clock = stamp - self.now > self._limit
            self._heard[source] = stamp, -math.inf if wrong_clock else min(stamp, self.now)

    def stamp(self, source: str) -> float | None:
        return self._heard[source][0] if source in self._heard else None

    def stale(self) -> list[str]:
        """The likeliest causes come first."""
        if self._wall - self._last_tick > self._limit or self._wall - self._last_jump < self._limit:
            return [CLOCK]
        oldest = self.now - self._limit
        return [s for s in self._sources if s not in self._heard or self._heard[s][1] < oldest]


class Gate:
    """Passes velocities on. When they end it sends stops, and then nothing."""

    def __init__(self, robot: RobotSettings) -> None:
        self._robot = robot
        self._stops_due = 0
        self._moving_since: float | None = None

    @property
    def is_moving(self) -> bool:
        return self._moving_since is not None

    def command(self, now: float, wanted: Velocity | None) -> Velocity | None:
        """What to send, if anything."""
        if wanted is not None and all(map(math.isfinite, wanted)):
            self._stops_due = STOPS
            if any(wanted):
                return self._ramped(now, wanted)
        elif self._stops_due:
            self._stops_due -= 1
        else:
            return None
        self._moving_since = None
        return Velocity(turn=self._robot.stop_turn_rate)

    def _ramped(self, now: float, wanted: Velocity) -> Velocity:
        """The planner may not know of a stop, so its speed is regained within the limits."""
        robot = self._robot
        if self._moving_since is None:
            self._moving_since = now - 1 / robot.control_rate
        needed = max(
            math.hypot(wanted.forward, wanted.left) / robot.max_acceleration,
            abs(wanted.turn) / robot.max_turn_acceleration,
        )
        elapsed = max(0.0, now - self._moving_since)
        share = 1.0 if elapsed >= needed else elapsed / needed
        return Velocity(*(share * part for part in wanted))
