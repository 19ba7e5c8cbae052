"""A robot's true motion through a world, on simulated time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from crossnav.actions import Velocity
from crossnav.arrays import Floats
from crossnav.geometry import wrap
from crossnav.settings import Settings
from crossnav_bridge.robot import contact
from crossnav_bridge.robot.localisation import PoseError
from crossnav_bridge.robot.motors import INSTANT, Motors
from crossnav_bridge.robot.room import nearest_room
from crossnav_bridge.robot.world import World

STEP = 0.025  # seconds; the longest step of the motion, and the age of the newest reported pose
FREE = 0.02  # metres of room all round that end a collision
SETTLING = 0.1  # seconds; the time constant with which height and pitch follow the ground


class SimulatedRobot:
    """Starts at rest, at the nearest place to `position` where it has room to turn.

    Give it another `world` at any time, to make an obstacle appear or go.
    A pose here is `[x, y, z, roll, pitch, yaw]` at the feet; see `pose_matrix`.
    """

    def __init__(
        self,
        world: World,
        settings: Settings,
        position: ArrayLike,
        yaw: float,
        *,
        seed: int = 0,
        refuses_stair_mode: bool = False,
    ) -> None:
        self.world, self.settings, self.seed = world, settings, seed
        self.refuses_stair_mode = refuses_stair_mode or not settings.robot.stairs
        self.now = 0.0
        self.collisions = 0
        self.flight_steps = 0  # moves in which a support went up or down a step of a flight
        self.fell = self.stair_mode = False
        self._shape = contact.Shape.of(settings)
        self._motors = Motors(settings.robot)
        self._error = PoseError(np.random.default_rng(seed))
        self._contact: Floats | None = None  # the stance of a collision that has not ended
        x, y, z = nearest_room(world.terrain, self._shape, np.asarray(position, float))
        self._stance = np.array([x, y, yaw, z, z, z, z])
        self._carriage = self._height, self._pitch = z, 0.0
        self._previous = self.now, self.true_pose

    @property
    def velocity(self) -> Velocity:
        return self._motors.velocity

    @property
    def state(self) -> Floats:
        """The true `[x, y, z, yaw]` at the feet."""
        return self.true_pose[[0, 1, 2, 5]]

    @property
    def true_pose(self) -> Floats:
        x, y, yaw = self._stance[:3].tolist()
        return np.array([x, y, self._height, 0.0, -self._pitch, wrap(yaw)])

    @property
    def believed_pose(self) -> Floats:
        """What the localisation will report for this moment."""
        return self.true_pose + self._error.at(self.now)

    def newest_pose(self) -> tuple[float, Floats]:
        """The last that the localisation has reported, and its time."""
        stamp, pose = self._previous
        return stamp, pose + self._error.at(stamp)

    def command(self, velocity: Velocity) -> None:
        self._motors.command(self.now, velocity)

    def set_stair_mode(self, on: bool) -> bool:
        """Whether the base agrees."""
        self.stair_mode = on and not self.refuses_stair_mode
        return self.stair_mode == on

    def warm_up(self) -> None:
        """Load the compiled loops now, and not at the first move."""
        self._move(Velocity(), 0.0)
        self._is_free(self._stance + FREE)

    def advance(self, seconds: float) -> None:
        steps = math.ceil(seconds / STEP - INSTANT)
        for left in range(steps, 0, -1):
            if left == 1:
                self._previous = self.now, self.true_pose
            self._step(seconds / steps)

    def _step(self, seconds: float) -> None:
        if not self.fell and any(velocity := self._motors.run(self.now, seconds)):
            self._move(velocity, seconds)
        share = 1 - math.exp(-seconds / SETTLING)
        self._height += share * (self._carriage[0] - self._height)
        self._pitch += share * (self._carriage[1] - self._pitch)
        self.now += seconds

    def _move(self, velocity: Velocity, seconds: float) -> None:
        terrain, shape = self.world.terrain, self._shape
        x, y, yaw = self._stance[:3].tolist()
        forward, left, turn = (speed * seconds for speed in velocity)
        cos, sin = math.cos(yaw + turn / 2), math.sin(yaw + turn / 2)
        x, y = x + forward * cos - left * sin, y + forward * sin + left * cos
        result, self._stance, entered = contact.try_move(
            terrain, shape, self._stance, x, y, yaw + turn, self.stair_mode
        )
        self.flight_steps += entered
        if result != contact.MOVED:
            self._motors.velocity = Velocity()
            self.fell = result == contact.FELL
            self.collisions += not self.fell and self._contact is None
            self._contact = self._stance
            return
        self._carriage = contact.carriage(terrain, shape, self._stance)
        if self._contact is not None and self._is_free(self._contact):
            self._contact = None

    def _is_free(self, touched_at: Floats) -> bool:
        """It has room all round, and has left the place, where it may have been a foot that hit."""
        x, y, turn = (self._stance - touched_at)[:3]
        away = math.hypot(x, y) + abs(turn) * self._shape.half_length > FREE
        return away and not contact.overlap(
            self.world.terrain, self._shape, self._stance, self.stair_mode, FREE
        )
