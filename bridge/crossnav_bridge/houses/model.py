"""A model of one object, and a copy of it put somewhere."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import cos, sin

import numpy as np
import trimesh

from crossnav.arrays import Floats
from crossnav_bridge.houses.rect import Rect


@dataclass(frozen=True, eq=False)
class Model:
    """Its front faces +z. It is placed by the middle of the underside of its box."""

    category: str
    meshes: tuple[trimesh.Trimesh, ...]

    @cached_property
    def bounds(self) -> Floats:
        vertices = np.concatenate([mesh.vertices for mesh in self.meshes])
        return np.array([vertices.min(axis=0), vertices.max(axis=0)])

    @cached_property
    def size(self) -> list[float]:
        return np.ptp(self.bounds, axis=0).tolist()

    @property
    def width(self) -> float:
        return self.size[0]

    @property
    def height(self) -> float:
        return self.size[1]

    @property
    def depth(self) -> float:
        return self.size[2]

    @cached_property
    def has_flat_top(self) -> bool:
        """Whether things can stand on the top of its box."""
        triangles = np.concatenate([mesh.triangles for mesh in self.meshes])
        top = triangles[triangles[:, :, 1].min(axis=1) > self.bounds[1, 1] - 0.012]
        return bool(trimesh.triangles.area(top).sum() > 0.6 * self.width * self.depth)


def yaw_matrix(yaw: float) -> Floats:
    """The turn about y, on (x, z), that takes +z to (sin yaw, cos yaw)."""
    return np.array([[cos(yaw), sin(yaw)], [-sin(yaw), cos(yaw)]])


@dataclass(frozen=True)
class Piece:
    model: Model
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0

    @cached_property
    def rect(self) -> Rect:
        c, s = abs(cos(self.yaw)) / 2, abs(sin(self.yaw)) / 2
        width, _, depth = self.model.size
        centre = Rect(self.x, self.z, self.x, self.z)
        return centre.grown(c * width + s * depth, s * width + c * depth)

    @property
    def top(self) -> float:
        return self.y + self.model.height

    @property
    def transform(self) -> Floats:
        matrix = trimesh.transformations.rotation_matrix(self.yaw, (0, 1, 0))
        anchor = self.model.bounds.mean(axis=0)
        anchor[1] = self.model.bounds[0, 1]
        matrix[:3, 3] = (self.x, self.y, self.z) - matrix[:3, :3] @ anchor
        return matrix

    def moved(self, x: float, y: float, z: float, yaw: float = 0.0) -> "Piece":
        """Turned about the origin, then shifted."""
        c, s = cos(yaw), sin(yaw)
        x, z = x + c * self.x + s * self.z, z + c * self.z - s * self.x
        return replace(self, x=x, y=self.y + y, z=z, yaw=self.yaw + yaw)

    def touches(self, other: "Piece") -> bool:
        level = self.y < other.top - 1e-6 and other.y < self.top - 1e-6
        return level and self.rect.overlaps(other.rect)
