"""Builds a coloured mesh from simple solids. y is up, and colours are sRGB from 0 to 255."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import trimesh
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats, Ints
from crossnav_bridge.houses.rect import Rect

Triple = tuple[float, float, float]
UPRIGHT = (0.0, 0.0, 0.0)


class Shape:
    """`at` is a solid's centre, and `turn` is in degrees about x, then y, then z."""

    def __init__(self) -> None:
        self._vertices: list[Floats] = []
        self._faces: list[Ints] = []
        self._colours: list[Floats] = []
        self._count = 0

    def __bool__(self) -> bool:
        return self._count > 0

    def add(self, vertices: Floats, faces: Ints, colour: ArrayLike) -> None:
        """One colour, or one per vertex. Faces that share vertices are shaded smoothly."""
        colours = np.empty(vertices.shape)
        colours[:] = colour
        self._vertices.append(vertices)
        self._faces.append(faces + self._count)
        self._colours.append(colours)
        self._count += len(vertices)

    def quads(self, corners: Floats, colour: ArrayLike) -> None:
        """Flat quadrilaterals, (N, 4, 3), anticlockwise from the front."""
        self.add(corners.reshape(-1, 3), _quad_faces(len(corners)), colour)

    def box(self, size: Triple, at: Triple, colour: ArrayLike, turn: Triple = UPRIGHT) -> None:
        self.quads(_turned(_CUBE * size, turn) + at, colour)

    def block(self, rect: Rect, low: float, high: float, colour: ArrayLike) -> None:
        x, z = rect.centre
        self.box((rect.width, high - low, rect.depth), (x, (low + high) / 2, z), colour)

    def beam(
        self, start: ArrayLike, end: ArrayLike, width: float, height: float, colour: ArrayLike
    ) -> None:
        """A level or sloping bar with upright ends, between two points on its centre line."""
        along = np.subtract(end, start)
        across = np.array([along[2], 0.0, -along[0]]) * width / np.hypot(along[0], along[2])
        self.quads(_CUBE @ np.array([across, (0, height, 0), along]) + start + along / 2, colour)

    def prism(self, outline: Floats, low: float, high: float, colour: ArrayLike) -> None:
        """A convex polygon on the ground plane, (N, 2), extruded upwards."""
        (ax, az), (bx, bz) = outline[1] - outline[0], outline[2] - outline[1]
        ring = outline if az * bx > ax * bz else outline[::-1]
        bottom, top = (np.insert(ring, 1, y, axis=1) for y in (low, high))
        fan = np.array([(0, i, i + 1) for i in range(1, len(ring) - 1)])
        self.add(top, fan, colour)
        self.add(bottom, fan[:, ::-1], colour)
        sides = [bottom, np.roll(bottom, -1, axis=0), np.roll(top, -1, axis=0), top]
        self.quads(np.stack(sides, axis=1), colour)

    def blob(
        self, size: Triple, at: Triple, colour: ArrayLike, power: float = 6, turn: Triple = UPRIGHT
    ) -> None:
        """A superellipsoid: an ellipsoid at power 2, and ever more like a box above that."""
        vertices, faces = _superellipsoid(power)
        self.add(_turned(vertices * size, turn) + at, faces, colour)

    def lathe(
        self,
        profile: Sequence[tuple[float, float]],
        at: Triple,
        colour: ArrayLike,
        *,
        stretch: float = 1.0,
        turn: Triple = UPRIGHT,
    ) -> None:
        """(radius, height) points spun about the y axis through `at`, then stretched along z."""
        radius, height = np.array(profile).T[:, :, None, None]
        points = radius * _circle(20) * (1, 1, stretch) + height * (0, 1, 0)
        self.add(_turned(points.reshape(-1, 3), turn) + at, _grid(len(profile), 20, True), colour)

    def disc(
        self, radius: float, height: float, at: Triple, colour: ArrayLike, turn: Triple = UPRIGHT
    ) -> None:
        """A closed cylinder with rounded rims that stands on `at`."""
        rim = min(radius, height) / 5
        profile = [(1e-4, 0), (radius - rim, 0), (radius, rim), (radius, height - rim)]
        self.lathe([*profile, (radius - rim, height), (1e-4, height)], at, colour, turn=turn)

    def tube(self, path: ArrayLike, radius: float, colour: ArrayLike, taper: float = 1.0) -> None:
        """A round bar along points in one plane. `taper` is its last radius over its first."""
        points = np.asarray(path, float)
        along = _unit(np.gradient(points, axis=0))
        side = _unit(np.cross(along[0], along[-1] + (0.013, 0.007, 0.011)))
        first = _unit(side - along * (along @ side)[:, None])
        axes = np.stack([first, along, np.cross(first, along)], axis=1)
        radii = radius * np.linspace(1, taper, len(points))[:, None, None]
        rings = points[:, None] + radii * (_circle(7) @ axes)
        self.add(rings.reshape(-1, 3), _grid(len(points), 7, True), colour)

    def sheet(self, points: Floats, colour: ArrayLike) -> None:
        """A smooth surface through (rows, columns, 3) points. From the front, rows go upwards."""
        faces = _grid(points.shape[0], points.shape[1], False)
        self.add(points.reshape(-1, 3), faces, np.reshape(colour, (-1, 3)))

    def mesh(self) -> trimesh.Trimesh:
        """The mesh, with normals and with linear vertex colours, as glTF defines them."""
        vertices, faces = np.concatenate(self._vertices), np.concatenate(self._faces)
        srgb = np.concatenate(self._colours).clip(0, 255) / 255
        linear = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        colours = np.insert(np.rint(linear * 255), 3, 255, axis=1).astype(np.uint8)
        a, b, c = vertices[faces.T]
        weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        normals = [np.bincount(faces.ravel(), axis, len(vertices)) for axis in weighted.T]
        return trimesh.Trimesh(
            vertices,
            faces,
            vertex_normals=_unit(np.add(np.transpose(normals), (0, 1e-15, 0))),
            vertex_colors=colours,
            process=False,
        )


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _turned(points: Floats, turn: Triple) -> Floats:
    if turn == UPRIGHT:
        return points
    return points @ Rotation.from_euler("xyz", turn, degrees=True).as_matrix().T


def _cube_sides(ticks: Sequence[float]) -> Floats:
    """A grid of points on each side of the unit cube, (6, N, N, 3)."""
    up, right = np.meshgrid(ticks, ticks, indexing="ij")
    front = np.stack([right, up, np.full_like(up, 0.5)], axis=-1)
    return np.array([np.roll(s, k, -1) for s in (front, front * (-1, 1, -1)) for k in range(3)])


_CUBE = _cube_sides((-0.5, 0.5)).reshape(6, 4, 3)[:, [0, 1, 3, 2]]


@cache
def _quad_faces(count: int) -> Ints:
    return np.arange(4 * count).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


@cache
def _grid(rows: int, columns: int, closed: bool) -> Ints:
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    return quads[..., [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)


@cache
def _circle(count: int) -> Floats:
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.stack([np.sin(angle), 0 * angle, np.cos(angle)], axis=1)


@cache
def _superellipsoid(power: float) -> tuple[Floats, Ints]:
    ticks = (-0.5, -0.38, -0.2, 0.0, 0.2, 0.38, 0.5)
    points, merged = np.unique(_cube_sides(ticks).reshape(-1, 3), axis=0, return_inverse=True)
    size = len(ticks)
    faces = np.concatenate([_grid(size, size, False) + side * size**2 for side in range(6)])
    return points / np.linalg.norm(points, power, axis=1, keepdims=True) / 2, merged.ravel()[faces]
