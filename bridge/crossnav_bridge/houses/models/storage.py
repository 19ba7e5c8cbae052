"""Cabinets and shelves."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import ACCENTS, FINISHES, STEEL, WHITE, shade
from crossnav_bridge.houses.models.bathroom import tap
from crossnav_bridge.houses.models.parts import SIDES
from crossnav_bridge.houses.shape import Shape, Triple

WORKTOP = (92, 90, 88)


def nightstand(chance: Chance) -> Shape:
    size = chance.between(0.38, 0.48), chance.between(0.45, 0.58), 0.36
    return _cabinet(size, 1, 2, chance.pick(FINISHES))


def tv_cabinet(chance: Chance) -> Shape:
    size = chance.between(1.25, 1.7), chance.between(0.4, 0.62), 0.4
    return _cabinet(size, 3, chance.whole(1, 2), chance.pick(FINISHES))


def dresser(chance: Chance) -> Shape:
    size = chance.between(0.7, 1.3), chance.between(0.75, 1.05), chance.between(0.36, 0.46)
    return _cabinet(size, chance.whole(1, 2), chance.pick((1, 3, 4)), chance.pick(FINISHES))


def wardrobe(chance: Chance) -> Shape:
    doors = chance.whole(2, 3)
    size = doors * chance.between(0.42, 0.55), chance.between(1.85, 2.2), 0.56
    return _cabinet(size, doors, 1, chance.pick(FINISHES))


def counter(chance: Chance) -> Shape:
    return _cabinet((0.6, 0.9, 0.58), 1, chance.pick((1, 3)), WHITE, WORKTOP)


def wall_cabinet(chance: Chance) -> Shape:
    return _cabinet((0.58, 0.65, 0.32), chance.whole(1, 2), 1, WHITE)


def kitchen_sink(chance: Chance) -> Shape:
    shape = _cabinet((chance.between(0.7, 0.9), 0.9, 0.58), 2, 1, WHITE, WORKTOP)
    shape.blob((0.56, 0.024, 0.42), (0, 0.9, 0.03), STEEL, 14)
    shape.blob((0.48, 0.028, 0.34), (0, 0.9, 0.03), shade(STEEL, 0.6), 8)
    tap(shape, (0, 0.9, -0.22), 0.26)
    return shape


def _cabinet(
    size: Triple, columns: int, rows: int, finish: ArrayLike, top: ArrayLike | None = None
) -> Shape:
    """A carcass with doors if it has one row, and else with drawers."""
    shape = Shape()
    width, height, depth = size
    shape.box(
        (width - 0.02, height - 0.03, depth - 0.02),
        (0, height / 2 - 0.015, -0.01),
        shade(finish, 0.7),
    )
    for side in SIDES:
        shape.box(
            (0.016, height - 0.03, depth),
            (side * (width / 2 - 0.008), height / 2 - 0.015, 0),
            finish,
        )
    shape.box(
        (width, 0.03, depth + 0.02), (0, height - 0.015, 0.01), finish if top is None else top
    )
    across, up = (width - 0.03) / columns, (height - 0.1) / rows
    for column, row in product(range(columns), range(rows)):
        x, y = (column - (columns - 1) / 2) * across, 0.065 + (row + 0.5) * up
        shape.box((across - 0.012, up - 0.012, 0.018), (x, y, depth / 2 - 0.01), finish)
        if rows > 1:
            shape.box((0.11, 0.014, 0.025), (x, y, depth / 2 + 0.01), STEEL)
        else:
            x += (across / 2 - 0.05) * (-1) ** column
            shape.box((0.014, 0.13, 0.025), (x, y + 0.1 * up, depth / 2 + 0.01), STEEL)
    return shape


def shelves(chance: Chance) -> Shape:
    """Open shelves, some as closely spaced as the treads of a stair, with a few boxes on them."""
    shape, width, levels = _shelving(chance.between(0.2, 0.4), back=False, chance=chance)
    for level, side in product(levels, SIDES):
        if chance.happens(0.4):
            size = chance.between(0.14, 0.26), chance.between(0.08, 0.15), 0.22
            at = (side * chance.between(0.14, width / 2 - 0.15), level + size[1] / 2, 0)
            shape.box(size, at, chance.pick(((186, 150, 106), *ACCENTS)))
    return shape


def bookshelf(chance: Chance) -> Shape:
    shape, width, levels = _shelving(chance.between(0.32, 0.38), back=True, chance=chance)
    for level in levels:
        x, end = 0.025 - width / 2, width / 2 - chance.between(0.07, 0.3)
        while x < end:
            size = (
                chance.between(0.02, 0.048),
                chance.between(0.17, 0.26),
                chance.between(0.15, 0.2),
            )
            colour = shade(chance.pick(ACCENTS), chance.between(0.6, 1.1))
            shape.box(size, (x + size[0] / 2, level + size[1] / 2, 0.03), colour)
            x += size[0] + 0.002
    return shape


def _shelving(spacing: float, *, back: bool, chance: Chance) -> tuple[Shape, float, list[float]]:
    """An empty unit, its width, and the heights of the shelves that have another above them."""
    shape = Shape()
    finish = chance.pick(FINISHES)
    width, height, depth = chance.between(0.65, 1.1), chance.between(1.0, 2.0), 0.31
    levels = np.linspace(0.08, height, int(height / spacing) + 1).tolist()
    for level in levels:
        shape.box((width - 0.04, 0.022, depth), (0, level - 0.011, 0), finish)
    for side in SIDES:
        shape.box((0.02, height, depth), (side * (width / 2 - 0.01), height / 2, 0), finish)
    if back:
        shape.box((width, height, 0.01), (0, height / 2, -depth / 2 - 0.005), shade(finish, 0.8))
    return shape, width, levels[:-1]
