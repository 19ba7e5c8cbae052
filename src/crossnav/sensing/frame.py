"""What a camera gives, and the clean frame that the stages work on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crossnav.arrays import Floats, Ints


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera. Integer pixel indices are pixel centres."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class TrueLabels:
    """A simulator's instance image. It exists only under `--perception truth`."""

    instances: NDArray[np.uint16]  # (H, W), an index into `categories`
    categories: tuple[str, ...]  # "" for what has no category, "stairs" for treads and risers


@dataclass(frozen=True)
class Pose:
    """Where the robot stands and looks, in the map frame (REP 103)."""

    feet: Floats  # (3,)
    camera: Floats  # (3,)
    yaw: float  # of the body, radians
    tilt: float  # of the optical axis, radians, up is positive
    half_view: float = math.pi / 4  # radians from that axis to the upper and lower edges of view

    @property
    def blind_radius(self) -> float:
        """How far from the feet, on level ground, the floor comes into view."""
        ahead, down = self.camera - self.feet, min(max(self.half_view - self.tilt, 0.4), 1.2)
        forward = ahead[0] * math.cos(self.yaw) + ahead[1] * math.sin(self.yaw)
        return float(forward + ahead[2] / math.tan(down))


@dataclass(frozen=True)
class Observation:
    """One posed RGB-D capture. Ids rise by one from frame to frame."""

    id: int
    colour: NDArray[np.uint8]  # (H, W, 3), RGB
    depth: Floats | Ints  # (H, W) along the optical axis: float metres or uint16 millimetres
    intrinsics: Intrinsics
    map_from_camera: Floats  # (4, 4), optical axes: right, down, forward
    map_from_base: Floats  # (4, 4), origin at the feet, axes: forward, left, up
    labels: TrueLabels | None = None

    @property
    def pose(self) -> Pose:
        base, camera = self.map_from_base, self.map_from_camera
        yaw = float(np.arctan2(base[1, 0], base[0, 0]))
        tilt = float(np.arcsin(np.clip(camera[2, 2], -1.0, 1.0)))
        k, upright = self.intrinsics, abs(camera[2, 1]) >= abs(camera[2, 0])
        half_view = math.atan2(k.height, 2 * k.fy) if upright else math.atan2(k.width, 2 * k.fx)
        return Pose(base[:3, 3], camera[:3, 3], yaw, tilt, half_view)


@dataclass(frozen=True)
class Frame(Observation):
    """An observation that passed ingestion."""

    depth: NDArray[np.float32]  # metres, 0 where invalid

    def points(self, rows: Ints, columns: Ints) -> Floats:
        """The map-frame points, (..., 3), that those pixels see. Mind the invalid ones."""
        k, z = self.intrinsics, self.depth[rows, columns]
        optical = np.stack([(columns - k.cx) / k.fx * z, (rows - k.cy) / k.fy * z, z], axis=-1)
        return optical @ self.map_from_camera[:3, :3].T + self.map_from_camera[:3, 3]
