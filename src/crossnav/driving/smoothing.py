"""Pulls a path of lattice poses straight, wherever that costs no clearance."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.driving.goals import wrapped
from crossnav.driving.surroundings import (
    CELL,
    CLEARANCE,
    SKEW,
    Surroundings,
    measure,
    points_round,
    rooms_along,
)

SPACING = 0.05  # m between the poses of the result
SWING = 0.45  # m that a radian of an oblong body's turn counts for
ENOUGH = 0.12  # m of clearance that a short cut may fall to
TIGHT, EASING, PASSES = 0.06, 0.01, 3  # m of clearance; m of each move
SHORT, SLANT = 0.35, math.radians(32)  # on a longer cut the body heads this near to its way


@njit(cache=True)
def smoothed(around: Surroundings, cell: int, poses: Floats) -> Floats:
    """Evenly spaced poses, whose yaw runs on without a jump."""
    poses, swing = poses.copy(), SWING if around.footprint.half_length > 0 else 0.0
    for n in range(1, len(poses)):
        poses[n, 2] = poses[n - 1, 2] + wrapped(poses[n, 2] - poses[n - 1, 2])
    rooms = rooms_along(around, cell, poses)
    path, at = poses[:1], 0
    while at < len(poses) - 1:
        to = len(poses) - 1
        while True:
            line = _line(poses[at], poses[to], swing)
            if to == at + 1 or _is_short_cut(around, line, poses[at : to + 1], rooms[at : to + 1]):
                break
            to = at + max((to - at) * 2 // 3, 1)
        path, at = np.vstack((path, line)), to
    _centre(around, cell, path, swing)
    return path


@njit(cache=True)
def _centre(around: Surroundings, cell: int, path: Floats, swing: float) -> None:
    """Eases the tight poses towards the middle of their gaps, like an elastic band."""
    rooms = rooms_along(around, cell, path)
    for _ in range(PASSES):
        for n in range(1, len(path)):
            if rooms[n, CLEARANCE] > TIGHT:
                continue
            points = points_round(around, int(rooms[n, CELL]))
            pose = path[n] if n == len(path) - 1 else (path[n - 1] + 2 * path[n] + path[n + 1]) / 4
            best = measure(around, points, pose[0], pose[1], pose[2]).clearance
            for move in range(6 if swing else 4):
                other = pose.copy()
                other[move // 2] += (EASING if move < 4 else EASING / swing) * (move % 2 * 2 - 1)
                clearance = measure(around, points, other[0], other[1], other[2]).clearance
                if clearance > best + EASING / 4:
                    pose, best = other, clearance
            if best > rooms[n, CLEARANCE]:
                path[n], rooms[n, CLEARANCE] = pose, best


@njit(cache=True)
def _line(start: Floats, end: Floats, swing: float) -> Floats:
    change = end - start
    span = math.sqrt(change[0] ** 2 + change[1] ** 2 + (swing * change[2]) ** 2)
    line = np.empty((max(math.ceil(span / SPACING), 1), 3))
    for n in range(len(line)):
        line[n] = start + change * (n + 1) / len(line)
    return line


@njit(cache=True)
def _is_short_cut(around: Surroundings, line: Floats, poses: Floats, rooms: Floats) -> bool:
    if around.footprint.half_length > 0:
        # The camera must lead, so a turn on the spot is not spread over the walk that follows it.
        east, north = poses[-1, 0] - poses[0, 0], poses[-1, 1] - poses[0, 1]
        way = math.atan2(north, east)
        slant = max(abs(wrapped(poses[0, 2] - way)), abs(wrapped(poses[-1, 2] - way)))
        if math.hypot(east, north) > SHORT and slant > SLANT:
            return False
    along = rooms_along(around, int(rooms[0, CELL]), line)
    refused = around.terrain.refused[along[:, CELL].astype(np.int64)].any()
    if (
        refused
        or along[-1, CELL] != rooms[-1, CELL]
        or along[:, SKEW].max() > rooms[:, SKEW].max() + 0.1
    ):
        return False
    for n in range(len(line)):  # as clear as the lattice's path is at about that stage
        stage = (n + 1) * (len(poses) - 1) // len(line)
        wanted = float(rooms[max(stage - 2, 0) : stage + 3, CLEARANCE].min())
        if along[n, CLEARANCE] < min(wanted, ENOUGH) - 0.005:
            return False
    return True
