"""Turns a path of poses into velocities that the robot can always stop from in time."""

import math
from collections.abc import Iterator

import numpy as np

from crossnav.actions import Velocity
from crossnav.arrays import Floats
from crossnav.body import Body
from crossnav.driving.braking import way_to_stop
from crossnav.driving.settings import RobotSettings
from crossnav.driving.smoothing import SPACING, SWING
from crossnav.driving.surroundings import CELL, CLEARANCE, ROOMY, Room, Surroundings, rooms_along
from crossnav.geometry import wrap

LOOKAHEAD = 0.1, 0.4  # m, with no clearance to spare and with plenty
CREEP = 0.15  # m/s with no clearance to spare
NEAR_DROP = 0.45  # m from the outline
ARRIVED = 0.025  # m
TOLERANCE, RETRACING_TOLERANCE = 0.01, 0.03  # m of a margin that following may use up
GAIN = 2.5  # 1/s
ON_THE_SPOT = math.radians(35)  # a robot that cannot sidestep stands to turn any farther


class Follower:
    def __init__(self, body: Body, robot: RobotSettings) -> None:
        self._robot = robot
        self._swing = SWING if body.length else 0.0
        self.sidesteps = bool(body.length and robot.max_side_speed)
        self.velocity = Velocity()
        self.follow(np.zeros((0, 3)))

    def follow(self, path: Floats, last_yaw: float | None = None, retraces: bool = False) -> None:
        """A round body's path has no headings, so it takes the one to end with by itself. A path
        that `retraces` the robot's own may use more of the margin to obstacles."""
        self._tolerance = RETRACING_TOLERANCE if retraces else TOLERANCE
        self._path, self._last_yaw, self._passed = path, last_yaw, 0

    def brake(self, seconds: float) -> Velocity:
        self.velocity = self._within_acceleration(Velocity(), seconds)
        return self.velocity

    def steer(self, around: Surroundings, cell: int, pose: Floats, seconds: float) -> Velocity:
        """The next velocity. Whatever the path, the feet stay where they may step."""
        room = Room(*rooms_along(around, cell, pose[None])[0, :CELL])
        coming = rooms_along(around, cell, self._path[self._passed :][:10:3].copy())
        clearance = float(coming[:, CLEARANCE].min(initial=room.clearance))
        room_ahead = room._replace(clearance=clearance)
        for wish in self._wishes(pose, room_ahead):
            velocity = self._within_acceleration(wish, seconds)
            way = way_to_stop(pose, velocity, self._robot)[1:]
            least = Room(*rooms_along(around, cell, way).min(axis=0)[:CELL])
            is_clear = least.clearance >= min(-self._tolerance, room.clearance - 1e-4)
            if is_clear and least.footing >= min(-TOLERANCE, room.footing):
                self.velocity = velocity
                return velocity
        return self.brake(seconds)

    def _wishes(self, pose: Floats, room: Room) -> Iterator[Velocity]:
        """The velocity that follows the path, and then some that follow it in part."""
        if not len(self._path):
            return
        robot, spare = self._robot, min(max(room.clearance / ROOMY, 0.0), 1.0)
        speed = min(robot.max_speed, CREEP + 1.3 * spare * robot.max_speed)
        if room.drop < NEAR_DROP or room.riser < NEAR_DROP:
            speed = min(speed, robot.careful_speed)
        aim, left = self._aim(pose, LOOKAHEAD[0] + spare * (LOOKAHEAD[1] - LOOKAHEAD[0]))
        speed = min(speed, math.sqrt(robot.max_acceleration * left), GAIN * left)
        east, north = aim[:2] - pose[:2]
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        error = cos * east + sin * north, cos * north - sin * east, wrap(aim[2] - pose[2])
        wish = self._glide(*error, speed) if self.sidesteps else self._roll(pose, *error, speed)
        yield wish
        if self.sidesteps and wish != Velocity():  # sliding along what is in the way
            slow = min(1.0, CREEP / math.hypot(wish.forward, wish.left, self._swing * wish.turn))
            forward, left, turn = (slow * part for part in wish)
            for ahead, aside in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                yield Velocity(forward + ahead * CREEP / 2, left + aside * CREEP / 2, turn)
        yield Velocity(0.0, 0.0, wish.turn)
        yield Velocity(wish.forward, wish.left, 0.0)

    def _aim(self, pose: Floats, lookahead: float) -> tuple[Floats, float]:
        """The pose to make for, and the distance to the path's end."""
        near = self._path[self._passed : self._passed + 6] - pose
        near[:, 2] = self._swing * ((near[:, 2] + math.pi) % math.tau - math.pi)
        apart = np.sqrt((near**2).sum(axis=1))
        self._passed += int(apart.argmin())
        rest = self._path[self._passed :]
        aim = rest[min(round(lookahead / SPACING), len(rest) - 1)]
        return aim, float(max((len(rest) - 1) * SPACING, apart.min()))

    def _glide(self, ahead: float, aside: float, turn: float, speed: float) -> Velocity:
        """Straight at the aim in all three axes at once."""
        robot = self._robot
        if (span := math.hypot(ahead, aside, self._swing * turn)) < ARRIVED:
            return Velocity()
        along = robot.max_speed if ahead > 0 else robot.max_reverse_speed
        limits = ((ahead, along), (aside, robot.max_side_speed), (turn, robot.max_turn_rate))
        rate = min(speed / span, *(limit / abs(error) for error, limit in limits if error))
        return Velocity(rate * ahead, rate * aside, rate * turn)

    def _roll(
        self, pose: Floats, ahead: float, aside: float, turn: float, speed: float
    ) -> Velocity:
        robot, forward = self._robot, 0.0
        if math.hypot(ahead, aside) > 2 * ARRIVED:
            backwards = self._swing > 0 and ahead < 0
            turn = math.atan2(-aside, -ahead) if backwards else math.atan2(aside, ahead)
            forward = -min(speed, robot.max_reverse_speed) if backwards else speed
            forward *= max(1 - (turn / ON_THE_SPOT) ** 2, 0.0)
        elif not self._swing:
            turn = 0.0 if self._last_yaw is None else wrap(self._last_yaw - pose[2])
        gentle = math.sqrt(robot.max_turn_acceleration * abs(turn))
        rate = min(GAIN * abs(turn), gentle, robot.max_turn_rate)
        return Velocity(forward, 0.0, math.copysign(rate, turn))

    def _within_acceleration(self, wish: Velocity, seconds: float) -> Velocity:
        """All axes change in step, so that the motion keeps its shape."""
        robot, now = self._robot, self.velocity
        forward, left, turn = (new - old for new, old in zip(wish, now, strict=True))
        needed = max(
            math.hypot(forward, left) / robot.max_acceleration,
            abs(turn) / robot.max_turn_acceleration,
        )
        if needed <= seconds:
            return wish
        share = seconds / needed
        return Velocity(
            now.forward + share * forward, now.left + share * left, now.turn + share * turn
        )
