"""Joins the rooms of a floor."""

from dataclasses import replace
from itertools import combinations

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.free_space import FreeSpace
from crossnav_bridge.houses.plan import HALF_WALL, Door, Floor
from crossnav_bridge.houses.rect import SLIVER, Rect, spot

DOOR_WIDTHS = (0.75, 1.0)
HALL_RADIUS = 0.36  # of a body that passes everywhere between the doors and the stairs
CORNER = HALF_WALL + 0.1  # from the end of a wall to an opening
SOCIAL_ROOMS = {"living_room", "dining_room", "kitchen"}


def hall_space(floor: Floor) -> tuple[FreeSpace, list[Rect]]:
    """The free floor of the hall, and the places in it from which the stairs are taken."""
    space = FreeSpace.inside(floor.hall.interior, HALL_RADIUS).without(floor.stair_space)
    return space, [spot(end.centre, 0.12) for end in floor.stair_ends]


def with_doors(floor: Floor, chance: Chance) -> Floor | None:
    """A door from the hall into each room, or else from a room that has one. None if impossible."""
    space, places = hall_space(floor)
    blocked = floor.stair_space
    doors: list[Door] = []
    for index in range(1, len(floor.rooms)):
        for door in _candidates(floor, 0, index, chance.between(*DOOR_WIDTHS), chance):
            if not door.clearance.hits(blocked) and space.joins([*places, door.approach]):
                doors.append(door)
                places.append(door.approach)
                break
    entered = [door.rooms[1] for door in doors]
    for index in range(1, len(floor.rooms)):
        if index not in entered:
            width = chance.between(*DOOR_WIDTHS)
            options = [d for at in entered for d in _candidates(floor, at, index, width, chance)]
            if not options:
                return None
            doors.append(chance.pick(options))
    return replace(floor, doors=tuple(doors))


def with_archways(floor: Floor, chance: Chance) -> Floor:
    """Open some walls between the living room, the dining room and the kitchen."""
    doors = list(floor.doors)
    social = [index for index, room in enumerate(floor.rooms) if room.kind in SOCIAL_ROOMS]
    for pair in combinations(social, 2):
        options = _candidates(floor, *pair, chance.between(1.2, 1.8), chance)
        if options and all(set(door.rooms) != set(pair) for door in doors) and chance.happens(0.6):
            doors.append(replace(options[0], archway=True))
    return replace(floor, doors=tuple(doors))


def _candidates(floor: Floor, first: int, second: int, width: float, chance: Chance) -> list[Door]:
    """Openings in the walls that two rooms share, most of them near a corner, in random order."""
    doors = []
    for part in floor.rooms[first].parts:
        shared = part.common(floor.rooms[second].parts[0])
        slack = shared.long_side - 2 * CORNER - width
        if abs(shared.short_side) > SLIVER or slack < 0:
            continue
        for share in (chance.between(0, 0.1), chance.between(0, 1), chance.between(0.9, 1)):
            start = CORNER + share * slack
            if shared.width > shared.depth:
                line = shared._replace(x0=shared.x0 + start, x1=shared.x0 + start + width)
            else:
                line = shared._replace(z0=shared.z0 + start, z1=shared.z0 + start + width)
            doors.append(Door((first, second), line.padded(0, HALF_WALL)))
    return chance.shuffled(doors)
