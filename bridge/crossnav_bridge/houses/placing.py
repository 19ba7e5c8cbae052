"""Finds places for furniture in a room, keeping every door, stair and goal object reachable."""

from collections.abc import Iterator, Sequence
from math import pi
from typing import NamedTuple

from crossnav_bridge.houses.catalogue import GOAL_CATEGORIES
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.doors import hall_space
from crossnav_bridge.houses.free_space import FreeSpace
from crossnav_bridge.houses.model import Piece, yaw_matrix
from crossnav_bridge.houses.plan import HALF_WALL, Floor
from crossnav_bridge.houses.rect import Rect, spot, subtract

ROOM_RADIUS = 0.3  # a robot of 0.25 m, with room to spare
REACH = 0.68  # along each axis, from a goal object's box to a place where that robot stands
OVERHEAD = 1.55  # what starts above this is in no robot's way
FLAT = 0.03  # what is lower is walked over
WALL_GAP = 0.016  # clears the skirting
TRIES = 24


class Wall(NamedTuple):
    """A wall's face: its middle, its length, and the yaw of something with its back to it."""

    x: float
    z: float
    length: float
    yaw: float
    outer: bool


class RoomSpace:
    """A room being furnished. A group is a few pieces round the origin, facing +z."""

    def __init__(self, floor: Floor, index: int, chance: Chance) -> None:
        self.pieces: list[Piece] = []  # heights are above the floor
        self._chance = chance
        self._height = floor.ceiling - floor.height
        interior = floor.rooms[index].interior
        self.bounds = Rect.around(interior)
        self._outside = subtract([self.bounds.grown(10.0)], interior)
        self.walls = list(_wall_faces(floor, index))
        doors = [door for door in floor.doors if index in door.rooms]
        self._kept_clear = [door.clearance for door in doors]
        self._fronts: list[Rect] = []
        if index == 0:
            self._space, self._places = hall_space(floor)
            self._kept_clear += [rect.grown(0.2) for rect in floor.stair_ends + floor.stair_space]
        else:
            self._space, self._places = FreeSpace.inside(interior, ROOM_RADIUS), []
        self._places += [door.approach for door in doors]

    def along_wall(
        self, group: Sequence[Piece], front: float = 0.5, walls: Sequence[Wall] | None = None
    ) -> Wall | None:
        """Put the group's back to a wall, with `front` metres kept free before it."""
        if not group:
            return None
        box = Rect.around([piece.rect for piece in group])
        before = Rect(box.x0 + 0.05, box.z1, box.x1 - 0.05, box.z1 + front)
        long_enough = [w for w in (self.walls if walls is None else walls) if w.length > box.width]
        for _ in range(TRIES if long_enough else 0):
            wall = self._chance.pick(long_enough)
            slack = max((wall.length - box.width) / 2 - 2 * WALL_GAP, 0.0)
            along = slack * min(max(self._chance.jitter(1.4), -1), 1)  # often into a corner
            turn = yaw_matrix(wall.yaw)
            x, z = (turn @ (along - box.centre[0], WALL_GAP - box.z0) + (wall.x, wall.z)).tolist()
            moved = [piece.moved(x, 0, z, wall.yaw) for piece in group]
            if self._put(moved, [before.mapped(turn, (x, z))] if front else []):
                return wall
        return None

    def in_the_open(self, group: Sequence[Piece]) -> bool:
        """Put the group as near the middle of the room as it fits."""
        for attempt in range(TRIES if group else 0):
            spread = (attempt + 1) / TRIES * 0.35
            x = self.bounds.centre[0] + self._chance.jitter(spread * self.bounds.width)
            z = self.bounds.centre[1] + self._chance.jitter(spread * self.bounds.depth)
            yaw = self._chance.whole(0, 3) * pi / 2
            if self._put([piece.moved(x, 0, z, yaw) for piece in group], []):
                return True
        return False

    def _put(self, group: list[Piece], fronts: list[Rect]) -> bool:
        if not all(self._fits(piece) for piece in group):
            return False
        standing = [piece.rect for piece in self.pieces if _in_the_way(piece)]
        if any(front.hits(self._outside + standing) for front in fronts):
            return False
        space = self._space.without([piece.rect for piece in group if _in_the_way(piece)])
        goals = [p.rect.grown(REACH) for p in group if p.model.category in GOAL_CATEGORIES]
        if not space.joins(self._places + goals):
            return False
        self._space = space
        self._places += goals
        self._fronts += fronts
        self.pieces += group
        return True

    def _fits(self, piece: Piece) -> bool:
        if piece.top > self._height or piece.rect.hits(self._outside):
            return False
        if piece.top < FLAT:
            return True
        if piece.rect.hits(self._kept_clear + (self._fronts if _in_the_way(piece) else [])):
            return False
        return not any(piece.touches(other) for other in self.pieces if other.top >= FLAT)


def _in_the_way(piece: Piece) -> bool:
    return piece.top >= FLAT and piece.y < OVERHEAD


def _wall_faces(floor: Floor, index: int) -> Iterator[Wall]:
    room = floor.rooms[index]
    indoors = [part for other in floor.rooms for part in other.parts]
    for wall in room.walls:
        x0, z0, x1, z1 = wall
        thin = 0.001
        sides = (
            Rect(x0, z1, x1, z1 + thin),
            Rect(x1, z0, x1 + thin, z1),
            Rect(x0, z0 - thin, x1, z0),
            Rect(x0 - thin, z0, x0, z1),
        )
        for quarter, side in enumerate(sides):
            yaw = quarter * pi / 2
            for face in side.within(room.interior):
                behind = spot(face.centre + yaw_matrix(yaw) @ (0, -3 * HALF_WALL), thin)
                yield Wall(*face.centre, face.long_side, yaw, not behind.hits(indoors))
