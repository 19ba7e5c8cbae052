"""One floor of the building as a search sees it: where the goal may still hide."""

import math
from functools import cache, cached_property

import numpy as np
from scipy import ndimage

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.floor_plan import AIR, FLOOR, TALL, UNSEEN, WALL
from crossnav.messages import FloorPlan
from crossnav.policy.ramps import Ramp, find_ramps
from crossnav.policy.sight_lines import (
    Sight,
    cast,
    gains_from,
    likely_walls,
    make_fan,
    ray_angles,
    wall_axes,
)

ROOM = 4.0  # m over which a thing tells what its unseen surroundings are
DISAPPOINTED = 0.3  # what is left of the worth of space that a look should have shown, and did not
WELL_WIDTH, WELL_AREA = 3, 1.2  # squares and square metres, at least
AT_WELL = 0.7  # m
ALONG = 32  # points of a way that are tested
SPACING = 2  # squares between lookouts
NOTHING = np.zeros((0, 0))
_fan = cache(make_fan)


class Storey:
    def __init__(self, plan: FloorPlan, eye: float, reach: float, hidden: Floats) -> None:
        """`hidden` has a point for each time that a look failed to show a square."""
        self.plan, self._eye, self._reach, self._hidden = plan, eye, reach, hidden

    @property
    def height(self) -> float:
        return float(self.plan.corner[2])

    @cached_property
    def area(self) -> float:
        """The square metres that have been seen, walls apart."""
        return float((self.plan.tops < TALL).sum() * self.plan.square**2)

    @cached_property
    def axes(self) -> Floats:
        return wall_axes(np.array(self.plan.tops))

    @cached_property
    def ramps(self) -> list[Ramp]:
        return find_ramps(self.plan, self.axes)

    @cached_property
    def wells(self) -> Floats:
        """The points of any broad stretch of air that has no floor under it."""
        broad = ndimage.binary_opening(self.plan.tops == AIR, np.ones((WELL_WIDTH, WELL_WIDTH)))
        stretches = ndimage.label(broad)[0]
        is_large = np.bincount(stretches.ravel()) * self.plan.square**2 >= WELL_AREA
        return self._points(np.argwhere(broad & is_large[stretches]))

    @cached_property
    def sight(self) -> Sight:
        tops = np.array(self.plan.tops)
        walls = likely_walls(tops, self.axes)
        return Sight(tops, walls, _fan(self.plan.square, self._reach), self._eye)

    @cached_property
    def worth(self) -> Floats:
        """How much a look at each unseen square is worth; 1 for ordinary space."""
        worth = 1 - self.sight.walls
        np.multiply.at(worth, tuple(self._squares(self._hidden, inside=True).T), DISAPPOINTED)
        return worth

    def in_room_of(self, thing: Floats, squares: Bools) -> Floats:
        """The chance that each of those unseen squares is in the same room."""
        shown, square = np.zeros(self.plan.tops.shape), self._squares(thing[None])[0]
        # A room lies round a thing whatever stands in it, so it is looked for from above.
        cast(self.sight._replace(eye=100.0), shown, *self._beside(square), shown)
        apart = np.hypot(*(np.argwhere(squares) - square).T) * self.plan.square
        return shown[squares] ** 0.25 * np.exp(-((apart / ROOM) ** 2))

    def places(self) -> Floats:
        """Evenly spread points of seen floor."""
        tops = self.plan.tops
        phase = np.round(self.plan.corner[:2] / self.plan.square).astype(int) % SPACING
        squares = np.argwhere(tops[phase[0] :: SPACING, phase[1] :: SPACING] == FLOOR)
        return self._points(squares * SPACING + phase)

    def gains(self, places: Floats, worth: Floats) -> Floats:
        """The square metres, weighted by `worth`, that a look round from each place would show."""
        return gains_from(self.sight, worth, self._squares(places))

    def openness(self, starts: Floats, ends: Floats) -> Floats:
        """The chance that no wall crosses each short way, and nothing tall stands at its end."""
        points = np.linspace(starts, ends, ALONG)
        squares = self._squares(points.reshape(-1, 3)).clip(0, len(self.plan.tops) - 1)
        i, j = squares.T.reshape(2, ALONG, -1)
        tops = self.plan.tops[i, j]
        is_start = (i == i[0]) & (j == j[0])  # a place beside a wall may share its square
        at_end = np.where(tops[-1] == UNSEEN, self.worth[i[-1], j[-1]], tops[-1] < TALL)
        return at_end * (is_start | (tops != WALL)).all(axis=0)

    def gains_by_ray(self, place: Floats, worth: Floats) -> Floats:
        return cast(self.sight, worth, *self._beside(self._squares(place[None])[0]), NOTHING)

    def shown_from(self, place: Floats) -> Floats:
        """The chance that a look round shows each unseen square."""
        shown = np.zeros(self.plan.tops.shape)
        cast(self.sight, shown, *self._beside(self._squares(place[None])[0]), shown)
        return shown

    def still_hidden(self, place: Floats, yaw: float, half_view: float) -> Floats:
        """The unseen squares that the view from there should have shown."""
        points = self._points(np.argwhere(self.shown_from(place) > 0.1))
        angles = np.arctan2(points[:, 1] - place[1], points[:, 0] - place[0])
        return points[np.cos(angles - yaw) >= math.cos(half_view)]

    def has_clear_view(self, place: Floats, thing: Floats, size: float) -> bool:
        """Whether the way to within `size` of the thing has been seen, and holds nothing tall."""
        return bool((self._tops_between(place, thing, size) < TALL).all())

    def has_wall_between(self, place: Floats, thing: Floats, size: float) -> bool:
        return bool((self._tops_between(place, thing, size) == WALL).any())

    def is_at_well(self, place: Floats) -> bool:
        near = self.wells[np.linalg.norm(self.wells - place, axis=1) < AT_WELL]
        return len(near) > 0 and not self.has_wall_between(place, near.mean(axis=0), 0.0)

    def _tops_between(self, place: Floats, thing: Floats, size: float) -> Ints:
        length = math.dist(place[:2], thing[:2])
        along = np.arange(self.plan.square, length - size, self.plan.square / 2)[:, None] / length
        squares = self._squares(place + along * (thing - place), inside=True)
        return np.append(self.plan.tops[tuple(squares.T)], [UNSEEN] * (len(along) - len(squares)))

    def _squares(self, points: Floats, inside: bool = False) -> Ints:
        squares = np.floor((points[:, :2] - self.plan.corner[:2]) / self.plan.square).astype(int)
        if inside:
            level = np.abs(points[:, 2] - self.height) < 2.0
            squares = squares[((squares >= 0) & (squares < len(self.plan.tops))).all(1) & level]
        return squares

    def _points(self, squares: Ints) -> Floats:
        offsets = np.column_stack([(squares + 0.5) * self.plan.square, np.zeros(len(squares))])
        return self.plan.corner + offsets

    def _beside(self, square: Ints) -> tuple[int, int]:
        """The nearest open square, since one that touches a wall would see both sides of it."""
        tops = self.plan.tops
        for di, dj in _NEAR:
            i, j = int(square[0]) + di, int(square[1]) + dj
            if 0 <= i < len(tops) and 0 <= j < len(tops) and tops[i, j] < TALL:
                return i, j
        return int(square[0]), int(square[1])


_NEAR = sorted(((i, j) for i in range(-2, 3) for j in range(-2, 3)), key=lambda o: math.hypot(*o))


def is_storey(plan: FloorPlan, least_area: float) -> bool:
    """Whether the plan was drawn from a floor, and not from a tread or a landing."""
    middle = len(plan.tops) // 2
    around = plan.tops[middle - 3 : middle + 4, middle - 3 : middle + 4]
    underfoot = (around == FLOOR).sum() >= 0.3 * (around != UNSEEN).sum()
    return bool(underfoot and (plan.tops == FLOOR).sum() * plan.square**2 >= least_area)


def best_view(gains: Floats, half_view: float) -> tuple[float, float]:
    """The yaw whose view holds the most of the rays' gains, and that sum."""
    off = np.cos(ray_angles()[:, None] - ray_angles())
    sums = (off >= math.cos(half_view)) @ gains
    # Of views that are about as good, the one with the gain in its middle.
    best = int(np.argmax(sums + 0.2 * np.maximum(off, 0) ** 4 @ gains))
    return float(ray_angles()[best]), float(sums[best])
