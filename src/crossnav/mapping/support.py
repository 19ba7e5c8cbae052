"""Where a body can stand in a dense window of the map, and what lies around each such place."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import SUBDIVISIONS
from crossnav.walk_graph import COMPASS, DROP, OBSTACLE, UNSEEN

# What lies on one side of a cell. A dip is air below the feet, whose depth the body may yet take.
# A shadow is a strip too narrow to hide a hazard, with ground that the body can reach beyond it.
OPEN, WALL, DIP, CLIFF, UNKNOWN, SHADOW = range(6)
BRINK = 3  # voxels; an edge hides the air just beyond it, so a drop counts from this far
BELOW = 0.3  # voxels that free air must lie under a limit to count as beyond it


class Window(NamedTuple):
    evidence: Ints
    top: Ints
    label: Ints


class Limits(NamedTuple):
    """The body's limits, in voxels."""

    height: int
    step: float
    climb: float
    long_link: float
    margin: float  # distances to hazards are counted up to here


@njit(cache=True, inline="always")
def _height(window: Window, x: int, y: int, z: int) -> float:
    return z + (window.top[x, y, z] + 0.5) / SUBDIVISIONS


@njit(cache=True)
def find_places(window: Window, limits: Limits) -> tuple[Ints, Floats]:
    """The surface voxels with air on them and no obstacle overhead, and their heights."""
    evidence = window.evidence
    found, heights = [], []
    for x in range(evidence.shape[0]):
        for y in range(evidence.shape[1]):
            clear = 0
            for z in range(evidence.shape[2] - 1, -1, -1):
                if evidence[x, y, z] <= 0:
                    clear += 1
                    continue
                if clear >= limits.height and evidence[x, y, z + 1] < 0:
                    found.extend([x, y, z])
                    heights.append(_height(window, x, y, z))
                clear = 0
    return np.array(found, np.int64).reshape(-1, 3), np.array(heights)


@njit(cache=True)
def _column(
    window: Window, limits: Limits, place_at: Ints, x: int, y: int, feet: float, on_stairs: bool
) -> tuple[int, int]:
    """What a body with its feet at that height meets in a column, and the place there or -1."""
    if not (0 <= x < place_at.shape[0] and 0 <= y < place_at.shape[1]):
        return UNKNOWN, -1
    side, level = UNKNOWN, int(feet)
    blocked = False  # by something overhead, which is no guard against a drop under it
    open_above = True  # air under an unseen floor, as seen from the storey below, is no drop
    for z in range(level + limits.height, max(level - int(limits.climb) - 4, -1), -1):
        if window.evidence[x, y, z] > 0:
            rise, place = _height(window, x, y, z) - feet, place_at[x, y, z]
            if rise > limits.climb:
                blocked = True
                continue
            if rise < 0 and place < 0 and not open_above:
                break
            if rise < -limits.climb:
                return CLIFF, -1
            if blocked:
                return WALL, -1
            if abs(rise) <= limits.step or (place >= 0 and (on_stairs or window.label[x, y, z])):
                return (OPEN if place >= 0 else UNKNOWN), place
            return (WALL if rise > 0 else UNKNOWN if on_stairs else DIP), place
        if window.evidence[x, y, z] == 0:
            open_above = open_above and z > level
        elif open_above:
            below = feet - (z + 0.5) - BELOW
            if below > limits.climb:
                return CLIFF, -1
            if below > limits.step and not on_stairs:
                side = DIP
    if blocked:
        return (CLIFF if side == DIP else WALL), -1
    return side, -1


@njit(cache=True)
def link_places(window: Window, limits: Limits, places: Ints, heights: Floats) -> tuple[Ints, Ints]:
    """Each place's eight sides, and the next place on each that the body could climb to.

    A link runs on over unseen columns, but never through an obstacle or across a seen drop.
    """
    place_at = np.full(window.evidence.shape, -1, np.int32)
    for n in range(len(places)):
        place_at[places[n, 0], places[n, 1], places[n, 2]] = n
    sides = np.empty((len(places), 8), np.uint8)
    links = np.full((len(places), 8), -1, np.int32)
    for n in range(len(places)):
        x, y, z = places[n, 0], places[n, 1], places[n, 2]
        on_stairs = window.label[x, y, z] > 0
        for d in range(8):
            dx, dy = COMPASS[d, 0], COMPASS[d, 1]
            side, link = _column(window, limits, place_at, x + dx, y + dy, heights[n], on_stairs)
            sides[n, d] = side
            reach = 2
            while link < 0 and side in (UNKNOWN, DIP):
                if reach * math.hypot(dx, dy) > limits.long_link + 1e-6:
                    break
                side, link = _column(
                    window, limits, place_at, x + reach * dx, y + reach * dy, heights[n], on_stairs
                )
                if reach <= BRINK and sides[n, d] == UNKNOWN and side in (OPEN, DIP, CLIFF):
                    sides[n, d] = SHADOW if side == OPEN else DIP
                reach += 1
            links[n, d] = link
    return sides, links


@njit(cache=True)
def hazard_distances(sides: Ints, links: Ints, margin: float) -> Floats:
    """From each place, over open ground, to the nearest obstacle, drop and unseen column."""
    distances = np.full((len(sides), 3), margin, np.float32)
    for _ in range(math.ceil(margin)):
        for n in range(len(sides)):
            for d in range(8):
                length, side = math.sqrt(2.0) if d % 2 else 1.0, sides[n, d]
                if side == OPEN:
                    for hazard in range(3):
                        beyond = distances[links[n, d], hazard] + length
                        distances[n, hazard] = min(distances[n, hazard], beyond)
                elif side != SHADOW:
                    hazard = OBSTACLE if side == WALL else UNSEEN if side == UNKNOWN else DROP
                    distances[n, hazard] = min(distances[n, hazard], length)
    return distances
