"""Things on walls, lamps, rugs and clutter."""

from numpy.typing import ArrayLike

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import ACCENTS, BLACK, FABRICS, FINISHES, STEEL, WHITE, shade
from crossnav_bridge.houses.models.parts import SIDES, landscape, panel
from crossnav_bridge.houses.rect import Rect, subtract
from crossnav_bridge.houses.shape import Shape


def _framed(width: float, height: float, frame: ArrayLike, fill: ArrayLike) -> Shape:
    shape = Shape()
    shape.box((width, height, 0.01), (0, 0, 0), fill)
    for side in SIDES:
        shape.box((width + 0.08, 0.04, 0.03), (0, side * (height / 2 + 0.02), 0.01), frame)
        shape.box((0.04, height, 0.03), (side * (width / 2 + 0.02), 0, 0.01), frame)
    return shape


def picture(chance: Chance) -> Shape:
    width, height = chance.between(0.35, 0.9), chance.between(0.35, 0.65)
    shape = _framed(width, height, chance.pick(FINISHES), WHITE)
    mount = chance.pick((0.0, 0.1, 0.16))
    if chance.happens(0.6):
        landscape(shape, width - mount, height - mount, (0, 0, 0.007), chance)
        return shape
    for layer in range(6):
        size = width * chance.between(0.15, 0.45), height * chance.between(0.15, 0.45), 0.001
        at = chance.jitter(0.22 * width), chance.jitter(0.22 * height), 0.006 + 0.001 * layer
        shape.box(size, at, chance.pick(ACCENTS))
    return shape


def mirror(chance: Chance) -> Shape:
    width, height = chance.between(0.35, 0.45), chance.between(0.5, 0.7)
    return _framed(width, height, chance.pick((WHITE, STEEL)), (198, 210, 216))


def window(chance: Chance) -> Shape:
    """An opaque, bright pane, so that the house stays closed to a depth camera."""
    width, height = chance.between(0.7, 1.4), chance.between(1.0, 1.15)
    shape = _framed(width, height, WHITE, WHITE)
    sky = [(222, 234, 222)] * 2 + [(244, 249, 255)] * 2 + [(206, 228, 255)] * 2
    shape.sheet(panel(width, height, (0, 0, 0.007), 3, 2), sky)
    shape.box((0.04, height, 0.026), (0, 0, 0.01), WHITE)
    shape.box((width, 0.03, 0.022), (0, height / 5, 0.01), WHITE)
    shape.box((width + 0.14, 0.03, 0.06), (0, -height / 2 - 0.055, 0.025), WHITE)
    return shape


def rug(chance: Chance) -> Shape:
    shape = Shape()
    colours = chance.pick(FABRICS), chance.pick(ACCENTS)
    area = Rect(0, 0, chance.between(1.5, 2.4), chance.between(1.0, 1.6))
    for band, width in enumerate((0.1, 0.05, 0.12, 0.03)):
        for strip in subtract([area], [area.grown(-width)]):
            shape.block(strip, 0, 0.006, colours[band % 2])
        area = area.grown(-width)
    shape.block(area, 0, 0.006, shade(colours[0], 1.1))
    return shape


def floor_lamp(chance: Chance) -> Shape:
    return _lamp(chance.between(1.4, 1.7), chance.between(0.16, 0.2), chance)


def table_lamp(chance: Chance) -> Shape:
    return _lamp(chance.between(0.36, 0.5), chance.between(0.1, 0.14), chance)


def _lamp(height: float, radius: float, chance: Chance) -> Shape:
    shape = Shape()
    metal = chance.pick((BLACK, STEEL, (170, 136, 76)))
    shape.disc(0.7 * radius, 0.025, (0, 0, 0), metal)
    shape.tube([(0, 0, 0), (0, height - radius, 0)], 0.012, metal)
    hood = [(radius, height - 1.4 * radius), (radius * chance.between(0.55, 1), height)]
    shape.lathe(hood, (0, 0, 0), (250, 240, 214))
    return shape


def books(chance: Chance) -> Shape:
    shape = Shape()
    for index in range(chance.whole(2, 4)):
        at, turn = (0, 0.03 * index, 0), (0, chance.jitter(15), 0)
        shape.box((0.22, 0.03, 0.15), at, chance.pick(ACCENTS), turn)
        shape.box((0.222, 0.02, 0.146), at, WHITE, turn)
    return shape


def box(chance: Chance) -> Shape:
    shape = Shape()
    width, height, depth = (chance.between(0.3, 0.55) for _ in range(3))
    card = shade((186, 150, 106), chance.between(0.85, 1.1))
    shape.box((width, height, depth), (0, 0, 0), card)
    shape.box((0.06, 0.1, depth + 0.002), (0, height / 2 - 0.049, 0), shade(card, 1.2))
    return shape


def trash_can(chance: Chance) -> Shape:
    shape = Shape()
    radius, height = chance.between(0.11, 0.16), chance.between(0.3, 0.55)
    profile = [(0.8 * radius, 0), (radius, height), (radius - 0.01, height), (0.75 * radius, 0.02)]
    shape.lathe([*profile, (1e-4, 0.02)], (0, 0, 0), chance.pick((STEEL, BLACK, WHITE)))
    return shape
