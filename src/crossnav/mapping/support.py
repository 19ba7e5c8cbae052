"""Where a body can stand, and what lies around each such place. Voxels count from a window's
corner, and so do heights."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.grid import SUBDIVISIONS, Window
from crossnav.walk_graph import (
    CLIFF,
    COMPASS,
    DIP,
    OPEN,
    SHADOW,
    STEP,
    UNKNOWN,
    WALL,
    WALL_MIDDLE,
    WALL_STEPS,
)

BRINK = 3  # voxels; an edge hides the air just beyond it, so a drop counts from this far
BELOW = 0.3  # voxels that free air must lie under a limit to count as beyond it
TWO_RISERS = 1.4  # times the highest climb
FLOOR = 1  # the VoxelState of a surface with no label
EAST, NORTH = (tuple(axis) for axis in COMPASS.T.tolist())


class Limits(NamedTuple):
    """The body's limits, in voxels."""

    height: int
    step: float
    climb: float
    long_link: float
    margin: float  # distances to hazards are counted up to here
    outline: bool  # walls are placed within their voxels, for a body that has a true footprint


class Places(NamedTuple):
    """The walkable cells, by id."""

    voxels: Ints  # in the map, not in a window
    tops: Ints
    states: Ints
    links: Ints
    sides: Ints
    walls: Ints
    reaches: Ints  # (N, 8): how many columns each side depends on
    differs: Bools  # from what was last published


@lean_loop  # type: ignore[call-overload]
def find_places(
    window: Window, limits: Limits, places: Places, count: int, dirty: Bools, low: int, high: int
) -> int:
    """Makes a place of each surface voxel with air on it and no obstacle overhead, and of no
    other, in the dirty columns from `low` to `high`. Gives the new count of ids."""
    first, rows, evidence, _, top, _, label, cell = window
    for x in range(dirty.shape[0]):
        for y in range(dirty.shape[1]):
            if not dirty[x, y]:
                continue
            a, b, clear, above = x & 7, y & 7, 0, 0
            for z in range(high + limits.height, low - 1, -1):
                row, c = rows[x >> 3, y >> 3, z >> 3], z & 7
                known = evidence[row, a, b, c] if row >= 0 else 0
                # Noisy depth has holes along each nosing, so the air on a tread may stay unknown.
                aired = above < 0 or (limits.outline and known > 0 and label[row, a, b, c] > 0)
                stands = known > 0 and clear >= limits.height and aired
                clear, above = 0 if known > 0 else clear + 1, known
                if known == 0 or z > high or not (stands or cell[row, a, b, c]):
                    continue
                if cell[row, a, b, c] == 0:
                    places.voxels[count, 0] = x + 8 * first[0]
                    places.voxels[count, 1] = y + 8 * first[1]
                    places.voxels[count, 2] = z + 8 * first[2]
                    count += 1
                    cell[row, a, b, c] = count
                n, state = cell[row, a, b, c] - 1, max(label[row, a, b, c], FLOOR) if stands else 0
                if places.states[n] != state or (stands and places.tops[n] != top[row, a, b, c]):
                    places.states[n], places.tops[n] = state, top[row, a, b, c]
                    places.differs[n] = True
    return count


@njit(cache=True, inline="always")
def _column(
    window: Window, limits: Limits, states: Ints, x: int, y: int, feet: float, on_stairs: bool
) -> tuple[int, int]:
    """What a body with its feet at that height meets in a column, and the place there or -1."""
    side, level, a, b = UNKNOWN, int(feet), np.uint64(x & 7), np.uint64(y & 7)
    blocked = False  # by something overhead, which is no guard against a drop under it
    open_above = True  # air under an unseen floor, as seen from the storey below, is no drop
    for z in range(level + limits.height, level - int(limits.climb) - 4, -1):
        row = window.rows[np.uint64(x >> 3), np.uint64(y >> 3), np.uint64(z >> 3)]
        c = np.uint64(z & 7)
        known = window.evidence[np.uint64(row), a, b, c] if row >= 0 else 0
        if known > 0:
            rise = z + (window.top[row, a, b, c] + 0.5) / SUBDIVISIONS - feet
            place = window.cell[row, a, b, c] - 1
            place = place if place >= 0 and states[place] else -1
            is_tread = on_stairs and place >= 0 and states[place] > FLOOR and not blocked
            if limits.outline and is_tread and 1 < abs(rise) / limits.climb < TWO_RISERS:
                return SHADOW, -1  # where winders meet, the tread between is narrower than a voxel
            if rise > limits.climb:
                blocked = True
                continue
            if rise < 0 and place < 0 and not open_above:
                break
            if rise < -limits.climb:
                return CLIFF, -1
            if blocked:
                return WALL, -1
            stairs = on_stairs or window.label[row, a, b, c] > 0
            if abs(rise) <= limits.step or (place >= 0 and stairs):
                return (OPEN if place >= 0 else UNKNOWN), place
            if limits.outline and stairs:  # a tread that is not yet seen well
                return UNKNOWN, place
            if limits.outline and rise > 0:
                return STEP, place
            return (WALL if rise > 0 else UNKNOWN if on_stairs else DIP), place
        if z > level:
            continue
        if known == 0:
            open_above = False
        elif open_above:
            below = feet - (z + 0.5) - BELOW
            if below > limits.climb:
                return CLIFF, -1
            if below > limits.step and not on_stairs:
                side = DIP
    if blocked:
        return (CLIFF if side == DIP else WALL), -1
    return side, -1


