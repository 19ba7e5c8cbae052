"""Builds the walls, floors, ceilings and door frames of one floor."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.colours import CARPETS, PAINTS, TILES, WHITE, WOODS, shade
from crossnav_bridge.houses.plan import DOOR_HEIGHT, Door, Floor, Room
from crossnav_bridge.houses.rect import Rect, subtract
from crossnav_bridge.houses.shape import Shape
from crossnav_bridge.houses.stair_plan import SLAB, StairPlan

OUTER_WALL = 0.18
FRAME = 0.07
SEAM = 0.005
# No two faces of different colours may coincide, or a ray would pick either at random.
GAP = 0.004
TILED_ROOMS = {"bathroom", "kitchen", "laundry"}


def build_shell(floor: Floor, chance: Chance) -> Iterator[tuple[str, Shape]]:
    wood = chance.pick(WOODS)
    trim = shade(wood, 0.85) if chance.happens(0.35) else np.array(WHITE)
    for room in floor.rooms:
        yield "floor", _flooring(room, floor, wood, chance)
        paint = chance.pick(TILES if room.kind == "bathroom" else PAINTS)
        yield "wall", _walls(room, floor, paint, trim)
        ceiling = Shape()
        for rect in subtract(room.parts, _hole(floor.up)):
            ceiling.block(rect, floor.ceiling, floor.ceiling + SLAB - GAP, WHITE)
        yield "ceiling", ceiling
    for door in floor.doors:
        yield "door_frame", _frame(door, floor.height, trim)
    yield "wall", _outer_walls(floor)


def _hole(stair: StairPlan | None) -> list[Rect]:
    return [rect.grown(GAP) for rect in stair.hole] if stair else []


def _walls(room: Room, floor: Floor, paint: ArrayLike, trim: ArrayLike) -> Shape:
    shape = Shape()
    openings = [door.opening.padded(FRAME / 2, 0.05) for door in floor.doors]
    top = floor.ceiling + SLAB - 2 * GAP
    for wall in subtract(room.walls, openings):
        shape.block(wall, floor.height - 2 * GAP, top, paint)
        edges = subtract(wall.grown(0.012).within(room.interior), openings + floor.stair_space)
        for skirting in edges:
            shape.block(skirting, floor.height, floor.height + 0.09, trim)
    for opening in openings:
        for lintel in opening.within(room.walls):
            shape.block(lintel, floor.height + DOOR_HEIGHT + FRAME / 2, top, paint)
    return shape


def _outer_walls(floor: Floor) -> Shape:
    shape = Shape()
    built = [part for room in floor.rooms for part in room.parts]
    for part in list(built):
        for wall in subtract([part.grown(OUTER_WALL)], built):
            shape.block(wall, floor.height - GAP, floor.ceiling + SLAB - GAP, PAINTS[1])
            built.append(wall)
    return shape


def _frame(door: Door, base: float, colour: ArrayLike) -> Shape:
    shape = Shape()
    outside = door.opening.padded(FRAME, 0.016)
    for jamb in subtract([outside], [door.opening.padded(0, 0.05)]):
        shape.block(jamb, base, base + DOOR_HEIGHT, colour)
    shape.block(outside, base + DOOR_HEIGHT, base + DOOR_HEIGHT + FRAME, colour)
    return shape


def _flooring(room: Room, floor: Floor, wood: tuple[int, int, int], chance: Chance) -> Shape:
    """Planks, tiles or carpet, as coloured quadrilaterals over a darker bed that shows as seams."""
    if room.kind in TILED_ROOMS:
        side = chance.between(0.28, 0.5)
        colour, size, stagger, seam, spread = chance.pick(TILES), (side, side), 0.0, SEAM, 0.03
    elif room.kind in ("bedroom", "storage") and chance.happens(0.3):
        colour, size, stagger, seam, spread = chance.pick(CARPETS), (0.25, 0.25), 1.0, 0.0, 0.012
    else:
        size = chance.between(0.9, 1.5), chance.between(0.12, 0.18)
        colour, stagger, seam, spread = wood, 1.0, SEAM / 2, 0.09
    bounds = Rect.around(room.parts)
    areas = subtract(room.parts, _hole(floor.down))
    rects, tints = list(areas), [0.6] * len(areas)
    for row in range(ceil(bounds.depth / size[1])):
        x0, z = bounds.x0 - stagger * chance.between(0, size[0]), bounds.z0 + row * size[1]
        for column in range(ceil((bounds.x1 - x0) / size[0])):
            x = x0 + column * size[0]
            pieces = Rect(x, z, x + size[0] - seam, z + size[1] - seam).within(areas)
            rects += pieces
            tints += [1 + chance.jitter(spread)] * len(pieces)
    corners = np.insert(np.array(rects)[:, [(0, 1), (0, 3), (2, 3), (2, 1)]], 1, floor.height, 2)
    corners[: len(areas), :, 1] -= 0.0005
    shape = Shape()
    shape.quads(corners, np.repeat(np.outer(tints, colour), 4, axis=0))
    return shape
