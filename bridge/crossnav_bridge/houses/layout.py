"""Lays out the floors: a corridor between two wings of rooms, with the stairs in bays off it."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from crossnav.arrays import Floats
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.doors import with_archways, with_doors
from crossnav_bridge.houses.plan import HALF_WALL, Floor, Room
from crossnav_bridge.houses.rect import Rect, subtract
from crossnav_bridge.houses.room_kinds import with_room_kinds
from crossnav_bridge.houses.stair_plan import SLAB, STAIR_KINDS, StairPlan, plan_stair

AREAS = (120.0, 400.0)
NARROWEST_ROOM = 1.7
SAME = np.eye(2)
SWAP = SAME[::-1]
MIRROR = np.diag([1.0, -1.0])


@dataclass(frozen=True)
class Storeys:
    """What is settled before the layout, so that a stair which is hard to fit is no rarer."""

    heights: list[float]  # of the floors, and last of the roof
    ground: int
    stairs: list[StairPlan]  # the same plan twice in a row is one stair above the other


@dataclass(frozen=True)
class _Bay:
    stair: StairPlan
    rect: Rect


def choose_storeys(chance: Chance) -> Storeys:
    count = chance.pick((2, 2, 2, 3, 3, 3, 4))
    ground = int(chance.happens({2: 0.2, 3: 0.6, 4: 0.85}[count]))
    stacked = [0 < index < count - 1 and chance.happens(0.3) for index in range(count)]
    while True:
        rises: list[float] = []
        for repeats in stacked:
            rises.append(rises[-1] if repeats else chance.between(2.62, 3.05))
        lowest = chance.between(0.0, 0.3) - sum(rises[:ground])
        heights = list(accumulate(rises, initial=lowest))
        if all(0.01 < height % 0.1 < 0.09 for height in heights):
            break
    stairs: list[StairPlan] = []
    for rise, repeats in zip(rises[:-1], stacked, strict=False):
        stairs.append(stairs[-1] if repeats else plan_stair(chance.pick(STAIR_KINDS), rise, chance))
    return Storeys(heights, ground, stairs)


def lay_out(storeys: Storeys, chance: Chance) -> list[Floor]:
    """The floors, lowest first, with every room reachable."""
    while True:
        floors = _try_layout(storeys, chance)
        if floors and AREAS[0] <= sum(r.area for f in floors for r in f.rooms) <= AREAS[1]:
            return floors


def _try_layout(storeys: Storeys, chance: Chance) -> list[Floor] | None:
    count = len(storeys.stairs) + 1
    half = chance.between(1.2, 1.7) / 2
    near, far = (half + chance.between(2.7, 4.6) for _ in range(2))
    length = chance.between(50.0, min(125.0, 410.0 / count)) / (near + far)
    outline = Rect(-length / 2, -near, length / 2, far)
    corridor = outline._replace(z0=-half, z1=half)
    bays = _place_stairs(storeys.stairs, outline, half, chance)
    if bays is None:
        return None
    turn = chance.pick((SAME, SWAP))
    stairs = [None, *(bay.stair.mapped(turn) for bay in bays), None]
    floors = []
    for index, (height, above) in enumerate(pairwise(storeys.heights)):
        taken = list(dict.fromkeys(bay.rect for bay in bays[max(index - 1, 0) : index + 1]))
        hall, rooms = _divide(outline, corridor, taken, chance)
        if index in (0, count - 1) and index != storeys.ground and chance.happens(0.4):
            rooms = _without_a_corner(rooms, outline, chance)
        spaces = [Room("hall", tuple(part.mapped(turn) for part in hall))]
        spaces += [Room("room", (rect.mapped(turn),)) for rect in rooms]
        bare = Floor(height, above - SLAB, tuple(spaces), (), stairs[index + 1], stairs[index])
        floor = with_doors(bare, chance)
        if floor is None:
            return None
        floors.append(floor)
    named = with_room_kinds(floors, storeys.ground, chance)
    return named and [with_archways(floor, chance) for floor in named]


def _place_stairs(
    stairs: list[StairPlan], outline: Rect, half: float, chance: Chance
) -> list[_Bay] | None:
    """A bay for each stair. They alternate between the wings, since neighbours share a floor."""
    bays: list[_Bay] = []
    wing = chance.pick((SAME, MIRROR))
    for index, stair in enumerate(stairs):
        if index and stair is stairs[index - 1]:
            bays.append(bays[-1])
            continue
        wing = wing @ MIRROR
        bay = _bay(stair, outline.mapped(wing)._replace(z0=half), chance)
        if bay is None:
            return None
        bays.append(_Bay(bay.stair.mapped(wing), bay.rect.mapped(wing)))
    return bays


def _any_orientation(chance: Chance) -> Floats:
    return chance.pick((SAME, SWAP)) * [chance.pick((-1, 1)), chance.pick((-1, 1))]


def _bay(stair: StairPlan, wing: Rect, chance: Chance) -> _Bay | None:
    """Fit the stair into a wing whose low z side is the corridor, which its ends may use."""
    stair = stair.mapped(_any_orientation(chance))
    needed = Rect.around([*stair.footprint, stair.foot, stair.top]).grown(HALF_WALL)
    depth = needed.z1 - Rect.around(stair.footprint).z0 + chance.between(0.1, 0.5)
    if depth > wing.depth or needed.width > wing.width:
        return None
    back = wing.z1 if wing.depth - depth < NARROWEST_ROOM else wing.z0 + depth
    left = chance.between(wing.x0, wing.x1 - needed.width)
    if left - wing.x0 < NARROWEST_ROOM:
        left = wing.x0
    elif wing.x1 - left - needed.width < NARROWEST_ROOM:
        left = wing.x1 - needed.width
    placed = stair.mapped(SAME, (left - needed.x0, back - needed.z1))
    return _Bay(placed, Rect(left, wing.z0, left + needed.width, back))


def _divide(
    outline: Rect, corridor: Rect, bays: list[Rect], chance: Chance
) -> tuple[list[Rect], list[Rect]]:
    """One floor as the parts of its hall, and its rooms."""
    blocks = []
    used = Rect.around(bays)
    if used.x0 - outline.x0 > 2.8 and chance.happens(0.6):  # rooms across the corridor's end
        blocks.append(outline._replace(x1=_end_wall(outline.x0, used.x0, chance)))
    if outline.x1 - used.x1 > 2.8 and chance.happens(0.6):
        blocks.append(outline._replace(x0=_end_wall(outline.x1, used.x1, chance)))
    hall = [*subtract([corridor], blocks), *bays]
    for wing in subtract([outline], [*blocks, corridor]):
        slots = [bay._replace(z0=wing.z0, z1=wing.z1) for bay in wing.within(bays)]
        blocks += subtract([wing], slots) + subtract(slots, bays)
    rooms = []
    for block in blocks:
        if block.short_side < NARROWEST_ROOM - 0.01:
            hall.append(block)
        else:
            rooms += _split(block, chance)
    return hall, rooms


def _end_wall(end: float, bay: float, chance: Chance) -> float:
    depth = chance.between(3.0, 4.8)
    if abs(bay - end) - depth < NARROWEST_ROOM:
        return bay
    return end + depth if bay > end else end - depth


def _split(block: Rect, chance: Chance) -> list[Rect]:
    if block.depth > block.width:
        return [room.mapped(SWAP) for room in _split(block.mapped(SWAP), chance)]
    if block.width < chance.between(4.6, 7.5):
        return [block]
    narrow = chance.happens(0.3)
    first = chance.between(1.8, 2.4) if narrow else block.width * chance.between(0.42, 0.58)
    cut = chance.pick((block.x0 + first, block.x1 - first))
    return _split(block._replace(x1=cut), chance) + _split(block._replace(x0=cut), chance)


def _without_a_corner(rooms: list[Rect], outline: Rect, chance: Chance) -> list[Rect]:
    """A top floor or a basement may be smaller than the ground floor."""
    corner = Rect.around(chance.pick(outline.corners.tolist())).grown(0.1)
    return [room for room in rooms if not room.overlaps(corner)]
