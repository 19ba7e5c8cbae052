"""Tables and desks."""

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import BLACK, FINISHES, STEEL, shade
from crossnav_bridge.houses.models.parts import legs
from crossnav_bridge.houses.shape import Shape, Triple


def dining_table(chance: Chance) -> Shape:
    return _table((chance.between(0.9, 1.9), 0.75, chance.between(0.75, 0.92)), chance)


def coffee_table(chance: Chance) -> Shape:
    size = chance.between(0.7, 1.1), chance.between(0.36, 0.45), chance.between(0.45, 0.58)
    return _table(size, chance)


def stand(chance: Chance) -> Shape:
    side = chance.between(0.34, 0.44)
    return _table((side, chance.between(0.45, 0.7), side), chance)


def desk(chance: Chance) -> Shape:
    width, depth = chance.between(1.1, 1.55), chance.between(0.55, 0.68)
    shape = _table((width, 0.74, depth), chance)
    if chance.happens(0.6):
        finish, x = chance.pick(FINISHES), width / 2 - 0.28
        shape.box((0.36, 0.6, depth - 0.12), (x, 0.3, 0), shade(finish, 0.8))
        for y in (0.11, 0.3, 0.49):
            shape.box((0.35, 0.18, 0.02), (x, y, depth / 2 - 0.05), finish)
            shape.box((0.1, 0.012, 0.02), (x, y + 0.04, depth / 2 - 0.03), STEEL)
    return shape


def _table(size: Triple, chance: Chance) -> Shape:
    shape = Shape()
    width, height, depth = size
    finish = chance.pick(FINISHES)
    frame = chance.pick((finish, finish, BLACK))
    shape.box((width, 0.035, depth), (0, height - 0.0175, 0), finish)
    shape.box((width - 0.12, 0.06, depth - 0.12), (0, height - 0.065, 0), shade(frame, 0.9))
    stance = (width - 0.06, height - 0.035, depth - 0.06)
    legs(shape, stance, chance.between(0.035, 0.06), frame, chance.pick((0, 0.04)))
    return shape
