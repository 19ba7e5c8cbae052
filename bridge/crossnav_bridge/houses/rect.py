"""Axis-aligned rectangles on the ground plane, which is (x, z) in glTF axes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats

SLIVER = 1e-6  # anything thinner is rounding error


class Rect(NamedTuple):
    x0: float
    z0: float
    x1: float
    z1: float

    @staticmethod
    def around(points: ArrayLike) -> "Rect":
        """The smallest rectangle that holds the points, or the rectangles, given."""
        flat = np.reshape(points, (-1, 2))
        return Rect(*flat.min(axis=0).tolist(), *flat.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def depth(self) -> float:
        return self.z1 - self.z0

    @property
    def short_side(self) -> float:
        return min(self.width, self.depth)

    @property
    def long_side(self) -> float:
        return max(self.width, self.depth)

    @property
    def area(self) -> float:
        return self.width * self.depth

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.z0 + self.z1) / 2

    @property
    def corners(self) -> Floats:
        x0, z0, x1, z1 = self
        return np.array([[x0, z0], [x0, z1], [x1, z1], [x1, z0]])

    def grown(self, x: float, z: float | None = None) -> "Rect":
        """Grown by `x` at both ends along x, and by `z` (by default the same) along z."""
        z = x if z is None else z
        return Rect(self.x0 - x, self.z0 - z, self.x1 + x, self.z1 + z)

    def padded(self, along: float, across: float) -> "Rect":
        """Grown along its long side and across it."""
        return self.grown(along, across) if self.width > self.depth else self.grown(across, along)

    def mapped(self, matrix: Floats, shift: ArrayLike = (0.0, 0.0)) -> "Rect":
        """The rectangle round this one's corners under a linear map and a shift."""
        return Rect.around(self.corners @ matrix.T + np.asarray(shift))

    def common(self, other: "Rect") -> "Rect":
        """The intersection; a side is negative where the two lie apart."""
        return Rect(
            max(self.x0, other.x0),
            max(self.z0, other.z0),
            min(self.x1, other.x1),
            min(self.z1, other.z1),
        )

    def overlaps(self, other: "Rect") -> bool:
        return self.common(other).short_side > SLIVER

    def hits(self, others: Iterable["Rect"]) -> bool:
        return any(self.overlaps(other) for other in others)

    def within(self, others: Iterable["Rect"]) -> list["Rect"]:
        """The pieces of this rectangle that lie in the others."""
        return [self.common(other) for other in others if self.overlaps(other)]


def subtract(rects: Iterable[Rect], holes: Iterable[Rect]) -> list[Rect]:
    """What the holes leave of the rectangles, as rectangles."""
    left = list(rects)
    for hole in holes:
        left = [piece for rect in left for piece in _without(rect, hole)]
    return left


def _without(rect: Rect, hole: Rect) -> Sequence[Rect]:
    cut = rect.common(hole)
    if cut.short_side <= SLIVER:
        return [rect]
    pieces = (
        rect._replace(z1=cut.z0),
        rect._replace(z0=cut.z1),
        cut._replace(x0=rect.x0, x1=cut.x0),
        cut._replace(x0=cut.x1, x1=rect.x1),
    )
    return [piece for piece in pieces if piece.short_side > SLIVER]


def spot(point: ArrayLike, reach: float) -> Rect:
    """The square that reaches that far from a point."""
    return Rect.around(point).grown(reach)
