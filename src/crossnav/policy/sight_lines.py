"""Lines of sight across a floor plan, and how much unseen space lies along them."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.floor_plan import SEARCHED, TALL, UNSEEN, WALL

RAYS = 60
FREE_PATH = 2.5  # m that sight carries into unseen space, on average
WALL_RUN, WALL_REACH = 4, 12  # squares seen, squares assumed beyond them
HEADINGS = np.radians(np.arange(0, 90, 3))  # that a building may have
FAINT = 0.03


class Fan(NamedTuple):
    """The squares that each ray from a square's middle passes, with no diagonal steps."""

    offsets: Ints  # (RAYS, N, 2)
    ranges: Floats  # (RAYS, N), m; inf past the end
    areas: Floats  # (RAYS, N), the square metres that the ray stands for there
    clarity: Floats  # (RAYS, N), the chance that the ray gets through an unseen square


class Sight(NamedTuple):
    tops: Ints
    walls: Floats  # the chance that an unseen square is a wall
    fan: Fan
    eye: float  # m above the floor


def ray_angles() -> Floats:
    return (np.arange(RAYS) + 0.5) * math.tau / RAYS


def make_fan(square: float, reach: float) -> Fan:
    angles = ray_angles()
    headings = np.column_stack([np.cos(angles), np.sin(angles)])
    borders = (np.arange(math.ceil(reach / square) + 1) + 0.5) * square
    crossings = (borders / np.abs(headings)[..., None]).reshape(RAYS, -1)
    order = np.argsort(crossings, axis=1, kind="stable")
    entries = np.take_along_axis(crossings, order, axis=1)
    steps = np.eye(2)[order // len(borders)] * np.sign(headings)[:, None]
    lengths, ranges = np.diff(entries), (entries[:, :-1] + entries[:, 1:]) / 2
    return Fan(
        offsets=np.cumsum(steps, axis=1).astype(np.int64),
        ranges=np.where(ranges <= reach, ranges, np.inf),
        areas=lengths * ranges * math.tau / RAYS,
        clarity=np.exp(-lengths / FREE_PATH),
    )


@njit(cache=True)
def wall_axes(tops: Ints) -> Floats:
    """The two directions, as columns, along which the most wall squares line up."""
    i, j = np.nonzero(tops == WALL)
    best, most, offset = np.eye(2), 0, 2.0 * len(tops)
    for heading in HEADINGS:
        cos, sin = np.cos(heading), np.sin(heading)
        lines = np.zeros((2, 4 * len(tops)), np.int64)
        for n in range(len(i)):
            lines[0, round(offset + i[n] * cos + j[n] * sin)] += 1
            lines[1, round(offset + j[n] * cos - i[n] * sin)] += 1
        lined_up = int((lines**2).sum())
        if lined_up > most:
            best, most = np.array([[cos, -sin], [sin, cos]]), lined_up
    return best


def likely_walls(tops: Ints, axes: Floats) -> Floats:
    """Walls tend to run on straight, so the unseen corner of a room is no more than a corner."""
    margin = WALL_REACH + 1
    walls = _continued(np.pad(tops, margin, constant_values=UNSEEN), axes, margin)
    return walls[margin:-margin, margin:-margin].copy()


@njit(cache=True)
def _continued(tops: Ints, axes: Floats, margin: int) -> Floats:
    walls = np.zeros(tops.shape)
    steps = np.hstack((axes, -axes)) / np.abs(axes).max()
    east, north, runs = steps[0], steps[1], np.zeros(4, np.int64)
    for i in range(margin, len(tops) - margin):
        for j in range(margin, tops.shape[1] - margin):
            if tops[i, j] != WALL or tops[i - 1 : i + 2, j - 1 : j + 2].max() < UNSEEN:
                continue
            for d in range(4):
                runs[d] = _run(tops, i, j, -east[d], -north[d], WALL)
            # Only the longest is the wall's direction: the others cross its thickness.
            least = max(WALL_RUN, int(runs.max()))
            sure = min(0.5 + 0.05 * least, 1.0)  # a short one may be the side of a cupboard
            for d in range(4):
                if runs[d] < least:
                    continue
                for n in range(1, _run(tops, i, j, east[d], north[d], UNSEEN) + 1):
                    x, y = i + round(n * east[d]), j + round(n * north[d])
                    beside = min(tops[x - 1, y], tops[x + 1, y], tops[x, y - 1], tops[x, y + 1])
                    if n > 1 and beside < TALL:  # it would seal a doorway
                        break
                    walls[x, y] = max(walls[x, y], sure * (1 - 0.6 * n / WALL_REACH))
    return walls


@njit(cache=True)
def _run(tops: Ints, i: int, j: int, east: float, north: float, value: int) -> int:
    """How many squares in a row, that way, have the value."""
    for n in range(1, WALL_REACH + 1):
        if tops[i + round(n * east), j + round(n * north)] != value:
            return n - 1
    return WALL_REACH


@njit(cache=True)
def cast(sight: Sight, worth: Floats, i: int, j: int, shown: Floats) -> Floats:
    """For each ray from a square, the `worth` of the unseen space that it would show.

    Unless `shown` is empty, it is raised to the chance that each unseen square comes into view.
    """
    tops, walls, fan, eye = sight
    gains = np.zeros(RAYS)
    for ray in range(RAYS):
        chance, horizon = 1.0, -np.inf
        for n in range(fan.ranges.shape[1]):
            x, y, far = i + fan.offsets[ray, n, 0], j + fan.offsets[ray, n, 1], fan.ranges[ray, n]
            if far == np.inf or not (0 <= x < len(tops) and 0 <= y < len(tops)) or chance < FAINT:
                break
            if tops[x, y] == UNSEEN:
                if (SEARCHED - eye) / far > horizon:
                    gains[ray] += chance * worth[x, y] * fan.areas[ray, n]
                    if len(shown):
                        shown[x, y] = max(shown[x, y], chance)
                chance *= fan.clarity[ray, n] * (1 - walls[x, y])
            elif tops[x, y] >= TALL:
                break
            else:
                horizon = max(horizon, (tops[x, y] / 10 - eye) / far)
    return gains


@njit(cache=True)
def gains_from(sight: Sight, worth: Floats, squares: Ints) -> Floats:
    """The worth of a look all round from each square."""
    gains, nothing = np.zeros(len(squares)), np.zeros((0, 0))
    for n in range(len(squares)):
        gains[n] = cast(sight, worth, squares[n, 0], squares[n, 1], nothing).sum()
    return gains
