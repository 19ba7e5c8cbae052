"""What goes into each kind of room, the most important first."""

from collections.abc import Callable, Sequence
from math import cos

from crossnav_bridge.houses.catalogue import Catalogue
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.groups import Group, Groups
from crossnav_bridge.houses.model import Piece
from crossnav_bridge.houses.placing import RoomSpace, Wall
from crossnav_bridge.houses.plan import Floor


def furnish(floor: Floor, catalogue: Catalogue, chance: Chance) -> list[Piece]:
    """The furniture of every room of a floor, in the house's coordinates."""
    pieces = []
    for index, room in enumerate(floor.rooms):
        space = RoomSpace(floor, index, chance)
        furnisher = _Furnisher(space, Groups(catalogue, chance), chance)
        _PROGRAMMES[room.kind](furnisher)
        if catalogue.extras and room.kind != "bathroom":
            furnisher.maybe(0.6, [Piece(chance.pick(catalogue.extras))])
        furnisher.decorate(windows=floor.height > 0, pictures=room.kind in _WITH_PICTURES)
        pieces += [piece.moved(0, floor.height, 0) for piece in space.pieces]
    return pieces


class _Furnisher:
    def __init__(self, space: RoomSpace, groups: Groups, chance: Chance) -> None:
        self.space, self.groups, self.chance = space, groups, chance

    def maybe(self, probability: float, group: Group, front: float = 0.5) -> None:
        if self.chance.happens(probability):
            self.space.along_wall(group, front)

    def first_that_fits(self, *groups: Group, front: float = 0.5) -> Wall | None:
        return next(filter(None, (self.space.along_wall(group, front) for group in groups)), None)

    def scatter(self, **probabilities: float) -> None:
        """Single pieces along the walls, each role with its probability."""
        for role, probability in probabilities.items():
            if self.chance.happens(probability):
                self.space.along_wall(self.groups.one(role), 0.45)

    def rug(self, probability: float) -> None:
        if self.chance.happens(probability):
            self.space.in_the_open([Piece(piece.model) for piece in self.groups.one("rug")])

    def decorate(self, *, windows: bool, pictures: bool) -> None:
        outer = [wall for wall in self.space.walls if wall.outer]
        for wall in outer if windows else ():
            self.space.along_wall(self.groups.one("window", 0.95), 0, [wall])
        if self.chance.happens(0.4):
            self.space.along_wall(self.groups.one("radiator"), 0, outer)
        for _ in range(self.chance.whole(1, 3) if pictures else 0):
            self.space.along_wall(self.groups.hung("picture", self.chance.between(1.3, 1.6)), 0)

    def living_room(self) -> None:
        groups = self.groups
        wall = self.first_that_fits(
            groups.sofa(), groups.one("sofa"), groups.one("sofa"), front=0.3
        )
        television = groups.television()
        if not self.space.along_wall(television, 0.8, _facing(wall, self.space.walls)):
            self.first_that_fits(television, groups.hung("television", 1.15), front=0.7)
        self.maybe(0.85, groups.plant(), 0.2)
        self.maybe(0.6, groups.askew("armchair"))
        if self.space.bounds.area > 20:
            self.maybe(0.4, groups.one("sofa"))
            self.maybe(0.5, groups.askew("armchair"))
        self.scatter(bookshelf=0.6, floor_lamp=0.6)
        self.maybe(0.4, groups.topped("dresser", "table_lamp", "books"))
        self.rug(0.6)

    def kitchen(self) -> None:
        self.first_that_fits(*(self.groups.kitchen(count) for count in (4, 3, 2, 1, 0)), front=0.8)
        self.scatter(refrigerator=1.0)
        if self.chance.happens(0.75):
            self.dining_set()
        self.scatter(counter=0.6, trash_can=0.8, shelves=0.3)
        self.maybe(0.15, self.groups.plant(), 0.2)

    def dining_set(self) -> None:
        if not any(self.space.in_the_open(self.groups.dining(2)) for _ in range(2)):
            self.space.along_wall(self.groups.dining(1), 0.2)

    def dining_room(self) -> None:
        self.dining_set()
        self.maybe(0.8, self.groups.topped("dresser", "table_lamp", "books", "table_plant"))
        self.maybe(0.4, self.groups.plant(), 0.2)
        self.scatter(shelves=0.3, bench=0.3, floor_lamp=0.3)

    def bedroom(self) -> None:
        groups = self.groups
        beds = [groups.bed("single_bed", 1), groups.one("single_bed")]
        if self.space.bounds.area > self.chance.between(8, 13):
            beds = [groups.bed("double_bed", count) for count in (2, 1, 0)] + beds
        self.first_that_fits(*beds, front=0.4)
        self.scatter(wardrobe=0.85)
        self.maybe(0.5, groups.topped("dresser", "table_lamp", "books"))
        self.maybe(0.2, groups.desk(monitor=self.chance.happens(0.4)), 0.1)
        self.maybe(0.1, groups.television())
        self.maybe(0.12, groups.askew("armchair"))
        self.maybe(0.1, groups.plant(), 0.2)
        self.scatter(bench=0.25, bookshelf=0.2, box=0.2, trash_can=0.2)
        self.rug(0.35)

    def bathroom(self) -> None:
        toilet = self.groups.one("toilet")
        self.first_that_fits(toilet, toilet, front=0.7)
        self.maybe(1.0, self.groups.washbasin())
        self.first_that_fits(*map(self.groups.one, self.chance.shuffled(("bathtub", "shower"))))
        self.scatter(trash_can=0.5, shelves=0.2, washing_machine=0.15)

    def study(self) -> None:
        monitor = self.chance.happens(0.75)
        self.first_that_fits(*(self.groups.desk(monitor=monitor) for _ in range(2)), front=0.1)
        self.scatter(bookshelf=0.9, shelves=0.4, trash_can=0.6, floor_lamp=0.3, box=0.3)
        self.maybe(0.25, self.groups.plant(), 0.2)
        self.maybe(0.25, self.groups.askew("armchair"))

    def storage(self) -> None:
        for _ in range(1 + int(self.space.bounds.area / 7)):
            self.scatter(shelves=0.85, wardrobe=0.2, dresser=0.2, bench=0.15)
            self.maybe(0.8, self.groups.boxes(), 0)

    def laundry(self) -> None:
        self.scatter(washing_machine=1.0, kitchen_sink=0.6, shelves=0.7, counter=0.5, trash_can=0.5)
        self.maybe(0.6, self.groups.boxes(), 0)

    def hall(self) -> None:
        self.maybe(0.2, self.groups.plant(), 0.8)
        self.maybe(0.4, self.groups.one("bench"), 0.9)
        self.maybe(0.4, self.groups.topped("dresser", "table_lamp", "books"), 0.9)
        self.maybe(0.3, self.groups.one("shelves"), 0.9)


def _facing(wall: Wall | None, walls: Sequence[Wall]) -> list[Wall]:
    return [other for other in walls if wall and cos(other.yaw - wall.yaw) < -0.9]


_PROGRAMMES: dict[str, Callable[[_Furnisher], None]] = {
    "hall": _Furnisher.hall,
    "living_room": _Furnisher.living_room,
    "kitchen": _Furnisher.kitchen,
    "dining_room": _Furnisher.dining_room,
    "bedroom": _Furnisher.bedroom,
    "bathroom": _Furnisher.bathroom,
    "study": _Furnisher.study,
    "storage": _Furnisher.storage,
    "laundry": _Furnisher.laundry,
}
_WITH_PICTURES = {"hall", "living_room", "dining_room", "bedroom", "study"}
