"""What a body stands on and what it touches.

A stance is `[x, y, yaw]` and the height of the ground under each of four supports. The body is an
upright prism over the plane through those. It covers the columns whose centres are in its outline.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.settings import Settings
from crossnav_bridge.embedded.solids import ABOVE, BOTTOM, CELL, TOP
from crossnav_bridge.robot.world import Terrain

MOVED, BLOCKED, FELL = 0, 1, 2
SUPPORTS = ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0))  # signs, ahead and to the left
SPREAD = 0.65  # the supports' share of the footprint's length and width
SLACK = 0.002  # metres by which a step may exceed a limit, for nosings and rounding
MIDDLE = 0.15  # metres before and behind the middle over which the ground is averaged


class Shape(NamedTuple):
    """A body, in metres."""

    half_length: float
    half_width: float
    round: bool
    height: float
    step: float  # the highest in stride
    riser: float  # the highest in stair mode
    belly: float  # how far steps may reach up under it

    @classmethod
    def of(cls, settings: Settings) -> "Shape":
        body, legged = settings.body, settings.robot.stairs
        step = body.max_step + SLACK
        riser = max(step, settings.robot.max_riser + SLACK) if legged else step
        belly = max(riser, body.height / 2) if legged else step
        half_length = body.length / 2 or body.radius
        return cls(half_length, body.radius, not body.length, body.height, step, riser, belly)


@njit(cache=True, inline="always")
def _lowest_span(lowest: Ints, i: int, j: int) -> int:
    return lowest[i, j] if 0 <= i < lowest.shape[0] and 0 <= j < lowest.shape[1] else -1


@njit(cache=True)
def ground_at(terrain: Terrain, x: float, y: float, limit: float) -> tuple[float, float, bool]:
    """The highest top up to `limit`, the bottom of what is over it, and whether it is a flight."""
    i, j = int((x - terrain.origin[0]) / CELL), int((y - terrain.origin[1]) / CELL)
    top, is_flight, span = -np.inf, False, _lowest_span(terrain.lowest, i, j)
    while span >= 0 and terrain.heights[span, TOP] <= limit:
        top, is_flight = terrain.heights[span, TOP], terrain.is_flight[span]
        span = terrain.links[span, ABOVE]
    return top, terrain.heights[span, BOTTOM] if span >= 0 else np.inf, is_flight


@njit(cache=True)
def support_place(shape: Shape, stance: Floats, support: int) -> tuple[float, float]:
    ahead = SUPPORTS[support][0] * SPREAD * shape.half_length
    left = SUPPORTS[support][1] * SPREAD * shape.half_width
    cos, sin = np.cos(stance[2]), np.sin(stance[2])
    return stance[0] + ahead * cos - left * sin, stance[1] + ahead * sin + left * cos


@njit(cache=True)
def try_move(
    terrain: Terrain, shape: Shape, stance: Floats, x: float, y: float, yaw: float, stair_mode: bool
) -> tuple[int, Floats, bool]:
    """How a short move ends, the stance after it, and whether it took a step of a flight."""
    moved = stance.copy()
    moved[0], moved[1], moved[2] = x, y, yaw
    result, entered = MOVED, False
    for support in range(4):
        before = stance[3 + support]
        at_x, at_y = support_place(shape, moved, support)
        top, ceiling, is_flight = ground_at(terrain, at_x, at_y, before + shape.riser)
        if ceiling < max(top, before) + shape.step:
            return BLOCKED, stance, False
        if top - before > shape.step and not (is_flight or stair_mode):
            return BLOCKED, stance, False
        if abs(top - before) > shape.step:
            climbable = stair_mode and before - top <= shape.riser
            entered |= is_flight or climbable
            if not climbable:
                result, top = FELL, before
        moved[3 + support] = top
    touched = overlap(terrain, shape, moved, stair_mode, 0.0)
    if touched and touched > overlap(terrain, shape, stance, stair_mode, 0.0):
        return BLOCKED, stance, False
    return result, moved, entered


@njit(cache=True)
def _plane(shape: Shape, stance: Floats) -> tuple[float, float, float]:
    """Its height in the middle, and its rise per metre ahead and to the left."""
    a, b, c, d = stance[3], stance[4], stance[5], stance[6]
    ahead = (a + b - c - d) / (4 * SPREAD * shape.half_length)
    return (a + b + c + d) / 4, ahead, (a - b + c - d) / (4 * SPREAD * shape.half_width)


@njit(cache=True)
def overlap(terrain: Terrain, shape: Shape, stance: Floats, stair_mode: bool, margin: float) -> int:
    """The number of columns in which the body, wider by `margin` all round, meets the scene."""
    origin, lowest, heights, links, is_flight = terrain
    length, width = shape.half_length + margin, shape.half_width + margin
    x, y, cos, sin = (
        stance[0] - origin[0],
        stance[1] - origin[1],
        np.cos(stance[2]),
        np.sin(stance[2]),
    )
    reach_x, reach_y = length * abs(cos) + width * abs(sin), length * abs(sin) + width * abs(cos)
    middle, rise_ahead, rise_left = _plane(shape, stance)
    count = 0
    for i in range(int((x - reach_x) / CELL), int((x + reach_x) / CELL) + 1):
        for j in range(int((y - reach_y) / CELL), int((y + reach_y) / CELL) + 1):
            dx, dy = (i + 0.5) * CELL - x, (j + 0.5) * CELL - y
            ahead, left = dx * cos + dy * sin, dy * cos - dx * sin
            if abs(ahead) > length or abs(left) > width:
                continue
            if shape.round and dx * dx + dy * dy > width * width:
                continue
            ground, span = (
                middle + rise_ahead * ahead + rise_left * left,
                _lowest_span(lowest, i, j),
            )
            while span >= 0 and heights[span, BOTTOM] < ground + shape.height:
                clearance = shape.belly if stair_mode or is_flight[span] else shape.step
                if heights[span, TOP] > ground + clearance:
                    count += 1
                    break
                span = links[span, ABOVE]
    return count


@njit(cache=True)
def carriage(terrain: Terrain, shape: Shape, stance: Floats) -> tuple[float, float]:
    """The mean height of the ground under the middle, and its pitch between the supports."""
    middle, rise_ahead, _ = _plane(shape, stance)
    cos, sin = np.cos(stance[2]), np.sin(stance[2])
    samples = max(int(SPREAD * shape.half_length / CELL), 1)
    total = count = moment = inertia = 0.0
    for sample in range(-samples, samples + 1):
        ahead = sample * CELL
        plane = middle + rise_ahead * ahead
        x, y = stance[0] + ahead * cos, stance[1] + ahead * sin
        top = ground_at(terrain, x, y, plane + shape.belly)[0]
        if top < plane - shape.belly:  # a gap that the body bridges
            top = plane
        moment, inertia = moment + ahead * top, inertia + ahead * ahead
        if abs(ahead) <= MIDDLE:
            total, count = total + top, count + 1
    return total / count, np.arctan(moment / inertia)
