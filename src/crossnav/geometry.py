"""Angles and distances in the map frame."""

import math

from crossnav.arrays import Floats


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def heading(vector: Floats) -> float:
    return math.atan2(vector[1], vector[0])


def plan_distance(a: Floats, b: Floats) -> float:
    """The distance between two points as seen from above."""
    return math.hypot(a[0] - b[0], a[1] - b[1])