@njit(cache=True, inline="always")
def _wall_point(
    window: Window, limits: Limits, x: int, y: int, feet: float, dx: int, dy: int, depth: int
) -> tuple[int, int]:
    """Of the points that a column holds at the body's height, the nearest to the cell beside it,
    as coded in `Cells.walls`. Without any, the next is tried, up to `depth` columns."""
    best, least = (0, 0), math.inf
    for beyond in range(depth):
        i, j = x + beyond * dx, y + beyond * dy
        for z in range(int(feet - limits.step), int(feet) + limits.height + 1):
            row, a, b, c = window.rows[i >> 3, j >> 3, z >> 3], i & 7, j & 7, z & 7
            if row < 0 or window.evidence[row, a, b, c] <= 0:
                continue
            east = (window.across[row, a, b, c, 0] + 0.5) / SUBDIVISIONS - 0.5 + beyond * dx
            north = (window.across[row, a, b, c, 1] + 0.5) / SUBDIVISIONS - 0.5 + beyond * dy
            apart = (east + dx) ** 2 + (north + dy) ** 2
            if z + window.top[row, a, b, c] / SUBDIVISIONS > feet + limits.step and apart < least:
                least = apart
                best = WALL_MIDDLE + int(east * WALL_STEPS), WALL_MIDDLE + int(north * WALL_STEPS)
        if least < math.inf:
            break
    return best


@lean_loop  # type: ignore[call-overload]
def link_places(
    window: Window, limits: Limits, places: Places, ids: Ints, dirty: Bools, relinked: Bools
) -> None:
    """Redoes each side that depends on a dirty column, with the next place on it that the body
    could climb to. Marks the columns of the places that change.

    A link runs on over unseen columns, but never through an obstacle or across a seen drop.
    """
    voxels, tops, states, links, sides, walls, reaches, differs = places
    for n in ids:
        x, y = voxels[n, 0] - 8 * window.first[0], voxels[n, 1] - 8 * window.first[1]
        feet = voxels[n, 2] - 8 * window.first[2] + (tops[n] + 0.5) / SUBDIVISIONS
        on_stairs, moved = states[n] > FLOOR, differs[n]
        for d in range(8):
            dx, dy, stale = EAST[d], NORTH[d], moved
            for reach in range(1, reaches[n, d] + 1):
                stale |= dirty[x + reach * dx, y + reach * dy]
            if not stale:
                continue
            side, link, reach, beyond, wall = UNKNOWN, -1, 0, UNKNOWN, (0, 0)
            longest = (limits.long_link + 1e-6) / (math.sqrt(2.0) if d % 2 else 1.0)
            while states[n] and link < 0 and (beyond == UNKNOWN or beyond == DIP):  # noqa: SIM109
                if reach > 0 and reach + 1 > longest:
                    break
                reach += 1
                beyond, link = _column(
                    window, limits, states, x + reach * dx, y + reach * dy, feet, on_stairs
                )
                if reach == 1:
                    side = beyond
                elif reach <= BRINK and side == UNKNOWN and beyond not in (WALL, STEP):
                    side = SHADOW if beyond == OPEN else DIP if beyond == CLIFF else beyond
                elif reach <= BRINK and side == UNKNOWN and limits.outline and on_stairs:
                    side = SHADOW  # behind a nosing, up to the wall
                elif reach == 2 and side == UNKNOWN and limits.outline:
                    side = beyond  # noise leaves a strip along each wall unsure
            if side in (WALL, STEP) and limits.outline:
                wall = _wall_point(window, limits, x + dx, y + dy, feet, dx, dy, 2)
                wall = wall if wall[0] else (WALL_MIDDLE, WALL_MIDDLE)
            elif side == CLIFF and limits.outline:  # a railing may stand at the edge
                wall = _wall_point(window, limits, x + dx, y + dy, feet, dx, dy, 1)
            if side != sides[n, d] or link != links[n, d]:
                relinked[x, y] = differs[n] = True
            differs[n] |= wall[0] != walls[n, d, 0] or wall[1] != walls[n, d, 1]
            sides[n, d], links[n, d], reaches[n, d] = side, link, reach
            walls[n, d, 0], walls[n, d, 1] = wall


@njit(cache=True)
def measure_hazards(places: Places, distances: Floats, ids: Ints, size: float, most: float) -> None:
    """From each of those places, over open ground, to the nearest obstacle, drop and unseen
    column. The distances of all other places hold."""
    sides, links = places.sides, places.links
    before = np.empty((len(ids), 3), np.float32)
    for m, n in enumerate(ids):
        for hazard in range(3):
            before[m, hazard], distances[n, hazard] = distances[n, hazard], most
    lengths, lowered = (np.float32(size), np.float32(size * math.sqrt(2.0))), True
    while lowered:
        lowered, ids = False, ids[::-1].copy()  # to and fro, so that it settles in a few passes
        before = before[::-1].copy()
        for n in ids:
            obstacle, drop, unseen = old = distances[n, 0], distances[n, 1], distances[n, 2]
            for d in range(8):
                length, side = lengths[d & 1], sides[n, d]
                if side == OPEN:
                    link = np.uint64(links[n, d])
                    obstacle = min(obstacle, distances[link, 0] + length)
                    drop = min(drop, distances[link, 1] + length)
                    unseen = min(unseen, distances[link, 2] + length)
                elif side in (WALL, STEP):
                    obstacle = min(obstacle, length)
                elif side == UNKNOWN:
                    unseen = min(unseen, length)
                elif side != SHADOW:
                    drop = min(drop, length)
            lowered |= (obstacle, drop, unseen) != old
            distances[n, 0], distances[n, 1], distances[n, 2] = obstacle, drop, unseen
    for m, n in enumerate(ids):
        for hazard in range(3):
            places.differs[n] |= distances[n, hazard] != before[m, hazard]
