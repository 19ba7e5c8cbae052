"""Screens and household machines."""

from itertools import product

import numpy as np

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import BLACK, STEEL, WHITE, shade
from crossnav_bridge.houses.models.parts import SIDES, landscape, panel
from crossnav_bridge.houses.shape import Shape

FACING = (90, 0, 0)  # turns a disc towards +z


def television(chance: Chance) -> Shape:
    return _screen(chance.between(0.8, 1.25), chance.between(0.06, 0.1), chance)


def monitor(chance: Chance) -> Shape:
    return _screen(chance.between(0.5, 0.66), chance.between(0.1, 0.15), chance)


def _screen(width: float, lift: float, chance: Chance) -> Shape:
    shape = Shape()
    height, bezel = width * chance.pick((0.5625, 0.5625, 0.625)), chance.between(0.015, 0.035)
    case = chance.pick((BLACK, BLACK, BLACK, (66, 68, 74)))
    middle = lift + height / 2 + 1.5 * bezel
    shape.box((width + 2 * bezel, height + 2.5 * bezel, 0.035), (0, middle - bezel / 4, 0), case)
    shape.blob((width * 0.75, height * 0.7, 0.07), (0, middle, -0.025), case, 6)
    shape.box((0.04, 0.008, 0.004), (0, lift + 0.75 * bezel, 0.018), STEEL)
    shape.box((0.1 * width, lift + 0.1, 0.03), (0, lift / 2 + 0.055, -0.03), case)
    shape.blob((0.45 * width, 0.024, 0.2), (0, 0.012, 0), case, chance.pick((2.5, 8)))
    at = (0, middle, 0.019)
    if chance.happens(0.5):
        landscape(shape, width, height, at, chance)
    else:  # switched off, with the sheen of a window
        x, y, _ = np.moveaxis(panel(1, 1, (0, 0, 0), 8, 12), -1, 0)
        sheen = np.exp(-8 * (x - chance.jitter(0.3) + 0.4 * y) ** 2) * (0.7 + y)
        shape.sheet(panel(width, height, at, 8, 12), (34, 38, 46) + 38 * sheen[..., None])
    return shape


def refrigerator(chance: Chance) -> Shape:
    shape = Shape()
    colour = chance.pick((WHITE, STEEL))
    width, height = chance.between(0.6, 0.8), chance.between(1.55, 1.9)
    split = height * chance.pick((0.36, 0.7))
    shape.box((width - 0.01, height, 0.58), (0, height / 2, 0), shade(colour, 0.85))
    for low, high, grip in ((0.06, split - 0.006, -0.2), (split + 0.006, height, 0.2)):
        shape.blob((width, high - low, 0.07), (0, (low + high) / 2, 0.32), colour, 30)
        shape.box((0.025, 0.3, 0.04), (0.07 - width / 2, split + grip, 0.37), shade(STEEL, 0.7))
    return shape


def oven(chance: Chance) -> Shape:
    shape = Shape()
    shape.box((0.6, 0.88, 0.58), (0, 0.44, 0), chance.pick((WHITE, STEEL)))
    shape.box((0.6, 0.015, 0.58), (0, 0.888, 0), BLACK)
    shape.box((0.48, 0.38, 0.012), (0, 0.43, 0.295), BLACK)
    shape.tube([(-0.25, 0.69, 0.32), (0.25, 0.69, 0.32)], 0.011, STEEL)
    for x, z in product(SIDES, SIDES):
        shape.disc(0.085, 0.012, (0.15 * x, 0.895, 0.14 * z), (70, 70, 74))
        shape.disc(0.02, 0.025, (0.15 * x + 0.055 * z, 0.8, 0.29), BLACK, FACING)
    return shape


def washing_machine(chance: Chance) -> Shape:
    shape = Shape()
    shape.blob((0.6, 0.85, 0.58), (0, 0.425, 0), WHITE, 30)
    shape.disc(0.21, 0.03, (0, 0.42, 0.285), chance.pick((STEEL, WHITE)), FACING)
    shape.disc(0.155, 0.04, (0, 0.42, 0.285), (44, 50, 60), FACING)
    shape.disc(0.035, 0.03, (0.02, 0.76, 0.285), STEEL, FACING)
    shape.box((0.14, 0.05, 0.01), (0.18, 0.76, 0.288), BLACK)
    return shape


def radiator(chance: Chance) -> Shape:
    shape = Shape()
    fins, height = chance.whole(9, 18), chance.between(0.45, 0.6)
    for fin in range(fins):
        shape.box((0.04, height, 0.08), (0.06 * fin, 0.12 + height / 2, 0), WHITE)
    shape.box(
        (0.06 * (fins - 1), height - 0.06, 0.03),
        (0.03 * (fins - 1), 0.12 + height / 2, 0),
        shade(WHITE, 0.8),
    )
    for x in (0, 0.06 * (fins - 1)):
        shape.tube([(x, 0, 0), (x, 0.13, 0)], 0.01, STEEL)
    return shape
