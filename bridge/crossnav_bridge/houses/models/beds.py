"""Beds."""

import numpy as np
from numpy.typing import ArrayLike

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import ACCENTS, FABRICS, FINISHES, WHITE
from crossnav_bridge.houses.models.parts import SIDES, legs, panel, ripples
from crossnav_bridge.houses.shape import Shape


def double_bed(chance: Chance) -> Shape:
    return _bed(chance.pick((1.4, 1.6, 1.8)), 2, chance)


def single_bed(chance: Chance) -> Shape:
    return _bed(chance.pick((0.9, 1.0, 1.2)), 1, chance)


def _bed(width: float, pillows: int, chance: Chance) -> Shape:
    shape = Shape()
    wood, length, top = chance.pick(FINISHES), chance.between(1.9, 2.05), chance.between(0.48, 0.6)
    head = -length / 2
    legs(shape, (width + 0.04, 0.2, length), 0.07, wood)
    shape.box((width + 0.05, top - 0.34, length + 0.02), (0, top / 2 - 0.03, 0), wood)
    shape.blob((width, 0.26, length), (0, top - 0.13, 0), WHITE, 12)
    _headboard(shape, width + 0.08, top + chance.between(0.42, 0.65), head - 0.04, wood, chance)
    cover = chance.pick((*FABRICS, WHITE, WHITE, (170, 190, 215), (214, 186, 186)))
    accent = chance.pick(ACCENTS)
    fold = head + chance.between(0.52, 0.65)
    duvet = _drape(width + 0.04, fold, length / 2 + 0.02, top + 0.06, chance)
    shape.sheet(duvet, _print(duvet, cover, accent, chance))
    turned_down = chance.pick((WHITE, cover))
    shape.blob((width + 0.12, 0.13, 0.3), (0, top + 0.05, fold + 0.08), turned_down, 4)
    slip, cushions = chance.pick((WHITE, WHITE, cover)), chance.happens(0.5)
    for index in range(pillows):
        x = width * ((index + 0.5) / pillows - 0.5)
        size = (min(width / pillows - 0.05, 0.76), 0.19, 0.52)
        turn = (chance.between(22, 45), chance.jitter(8), chance.jitter(4))
        shape.blob(size, (x, top + 0.15, head + 0.23), slip, 3.5, turn)
        if cushions:
            turn = (55, chance.jitter(12), 0)
            shape.blob((0.4, 0.13, 0.36), (x * 0.8, top + 0.2, head + 0.47), accent, 3.5, turn)
    return shape


def _headboard(
    shape: Shape, width: float, height: float, z: float, wood: ArrayLike, chance: Chance
) -> None:
    style = chance.pick(("padded", "board", "slats"))
    if style == "padded":
        shape.blob((width, height - 0.1, 0.1), (0, height / 2 + 0.05, z), chance.pick(FABRICS), 12)
        return
    for side in SIDES:
        shape.box((0.065, height + 0.04, 0.065), (side * width / 2, height / 2 + 0.02, z), wood)
    shape.box((width, 0.11, 0.05), (0, height - 0.055, z), wood)
    if style == "board":
        shape.box((width, height - 0.3, 0.025), (0, height / 2 + 0.1, z), wood)
        return
    for x in np.linspace(-width / 2, width / 2, int(width / 0.12))[1:-1]:
        shape.box((0.05, height - 0.3, 0.02), (x, height / 2 + 0.1, z), wood)


def _drape(width: float, start: float, end: float, top: float, chance: Chance) -> Floats:
    """A creased cloth from z = `start` to `end` that hangs over the sides and the foot."""
    hang, bend = chance.between(0.36, 0.5), 0.06
    cloth = panel(width + 2 * hang, end - start + hang, (0, -(start + end + hang) / 2, 0), 42, 48)
    flat = cloth[..., :2] * (1, -1)
    held = flat.clip((-width / 2, start), (width / 2, end))
    over = np.linalg.norm(flat - held, axis=-1)
    outward = (flat - held) / np.maximum(over, 1e-9)[..., None]
    folds = ripples(flat[..., 0], flat[..., 1], 22, chance)
    spread = bend * (1 - np.exp(-over / bend)) + 0.11 * over * (1 + folds)
    x, z = np.moveaxis(held + outward * spread[..., None], -1, 0)
    drop = over - bend * (1 - np.exp(-over / bend))
    creases = np.exp(-5 * np.abs(ripples(x, z, 6, chance)))
    y = top - drop + 0.02 * ripples(x, z, 7, chance) + 0.03 * creases + 0.008 * folds
    return np.stack([x, np.maximum(y, 0.06), z], axis=-1)


def _print(cloth: Floats, ground: ArrayLike, accent: ArrayLike, chance: Chance) -> Floats:
    """The colours of a duvet cover, which is never quite even."""
    rows, columns = np.mgrid[0.0 : cloth.shape[0], 0.0 : cloth.shape[1]]
    patterns = (
        0.0 * rows,
        0.5 * (columns % 4 == 0),
        0.3 * (rows % 6 < 2) + 0.3 * (columns % 6 < 2),
        0.7 * (ripples(rows, columns, 1.8, chance) > 0.4),
        1.0 * ((rows > 12) & (rows < 20)),
    )
    inked = np.expand_dims(chance.pick(patterns), -1)
    wear = 0.95 + 0.07 * ripples(rows, columns, 1.2, chance)[..., None]
    return (inked * np.asarray(accent) + (1 - inked) * np.asarray(ground)) * wear
