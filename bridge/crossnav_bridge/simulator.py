"""What the benchmark asks of a simulator. Everything is in the map frame (REP 103)."""

import math
from dataclasses import dataclass
from typing import Protocol

from crossnav.actions import Action
from crossnav.arrays import Floats
from crossnav.sensing.frame import Intrinsics, Observation


@dataclass(frozen=True)
class Agent:
    """The simulated body, camera and moves. The defaults are those of MFMON."""

    width: int = 640
    height: int = 640
    hfov_degrees: float = 90.0
    camera_height: float = 0.88
    forward_step: float = 0.25
    turn_degrees: float = 30.0
    tilt_degrees: float = 30.0
    body_radius: float = 0.1
    body_height: float = 1.5
    max_climb: float = 0.3
    max_slope_degrees: float = 60.0
    sliding: bool = True

    @property
    def intrinsics(self) -> Intrinsics:
        focal = self.width / 2 / math.tan(math.radians(self.hfov_degrees) / 2)
        centre = (self.width - 1) / 2, (self.height - 1) / 2
        return Intrinsics(self.width, self.height, focal, focal, *centre)


@dataclass(frozen=True)
class Instance:
    """One object of a scene and its axis-aligned box."""

    name: str
    category: str
    low: Floats  # (3,)
    high: Floats  # (3,)


@dataclass(frozen=True)
class Motion:
    """What an action ran into."""

    collided: bool = False
    fell: bool = False  # it stepped towards a drop that the body cannot take, and was held back


class Simulator(Protocol):
    """One loaded scene with one agent in it."""

    instances: tuple[Instance, ...]

    @property
    def state(self) -> Floats:
        """`[x, y, z, yaw]` at the feet."""

    def reset(self, position: Floats, yaw: float) -> None:
        """Put the agent on the walkable ground nearest to `position`, its camera level."""

    def observe(self, frame_id: int, *, colour: bool = True, labels: bool = False) -> Observation:
        """Render. Without `colour` the colour image is black, which saves the shading."""

    def act(self, action: Action) -> Motion: ...

    def shortest_path(self, start: Floats, ends: Floats) -> float:
        """The walkable length from `start` to the nearest of `ends`, (N, 3); inf if none."""

    def viewpoints(self, instance: Instance) -> Floats:
        """Walkable points, (N, 3), within 1 m of the instance's box, from which it is visible."""

    def in_sight(self, instance: Instance) -> bool:
        """Whether nothing hides all of the instance from where the camera is."""

    def random_points(self, count: int, seed: int) -> Floats:
        """Walkable points, (N, 3), on the floors of the building: not on stairs or furniture."""
