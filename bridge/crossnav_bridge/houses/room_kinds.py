"""Decides what each room is for, from its size and its floor."""

from dataclasses import replace

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.plan import Floor

# Per use of a floor: what its largest rooms are, what other large ones may be, and the
# probability that it has a bathroom.
_USES = {
    "day": (("living_room", "kitchen"), ("dining_room", "dining_room", "study", "bedroom"), 0.5),
    "night": (("bedroom",), ("bedroom", "bedroom", "bedroom", "study", "living_room"), 0.9),
    "cellar": ((), ("storage", "storage", "laundry", "living_room", "study", "bedroom"), 0.3),
}
_SMALL_ROOMS = ("storage", "storage", "study", "laundry")
_LARGE_SIDE = 2.7


def with_room_kinds(floors: list[Floor], ground: int, chance: Chance) -> list[Floor] | None:
    """The floors with their rooms named, or None if they do not make a whole home."""
    named = []
    for index, floor in enumerate(floors):
        cellar = index < ground < len(floors) - 1  # with no upper floor, people sleep downstairs
        kinds = _kinds(floor, "day" if index == ground else "cellar" if cellar else "night", chance)
        if kinds is None:
            return None
        rooms = tuple(replace(room, kind=kinds[i]) for i, room in enumerate(floor.rooms))
        named.append(replace(floor, rooms=rooms))
    return named if any(r.kind == "bathroom" for floor in named for r in floor.rooms) else None


def _kinds(floor: Floor, use: str, chance: Chance) -> dict[int, str] | None:
    main, others, bathroom = _USES[use]
    by_size = sorted(range(1, len(floor.rooms)), key=lambda i: -round(floor.rooms[i].area, 6))
    large = [i for i in by_size if floor.rooms[i].parts[0].short_side >= _LARGE_SIDE]
    if len(large) < len(main) or len(by_size) < 2:
        return None
    kinds = {0: "hall", **dict(zip(large, main, strict=False))}
    passed_through = {door.rooms[0] for door in floor.doors}
    private = [i for i in by_size if i not in kinds and i not in passed_through]
    if private and floor.rooms[private[-1]].area < 13 and chance.happens(bathroom):
        kinds[private[-1]] = "bathroom"
    for index in by_size:
        if index not in kinds:
            options = others if index in large else _SMALL_ROOMS
            fresh = [kind for kind in options if kind == "bedroom" or kind not in kinds.values()]
            kinds[index] = chance.pick(fresh or options)
    return kinds
