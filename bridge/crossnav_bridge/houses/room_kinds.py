"""Decides what each room is for, from its size and its floor."""

from dataclasses import replace
from typing import NamedTuple

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.plan import Floor


class _Use(NamedTuple):
    """What a floor is for."""

    main: tuple[str, ...]  # its largest rooms
    large: tuple[str, ...]  # what other large rooms may be
    small: tuple[str, ...]
    bathrooms: tuple[float, ...]  # the probability of a first one, and of a second


_DAY = _Use(
    ("living_room", "kitchen"),
    ("dining_room",) * 4 + ("study", "study", "bedroom"),
    ("storage", "study", "laundry"),
    (0.5,),
)
_NIGHT = _Use(
    ("bedroom",),
    ("bedroom",) * 5 + ("study", "living_room"),
    ("bedroom", "bedroom", "study", "storage"),
    (0.9, 0.5),
)
_CELLAR = _Use(
    (),
    ("storage", "storage", "laundry", "living_room", "study", "bedroom"),
    ("storage", "laundry"),
    (0.3,),
)
_LARGE_SIDE = 2.7
_BEDROOM_SIDE = 2.2
_LARGEST_BATHROOM = 13.0


def with_room_kinds(floors: list[Floor], ground: int, chance: Chance) -> list[Floor] | None:
    """The floors with their rooms named, or None if they do not make a whole home."""
    named = []
    for index, floor in enumerate(floors):
        cellar = index < ground < len(floors) - 1  # with no upper floor, people sleep downstairs
        kinds = _kinds(floor, _DAY if index == ground else _CELLAR if cellar else _NIGHT, chance)
        if kinds is None:
            return None
        rooms = tuple(replace(room, kind=kinds[i]) for i, room in enumerate(floor.rooms))
        named.append(replace(floor, rooms=rooms))
    return named if any(r.kind == "bathroom" for floor in named for r in floor.rooms) else None


def _kinds(floor: Floor, use: _Use, chance: Chance) -> dict[int, str] | None:
    rooms = floor.rooms
    by_size = sorted(range(1, len(rooms)), key=lambda index: -round(rooms[index].area, 6))
    large = [index for index in by_size if rooms[index].parts[0].short_side >= _LARGE_SIDE]
    if len(large) < len(use.main) or len(by_size) < 3:
        return None
    kinds = {0: "hall", **dict(zip(large, use.main, strict=False))}
    passed_through = {door.rooms[0] for door in floor.doors}
    private = [index for index in by_size if index not in kinds and index not in passed_through]
    for index, probability in zip(reversed(private), use.bathrooms, strict=False):
        if rooms[index].area > _LARGEST_BATHROOM or not chance.happens(probability):
            break
        kinds[index] = "bathroom"
    for index in by_size:
        if index not in kinds:
            options = use.large if index in large else use.small
            bed_fits = rooms[index].parts[0].short_side >= _BEDROOM_SIDE
            fresh = [
                k for k in options if (bed_fits if k == "bedroom" else k not in kinds.values())
            ]
            kinds[index] = chance.pick(fresh or ["storage"])
    return kinds
