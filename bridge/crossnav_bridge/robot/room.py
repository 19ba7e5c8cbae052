"""Finds where a body has room to stand and to turn on the spot."""

import heapq
import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav_bridge.embedded.solids import CELL
from crossnav_bridge.robot.contact import Shape, ground_at
from crossnav_bridge.robot.world import Terrain

SPARE = 0.05  # metres round the circle that the body sweeps
START_HEIGHT = 0.2  # metres that a given start may lie above or below the ground
GAP = 0.2  # metres; the search passes under what is this far over the floor


def has_room(terrain: Terrain, shape: Shape, position: Floats) -> bool:
    x, y, z = _on_ground(terrain, position)
    return _has_room(terrain, shape, _turning_radius(shape), x, y, z)


def nearest_room(terrain: Terrain, shape: Shape, position: Floats) -> Floats:
    """The position itself if it has room, else the nearest such place along its floor."""
    radius = _turning_radius(shape)
    place = np.array(_flood(terrain, shape, radius, *_on_ground(terrain, position)))
    if np.isnan(place).any():
        raise CrossNavError(
            f"The floor at {_named(position)} has no clear, level circle {2 * radius:.2f} m "
            "across, which the robot needs to start."
        )
    return place


def _turning_radius(shape: Shape) -> float:
    corner = math.hypot(shape.half_length, shape.half_width)
    return (shape.half_width if shape.round else corner) + SPARE


def _on_ground(terrain: Terrain, position: Floats) -> tuple[float, float, float]:
    x, y, z = map(float, position)
    top = ground_at(terrain, x, y, z + START_HEIGHT)[0]
    if top >= z - START_HEIGHT:
        return x, y, top
    raise CrossNavError(f"There is no ground at {_named(position)}.")


def _named(position: Floats) -> str:
    return f"({', '.join(f'{value:.2f}' for value in position)})"


@njit(cache=True)
def _level_ground(
    terrain: Terrain, x: float, y: float, z: float, step: float, room: float
) -> float:
    """The ground within a step of `z` that has `room` over it, or NaN."""
    top, ceiling, _ = ground_at(terrain, x, y, z + step)
    return top if top >= z - step and ceiling >= top + room else np.nan


@njit(cache=True)
def _has_room(terrain: Terrain, shape: Shape, radius: float, x: float, y: float, z: float) -> bool:
    reach = int(radius / CELL) + 1
    for i in range(-reach, reach + 1):
        for j in range(-reach, reach + 1):
            if (i * i + j * j) * CELL**2 <= radius**2 and np.isnan(
                _level_ground(terrain, x + i * CELL, y + j * CELL, z, shape.step, shape.height)
            ):
                return False
    return True


@njit(cache=True)
def _flood(
    terrain: Terrain, shape: Shape, radius: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """Dijkstra's search over the floor, in cells from the start."""
    waiting, lengths = [(0.0, 0, 0, z)], {(0, 0): 0.0}
    while waiting:
        length, i, j, height = heapq.heappop(waiting)
        if length > lengths[i, j]:
            continue
        if _has_room(terrain, shape, radius, x + i * CELL, y + j * CELL, height):
            return x + i * CELL, y + j * CELL, height
        for u in range(i - 1, i + 2):
            for v in range(j - 1, j + 2):
                further = length + np.hypot(u - i, v - j)
                if (u, v) in lengths and lengths[u, v] <= further:
                    continue
                top = _level_ground(terrain, x + u * CELL, y + v * CELL, height, shape.step, GAP)
                if not np.isnan(top):
                    lengths[u, v] = further
                    heapq.heappush(waiting, (further, u, v, top))
    return np.nan, np.nan, np.nan
