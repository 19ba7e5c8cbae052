"""What the things seen so far suggest about where a goal is, by `config/knowledge.yaml`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from crossnav.arrays import Floats
from crossnav.paths import share_dir
from crossnav.perception.naming import category_name
from crossnav.user_files import read_yaml

GRADES = {"usually": 0.85, "sometimes": 0.35}
STRAY_THING, STRAY_ROOM, STRAY_FLOOR = 0.02, 0.12, 0.08  # the chance of what is not listed
TRUST = 0.6  # the things of one room are no independent witnesses
WITNESS = 2.0  # the weight of a clue that surely shares the room
FAINT_CLUE = 0.3  # the chance of sharing it at which a clue is half believed
SEEN_SHARE = 0.7  # of a room that has clues
ON_WALL, ON_SHELF = 0.4, 0.08
NO_IDEA = 0.55  # the chance that a floor has a goal of which nothing is known


class Tables(NamedTuple):
    in_room: dict[str, Floats]  # for each thing, the chance that each kind of room has it
    on_floor: dict[str, Floats]  # the same for each kind of floor
    above: Floats  # (floors, floors); each row sums to 1
    below: Floats
    on_walls: set[str]
    on_shelves: set[str]


@cache
def _tables() -> Tables:
    known = read_yaml(share_dir() / "config" / "knowledge.yaml", "table of rooms")
    rooms, floors = known["rooms"], known["floors"]
    things = sorted({name for room in rooms.values() for name in _listed(room)})
    in_room = _chances(rooms.values(), things, STRAY_THING)
    has_room = _chances([floor["rooms"] for floor in floors.values()], list(rooms), STRAY_ROOM)
    on_floor = 1 - (1 - has_room[:, :, None] * in_room).prod(axis=1)
    above, below = (
        _chances([floor[way] for floor in floors.values()], list(floors), STRAY_FLOOR)
        for way in ("above", "below")
    )
    return Tables(
        dict(zip(things, in_room.T, strict=True)),
        dict(zip(things, on_floor.T, strict=True)),
        above / above.sum(axis=1, keepdims=True),
        below / below.sum(axis=1, keepdims=True),
        set(_listed(known["on_walls"])),
        set(_listed(known["on_shelves"])),
    )


def _listed(entry: Mapping[str, str]) -> dict[str, float]:
    return {category_name(n): GRADES[grade] for grade, s in entry.items() for n in s.split(",")}


def _chances(entries: Iterable[Mapping[str, str]], names: Sequence[str], stray: float) -> Floats:
    return np.array([[row.get(name, stray) for name in names] for row in map(_listed, entries)])


class Knowledge:
    """About one goal. For a goal that the table lacks, all places are alike."""

    def __init__(self, goal: str) -> None:
        self._tables = _tables()
        words = category_name(goal).split("_")  # "the red sofa" is still a sofa
        names = (category_name(" ".join(words[n:])) for n in range(len(words)))
        self._goal = next((name for name in names if name in self._tables.in_room), None)

    def is_clue(self, thing: str) -> bool:
        return self._goal is not None and thing != self._goal and thing in self._tables.in_room

    def odds(self, clues: Mapping[str, Floats]) -> Floats | float:
        """How many times likelier than elsewhere the goal is at some unseen places. Each clue has
        the chance, for each place, that the two share a room."""
        if self._goal is None or not clues:
            return 1.0
        in_room, shared = self._tables.in_room, np.array(list(clues.values())).T
        kinds = softmax(WITNESS * shared @ np.log([in_room[name] for name in clues]), axis=1)
        # Much of a room with clues has been seen, so if it has the goal, the rest of it does.
        goal = in_room[self._goal]
        odds = kinds @ (goal / (1 - SEEN_SHARE * goal)) / goal.mean()
        told = shared.sum(axis=1) / (shared.sum(axis=1) + FAINT_CLUE)
        return 1 + told * (odds - 1)

    def wall_width(self) -> float:
        """The metres of floor beside it that a wall is worth, as a place for the goal."""
        if self._goal is None or self._goal in self._tables.on_walls:
            return ON_WALL
        return ON_SHELF if self._goal in self._tables.on_shelves else 0.0

    def chance_on_floor(self, things: Sequence[Iterable[str]], floor: int, way: int = 0) -> float:
        """That the goal is on a floor, or on the next up (1) or down (-1). `things` has those of
        each floor, from the lowest: below bedrooms, an unseen floor is likely to be for the day."""
        tables = self._tables
        if self._goal is None:
            return NO_IDEA
        kinds = self._fit(things[floor])
        for others, step in ((things[:floor], tables.above), (things[:floor:-1], tables.below)):
            prior = np.ones(len(step))
            for other in others:
                prior = (prior * self._fit(other)) @ step
            kinds *= prior
        kinds /= kinds.sum()
        if way:
            kinds = kinds @ (tables.above if way > 0 else tables.below)
        return float(kinds @ tables.on_floor[self._goal])

    def _fit(self, things: Iterable[str]) -> Floats:
        """How well each kind of floor accounts for the things."""
        on_floor, fit = self._tables.on_floor, np.ones(len(self._tables.above))
        for thing in sorted(set(things) & on_floor.keys() - {self._goal}):
            fit *= on_floor[thing] ** TRUST
        return fit / fit.sum()
