"""Parts that several kinds of furniture share."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.shape import Shape, Triple

SIDES = (-1, 1)


def legs(shape: Shape, size: Triple, thickness: float, colour: ArrayLike, splay: float = 0) -> None:
    """Four legs at the corners of a box on the floor: square, or round and tapered if splayed."""
    width, height, depth = size
    for sx, sz in product(SIDES, SIDES):
        x, z = sx * (width - thickness) / 2, sz * (depth - thickness) / 2
        if splay:
            path = [(x - sx * splay, height, z - sz * splay), (x, 0, z)]
            shape.tube(path, 0.6 * thickness, colour, taper=0.6)
        else:
            shape.box((thickness, height, thickness), (x, height / 2, z), colour)


def panel(width: float, height: float, at: Triple, rows: int, columns: int) -> Floats:
    """An upright grid of points facing +z, for `Shape.sheet`."""
    y, x = np.meshgrid(np.linspace(-0.5, 0.5, rows), np.linspace(-0.5, 0.5, columns), indexing="ij")
    return np.stack([x * width, y * height, 0 * x], axis=-1) + at


def ripples(x: Floats, y: Floats, frequency: float, chance: Chance) -> Floats:
    """Smooth noise from about -1 to 1."""
    waves = [
        np.sin(chance.jitter(frequency) * x + chance.jitter(frequency) * y + chance.jitter(np.pi))
        for _ in range(6)
    ]
    return np.sum(waves, axis=0) / 3


def landscape(shape: Shape, width: float, height: float, at: Triple, chance: Chance) -> None:
    """An image of hills under a sky."""
    x, y, _ = np.moveaxis(panel(1, 1, (0, 0, 0), 14, 20), -1, 0)
    sky = chance.pick(((90, 150, 220), (230, 160, 100), (150, 180, 210)))
    colours = sky + (60 * ripples(x, 2 * y, 7, chance).clip(0) - 70 * y + 20)[..., None]
    for horizon in (0.08, -0.1, -0.28):
        land = chance.pick(((70, 110, 70), (90, 100, 130), (170, 150, 90), (40, 90, 130)))
        below = y < horizon + 0.12 * ripples(x, 0 * y, 9, chance)
        colours[below] = land + 22 * ripples(x, y, 25, chance)[below, None]
    shape.sheet(panel(width, height, at, 14, 20), colours)
