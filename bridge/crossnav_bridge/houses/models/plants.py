"""Potted plants."""

from math import cos, radians, sin

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import LEAVES, POTS, shade
from crossnav_bridge.houses.shape import Shape

GOLDEN_ANGLE = radians(137.5)
_LEAF_WIDTHS = np.array([0.08, 0.75, 1.0, 0.7, 0.03])


def floor_plant(chance: Chance) -> Shape:
    return _plant(chance.between(0.14, 0.19), chance.between(0.6, 1.05), 0.36, chance)


def table_plant(chance: Chance) -> Shape:
    return _plant(chance.between(0.075, 0.1), chance.between(0.26, 0.38), 0.19, chance)


def _plant(radius: float, height: float, spread: float, chance: Chance) -> Shape:
    """A pot of that radius under foliage of that height and reach."""
    shape = Shape()
    rim = radius * chance.between(1.6, 2.1)
    foot, belly = radius * chance.between(0.6, 0.8), radius * chance.between(0.86, 1.0)
    profile = [
        (1e-4, 0),
        (foot, 0),
        (foot + 0.004, 0.01),
        (belly, rim * 0.55),
        (radius, rim * 0.86),
    ]
    profile += [(radius * 1.08, rim * 0.87), (radius * 1.08, rim), (radius * 0.94, rim)]
    shape.lathe([*profile, (radius * 0.9, rim * 0.85)], (0, 0, 0), chance.pick(POTS))
    shape.lathe([(radius * 0.93, 0), (1e-4, 0.01)], (0, rim * 0.9, 0), (56, 40, 30))
    grow = chance.pick((_bush, _bush, _broad_leaves, _blades))
    grow(shape, np.array([0, rim * 0.9, 0]), (height, spread), chance.pick(LEAVES), chance)
    return shape


def _bush(
    shape: Shape, soil: Floats, size: tuple[float, float], green: ArrayLike, chance: Chance
) -> None:
    height, spread = size
    for branch in range(13):
        heading, share = branch * GOLDEN_ANGLE, branch / 12
        out = np.array([sin(heading), 0, cos(heading)]) * spread * (0.7 - 0.55 * share)
        up = np.array([0, height * (0.35 + 0.6 * share), 0])
        shape.tube([soil, soil + 0.25 * out + 0.55 * up, soil + out + up], 0.006, (84, 76, 44), 0.5)
        for _ in range(12):
            along = chance.between(0.35, 1.0)
            at = soil + along**2 * out + along * up
            length = spread * chance.between(0.32, 0.48)
            angles = heading + chance.jitter(2.2), chance.between(-0.3, 0.9), 0.9
            _leaf(shape, at, (length, 0.5 * length), angles, shade(green, 1 + chance.jitter(0.3)))


def _broad_leaves(
    shape: Shape, soil: Floats, size: tuple[float, float], green: ArrayLike, chance: Chance
) -> None:
    height, spread = size
    count = chance.whole(26, 36)
    for index in range(count):
        heading, share = index * GOLDEN_ANGLE, index / count
        out = np.array([sin(heading), 0, cos(heading)]) * spread * chance.between(0.15, 0.42)
        up = np.array([0, height * (0.2 + 0.65 * share), 0])
        shape.tube([soil + 0.2 * out, soil + 0.45 * out + 0.6 * up, soil + out + up], 0.004, green)
        length = spread * chance.between(0.55, 0.8)
        angles = heading + chance.jitter(0.4), 0.3 + share, chance.between(0.9, 1.6)
        colour = shade(green, 1 + chance.jitter(0.25))
        _leaf(shape, soil + out + up, (length, 0.45 * length), angles, colour)


def _blades(
    shape: Shape, soil: Floats, size: tuple[float, float], green: ArrayLike, chance: Chance
) -> None:
    """Long arching leaves from the tops of a few canes, as on a yucca."""
    height, spread = size
    for cane, share in enumerate((0.1, 0.35, 0.62)):
        lean = 0.15 * spread * np.array([sin(2.1 * cane), 0, cos(2.1 * cane)])
        crown = soil + lean + (0, share * height, 0)
        shape.tube([soil + 0.6 * lean, crown], 0.045 * spread, (122, 100, 68))
        for index in range(26):
            length = spread * chance.between(0.85, 1.15)
            angles = index * GOLDEN_ANGLE, 0.7 + 0.85 * index / 26, chance.between(0.5, 1.5)
            colour = shade(green, 1 + chance.jitter(0.3))
            _leaf(shape, crown, (length, 0.13 * length), angles, colour)


def _leaf(
    shape: Shape,
    base: Floats,
    size: tuple[float, float],
    angles: tuple[float, float, float],
    colour: Floats,
) -> None:
    """`angles` are its heading, its pitch at the base, and how far it droops by the tip."""
    (length, width), (heading, pitch, droop) = size, angles
    pitches = pitch - droop * np.array([0, 0, 1 / 3, 2 / 3, 1])
    strides = np.cos(pitches)[:, None] * (sin(heading), 0, cos(heading))
    strides[:, 1] = np.sin(pitches)
    strides[0] = 0
    rib = base + np.cumsum(strides, axis=0) * length / 4
    across = np.array(
        [(cos(heading), 0.35, -sin(heading)), (0, 0, 0), (-cos(heading), 0.35, sin(heading))]
    )
    points = rib[:, None] + _LEAF_WIDTHS[:, None, None] * across * width / 2
    shape.sheet(points, np.tile([colour, 1.2 * colour, colour], (5, 1)))
