"""Toilets, washbasins, baths and showers."""

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import FINISHES, PORCELAIN, STEEL, TILES, WOODS, shade
from crossnav_bridge.houses.models.parts import SIDES
from crossnav_bridge.houses.shape import Shape, Triple


def toilet(chance: Chance) -> Shape:
    shape = Shape()
    china = chance.pick((PORCELAIN, PORCELAIN, (242, 236, 222)))
    seat = chance.pick((china, china, china, china, WOODS[1]))
    rim, r, long = (
        chance.between(0.38, 0.42),
        chance.between(0.175, 0.19),
        chance.between(1.2, 1.35),
    )
    waist = chance.between(0.1, 0.125)
    outside = [(waist + 0.02, 0), (waist + 0.01, 0.03), (waist, 0.12), (waist + 0.015, 0.2)]
    outside += [(r - 0.025, rim - 0.12), (r - 0.004, rim - 0.05), (r, rim - 0.01), (r - 0.01, rim)]
    inside = [(r - 0.04, rim), (r - 0.05, rim - 0.07), (0.08, rim - 0.16), (1e-4, rim - 0.19)]
    shape.lathe(outside + inside, (0, 0, 0), china, stretch=long)
    shape.lathe([(0.085, 0), (1e-4, 0)], (0, rim - 0.15, 0), (176, 196, 204), stretch=long)
    back = -r * long
    shape.blob((0.21, rim, 0.3), (0, rim / 2, back - 0.04), china, 5)
    shape.blob((0.32, 0.09, 0.25), (0, rim - 0.045, back - 0.07), china, 5)
    tank, high = chance.between(0.37, 0.46), chance.between(0.33, 0.41)
    shape.blob((tank, high, 0.19), (0, rim + high / 2 - 0.01, back - 0.11), china, 8)
    shape.blob((tank + 0.025, 0.045, 0.21), (0, rim + high, back - 0.11), china, 8)
    if chance.happens(0.5):
        shape.disc(0.025, 0.012, (0, rim + high + 0.018, back - 0.11), STEEL)
    else:
        shape.blob((0.08, 0.02, 0.03), (0.08 - tank / 2, rim + high - 0.07, back - 0.005), STEEL, 3)
    ring = [(r - 0.005, 0.004), (r + 0.006, 0.014), (r - 0.004, 0.026), (r - 0.05, 0.026)]
    shape.lathe(
        [*ring, (r - 0.065, 0.014), (r - 0.055, 0.004)], (0, rim + 0.008, 0), seat, stretch=long
    )
    crevice = shade(china, 0.35)  # under the seat and the tank's lid, where no light gets
    shape.lathe([(r - 0.004, -0.004), (r - 0.004, 0.014)], (0, rim, 0), crevice, stretch=long)
    shape.blob((tank - 0.02, 0.02, 0.185), (0, rim + high - 0.022, back - 0.11), crevice, 8)
    lid = [(1e-4, 0), (r - 0.005, 0), (r + 0.003, 0.01), (r - 0.015, 0.022), (1e-4, 0.03)]
    if chance.happens(0.55):
        at = (0, rim + 0.02 - back, back + 0.015)
        shape.lathe(lid, at, seat, stretch=long * 0.95, turn=(85, 0, 0))
    else:
        shape.lathe(lid, (0, rim + 0.038, 0), seat, stretch=long)
    for side in SIDES:
        shape.blob((0.04, 0.03, 0.04), (side * 0.075, rim + 0.02, back + 0.015), STEEL, 3)
    return shape


def tap(shape: Shape, at: Triple, height: float) -> None:
    x, y, z = at
    bends = ((0, 0), (0.75, 0), (1, 0.04), (1, 0.1), (0.75, 0.14))
    shape.tube([(x, y + up * height, z + out) for up, out in bends], 0.012, STEEL)
    for side in SIDES:
        shape.disc(0.02, 0.04, (x + side * 0.08, y, z), STEEL)


def washbasin(chance: Chance) -> Shape:
    shape = Shape()
    top, radius = chance.between(0.8, 0.87), chance.between(0.24, 0.29)
    bowl = [(0.06, -0.17), (radius - 0.06, -0.12), (radius, -0.02), (radius - 0.01, 0)]
    bowl += [(radius - 0.035, 0), (radius - 0.08, -0.08), (1e-4, -0.11)]
    shape.lathe(bowl, (0, top, 0.02), PORCELAIN, stretch=0.75)
    shape.disc(0.022, 0.006, (0, top - 0.108, 0.02), shade(STEEL, 0.6))
    shape.blob((2 * radius - 0.06, 0.07, 0.12), (0, top - 0.035, -0.18), PORCELAIN, 6)
    tap(shape, (0, top, -0.19), 0.14)
    if chance.happens(0.4):
        shape.lathe([(0.12, 0), (0.085, 0.1), (0.08, top - 0.15)], (0, 0, -0.04), PORCELAIN)
        return shape
    width, finish = chance.between(0.62, 0.9), chance.pick(FINISHES)
    shape.box((width, top - 0.12, 0.47), (0, top / 2 - 0.06, 0), shade(finish, 0.85))
    for side in SIDES:
        shape.box(
            (width / 2 - 0.015, top - 0.24, 0.02), (side * width / 4, top / 2 - 0.03, 0.24), finish
        )
        shape.box((0.012, 0.12, 0.025), (side * 0.04, top - 0.28, 0.26), STEEL)
    return shape


def bathtub(chance: Chance) -> Shape:
    shape = Shape()
    radius, length = chance.between(0.35, 0.39), chance.between(1.5, 1.7)
    profile = [(radius - 0.1, 0), (radius - 0.04, 0.2), (radius - 0.02, 0.52), (radius, 0.55)]
    profile += [(radius - 0.01, 0.57), (radius - 0.04, 0.56), (radius - 0.1, 0.18), (1e-4, 0.12)]
    shape.lathe(profile, (0, 0, 0), PORCELAIN, stretch=length / 2 / radius, turn=(0, 90, 0))
    tap(shape, (0, 0.56, 0.025 - radius), 0.16)
    return shape


def shower(chance: Chance) -> Shape:
    shape = Shape()
    side, tile = chance.between(0.8, 0.95), chance.pick(TILES)
    back = -side / 2
    shape.blob((side, 0.1, side), (0, 0.05, 0), PORCELAIN, 20)
    shape.box((side, 2.0, 0.02), (0, 1.0, back), tile)
    shape.box((0.02, 1.9, side), (back, 1.05, 0), (200, 218, 222))
    shape.box((side * 0.45, 1.9, 0.02), (back * 0.55, 1.05, -back), (200, 218, 222))
    shape.tube([(back, 2.0, -back), (-back, 2.0, -back)], 0.012, STEEL)
    shape.tube([(0, 1.0, back + 0.04), (0, 1.9, back + 0.04), (0, 1.95, back + 0.25)], 0.012, STEEL)
    shape.disc(0.09, 0.02, (0, 1.92, back + 0.27), STEEL)
    return shape
