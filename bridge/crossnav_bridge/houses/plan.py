"""What a house's plan is made of: floors, rooms and doors."""

from dataclasses import dataclass
from functools import cached_property

from crossnav_bridge.houses.rect import Rect, subtract
from crossnav_bridge.houses.stair_plan import StairPlan

HALF_WALL = 0.06  # each room owns its half of a wall
DOOR_HEIGHT = 2.03


@dataclass(frozen=True)
class Room:
    kind: str
    parts: tuple[Rect, ...]  # out to the middle of its walls; only a hall has several

    @property
    def area(self) -> float:
        return sum(part.area for part in self.parts)

    @cached_property
    def interior(self) -> list[Rect]:
        outside = subtract([Rect.around(self.parts).grown(1.0)], self.parts)
        return subtract(self.parts, [rect.grown(HALF_WALL) for rect in outside])

    @cached_property
    def walls(self) -> list[Rect]:
        return subtract(self.parts, self.interior)


@dataclass(frozen=True)
class Door:
    """An opening between two rooms of a floor. An archway is a wide one."""

    rooms: tuple[int, int]
    opening: Rect  # clear of the frame, through the whole wall
    archway: bool = False

    @property
    def width(self) -> float:
        return self.opening.long_side

    @property
    def clearance(self) -> Rect:
        """The floor on both sides on which nothing may stand."""
        return self.opening.padded(0.08, 0.75)

    @property
    def approach(self) -> Rect:
        """A robot that gets here, on either side, is squarely before the opening."""
        return self.opening.padded(-0.28, 0.5)


@dataclass(frozen=True)
class Floor:
    height: float
    ceiling: float
    rooms: tuple[Room, ...]  # the hall is first
    doors: tuple[Door, ...]
    up: StairPlan | None  # the stair that starts here
    down: StairPlan | None  # the stair that ends here

    @property
    def hall(self) -> Room:
        return self.rooms[0]

    @property
    def stair_space(self) -> list[Rect]:
        """Where the hall has steps or a stairwell instead of floor."""
        steps = self.up.footprint if self.up else []
        return steps + [rect.grown(0.05) for rect in (self.down.hole if self.down else ())]

    @property
    def stair_ends(self) -> list[Rect]:
        return ([self.up.foot] if self.up else []) + ([self.down.top] if self.down else [])
