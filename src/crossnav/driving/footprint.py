"""The body's outline in plan, and how far points are from it."""

import math
from typing import NamedTuple

from numba import njit

from crossnav.body import Body


class Footprint(NamedTuple):
    """A rectangle that is grown by `rounding`. A disc is all rounding."""

    half_length: float
    half_width: float
    rounding: float

    @classmethod
    def of(cls, body: Body) -> "Footprint":
        return cls(body.length / 2, body.radius, 0.0) if body.length else cls(0.0, 0.0, body.radius)


@njit(cache=True, inline="always")
def gap(footprint: Footprint, east: float, north: float, cos: float, sin: float) -> float:
    """From the outline to a point, given from the body's middle; negative under the body."""
    ahead = abs(cos * east + sin * north) - footprint.half_length
    aside = abs(cos * north - sin * east) - footprint.half_width
    outside = math.sqrt(max(ahead, 0.0) ** 2 + max(aside, 0.0) ** 2)
    return outside + min(max(ahead, aside), 0.0) - footprint.rounding
