"""Chairs, sofas and benches."""

from math import cos, pi, radians, sin, tan

import numpy as np

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import ACCENTS, BLACK, FABRICS, FINISHES, STEEL, WOODS, shade
from crossnav_bridge.houses.models.parts import SIDES, legs
from crossnav_bridge.houses.shape import Shape


def dining_chair(chance: Chance) -> Shape:
    shape = Shape()
    wood, fabric = chance.pick(FINISHES), chance.pick(FABRICS)
    width, depth = chance.between(0.41, 0.47), chance.between(0.4, 0.45)
    seat, back = chance.between(0.43, 0.47), chance.between(0.4, 0.54)
    style, lean = chance.pick(("ladder", "spindles", "slats", "padded")), chance.between(5, 11)

    def on_back(x: float, share: float) -> tuple[float, float, float]:
        return x, seat + share * back, 0.02 - depth / 2 - share * back * tan(radians(lean))

    legs(shape, (width, seat - 0.02, depth), 0.036, wood, chance.pick((0, 0, 0.03)))
    shape.blob((width + 0.02, 0.04, depth + 0.02), (0, seat - 0.02, 0), wood, 12)
    shape.box((width - 0.05, 0.05, depth - 0.05), (0, seat - 0.06, 0), shade(wood, 0.9))
    if style == "padded" or chance.happens(0.4):
        shape.blob((width - 0.01, 0.06, depth - 0.02), (0, seat + 0.015, 0.01), fabric, 5)
    tilt, post = (-lean, 0, 0), width / 2 - 0.018
    for side in SIDES:
        shape.box((0.036, back + 0.02, 0.032), on_back(side * post, 0.48), wood, tilt)
        shape.box((0.018, 0.025, depth - 0.06), (side * (post - 0.008), 0.18, 0), wood)
    shape.blob((width + 0.01, 0.085, 0.036), on_back(0, 0.94), wood, 8, tilt)
    if style == "padded":
        shape.blob((width, back * 0.75, 0.07), on_back(0, 0.65), fabric, 6, tilt)
    elif style == "ladder":
        for share in (0.36, 0.65):
            shape.box((2 * post, 0.055, 0.018), on_back(0, share), wood, tilt)
    else:
        count, slat = (5, 0.018) if style == "spindles" else (3, 0.05)
        shape.box((2 * post, 0.04, 0.022), on_back(0, 0.2), wood, tilt)
        for x in np.linspace(-post, post, count + 2)[1:-1]:
            shape.box((slat, back * 0.72, 0.015), on_back(x, 0.56), wood, tilt)
    return shape


def office_chair(chance: Chance) -> Shape:
    if chance.happens(0.3):
        return dining_chair(chance)
    shape = Shape()
    fabric = chance.pick(((44, 44, 50), (44, 44, 50), *FABRICS[:5]))
    seat, back = chance.between(0.45, 0.52), chance.between(0.42, 0.6)
    for spoke in range(5):
        x, z = 0.28 * sin(spoke * 2 * pi / 5), 0.28 * cos(spoke * 2 * pi / 5)
        shape.tube([(0, 0.13, 0), (x, 0.07, z)], 0.024, BLACK, taper=0.7)
        shape.disc(0.028, 0.06, (x, 0, z), BLACK)
    shape.tube([(0, 0.1, 0), (0, seat - 0.04, 0)], 0.026, STEEL)
    shape.blob((0.48, 0.1, 0.47), (0, seat - 0.03, 0.01), fabric, 4)
    shape.blob((0.45, back, 0.09), (0, seat + 0.09 + back / 2, -0.25), fabric, 4, (-8, 0, 0))
    spine = [(0, seat - 0.09, 0), (0, seat - 0.07, -0.25), (0, seat + 0.3, -0.3)]
    shape.tube(spine, 0.024, BLACK)
    for side in SIDES if chance.happens(0.75) else ():
        arm = [(side * x, seat + y, -0.02) for x, y in ((0.15, -0.07), (0.27, -0.04), (0.27, 0.2))]
        shape.tube(arm, 0.016, BLACK)
        shape.blob((0.06, 0.035, 0.27), (side * 0.27, seat + 0.2, 0.0), BLACK, 4)
    return shape


def armchair(chance: Chance) -> Shape:
    return _upholstered(1, chance.between(0.48, 0.56), chance.between(0.92, 1.05), chance)


def sofa(chance: Chance) -> Shape:
    seats = chance.pick((2, 3, 3))
    seat_width = chance.between(0.55, 0.66) + 0.12 * (seats == 2)
    return _upholstered(seats, seat_width, chance.between(0.8, 0.93), chance)


def _upholstered(seats: int, seat_width: float, height: float, chance: Chance) -> Shape:
    shape = Shape()
    single = seats == 1
    fabric = chance.pick(FABRICS)
    inner, depth = seats * seat_width, chance.between(0.7, 0.78) + 0.16 * (not single)
    arm = chance.between(0.08, 0.12) if single else chance.between(0.15, 0.24)
    lift = chance.between(0.17, 0.24) if single else chance.between(0.04, 0.13)
    arm_top, soft = chance.between(0.56, 0.66), chance.pick((4, 5, 7))
    stance = (inner + 2 * arm - 0.06, lift + 0.04, depth - 0.1)
    legs(shape, stance, 0.045, chance.pick(WOODS), 0.02)
    frame = shade(fabric, 0.92)
    shape.blob((inner + arm, 0.33 - lift, depth - 0.04), (0, (0.33 + lift) / 2, 0), frame, 14)
    back = height - 0.08 - lift
    shape.blob((inner + arm, back, 0.18), (0, lift + back / 2, 0.09 - depth / 2), frame, 10)
    rolled = chance.happens(0.4)
    for side in SIDES:
        x = side * (inner + arm) / 2
        shape.blob((arm, arm_top - lift, depth), (x, (arm_top + lift) / 2, 0), fabric, 8)
        if rolled:
            shape.blob((arm + 0.06, 0.17, depth + 0.02), (x, arm_top - 0.05, 0), fabric, 3.5)
    chaise = chance.pick((0, 2)) if seats == 3 and chance.happens(0.25) else None
    for index in range(seats):
        x = (index + 0.5) * seat_width - inner / 2
        extra = 0.55 * (index == chaise)
        cloth = shade(fabric, 1.05 + chance.jitter(0.03))
        size = (seat_width + 0.01, 0.18, depth - 0.18 + extra)
        shape.blob(size, (x, 0.385, 0.1 + extra / 2), cloth, soft)
        if extra:
            base = (seat_width, 0.33, extra + 0.2)
            shape.blob(base, (x, 0.165, (depth + extra) / 2 - 0.1), frame, 14)
        size, at = (
            (seat_width + 0.01, height - 0.42, 0.21),
            (x, 0.21 + height / 2, 0.23 - depth / 2),
        )
        shape.blob(size, at, cloth, soft, (-12 + chance.jitter(2), 0, 0))
    for side in SIDES:
        if not single and chance.happens(0.7):
            at = (side * (inner / 2 - 0.19), 0.63, 0.43 - depth / 2)
            turn = (-22, -side * chance.between(10, 35), chance.jitter(8))
            shape.blob((0.4, 0.38, 0.14), at, chance.pick(ACCENTS), 3.5, turn)
    return shape


def bench(chance: Chance) -> Shape:
    shape = Shape()
    wood = chance.pick(FINISHES)
    width, height, depth = chance.between(0.9, 1.4), chance.between(0.4, 0.46), 0.36
    legs(shape, (width - 0.06, height - 0.03, depth - 0.02), 0.045, wood)
    for z in (-0.125, 0, 0.125):
        shape.box((width, 0.03, 0.11), (0, height - 0.015, z), wood)
    if chance.happens(0.5):
        shape.box((width - 0.1, 0.02, depth - 0.06), (0, 0.14, 0), wood)
    if chance.happens(0.4):
        shape.blob((width, 0.08, depth), (0, height + 0.03, 0), chance.pick(FABRICS), 8)
    return shape
