"""Moves a round body over the ground. Coordinates here are in cells."""

import numpy as np
from numba import njit

from crossnav.arrays import Ints
from crossnav_bridge.embedded.barriers import Barriers, offset_from_cell
from crossnav_bridge.embedded.ground import Ground

SUBSTEP = 0.2  # cells
TOUCH = 1e-4  # cells; an overlap smaller than this is rounding
PUSHES = 4  # a body that is not free after this many is wedged in a corner
STRETCH = 5  # cells either way along a wall, over which its direction is taken


@njit(cache=True)
def move(
    ground: Ground, node: int, x: float, y: float, dx: float, dy: float, radius: float, slide: bool
) -> tuple[int, float, float, float]:
    """The node and place where a step ends, and the deepest drop in its way, in metres."""
    cells, neighbours, barriers = ground.cells, ground.neighbours, ground.barriers
    radius = min(radius, _nearest_barrier(neighbours, barriers, node, x, y)[0])
    start_x, start_y, length = x, y, np.hypot(dx, dy)
    substeps = int(np.ceil(length / SUBSTEP))
    drop = 0.0
    for _ in range(substeps):
        to_x, to_y = x + dx / substeps, y + dy / substeps
        free, to_node = False, node
        for _ in range(PUSHES if slide else 1):
            to_node = _walk_to(cells, neighbours, node, int(to_x), int(to_y))
            nearby = to_node if to_node >= 0 else node
            distance, away_x, away_y, landing = _nearest_barrier(
                neighbours, barriers, nearby, to_x, to_y
            )
            free = to_node >= 0 and distance >= radius - TOUCH
            if not free:
                drop = max(drop, ground.heights[node] - landing)
            if free or to_node < 0 or distance == 0:
                break
            away_x, away_y = away_x / distance, away_y / distance
            out_x, out_y = _outwards(ground, to_node, to_x, to_y, away_x, away_y)
            push = (radius - distance) / (out_x * away_x + out_y * away_y)
            to_x, to_y = to_x + out_x * push, to_y + out_y * push
        if not free or np.hypot(to_x - start_x, to_y - start_y) > length + TOUCH:
            break
        node, x, y = to_node, to_x, to_y
    return node, x, y, drop


@njit(cache=True)
def _outwards(
    ground: Ground, node: int, x: float, y: float, away_x: float, away_y: float
) -> tuple[float, float]:
    """The mean direction away from a stretch of wall.

    An oblique wall is a staircase of cells, whose single corners would brake a sliding body.
    """
    out_x, out_y = away_x, away_y
    for along in range(-STRETCH, STRETCH + 1):
        at_x, at_y = x - along * away_y, y + along * away_x
        other = _walk_to(ground.cells, ground.neighbours, node, int(at_x), int(at_y))
        if other >= 0:
            distance, dx, dy, _ = _nearest_barrier(
                ground.neighbours, ground.barriers, other, at_x, at_y
            )
            if dx * away_x + dy * away_y > distance / 2:  # the same wall, not the next one
                out_x, out_y = out_x + dx / distance, out_y + dy / distance
    return out_x, out_y


@njit(cache=True)
def _walk_to(cells: Ints, neighbours: Ints, node: int, i: int, j: int) -> int:
    """The node on the same level in a nearby cell, or -1."""
    while node >= 0 and cells[node, 0] != i:
        node = neighbours[node, 0 if cells[node, 0] < i else 2]
    while node >= 0 and cells[node, 1] != j:
        node = neighbours[node, 1 if cells[node, 1] < j else 3]
    return node


@njit(cache=True)
def _nearest_barrier(
    neighbours: Ints, barriers: Barriers, node: int, x: float, y: float
) -> tuple[float, float, float, float]:
    """Its distance, the vector from it, and its landing."""
    nearest = (np.inf, 0.0, 0.0, np.inf)
    for side in range(5):
        other = neighbours[node, side] if side < 4 else node
        if other >= 0 and np.isfinite(barriers.distances[other]):
            dx, dy = offset_from_cell(x, y, barriers.cells[other, 0], barriers.cells[other, 1])
            if np.hypot(dx, dy) < nearest[0]:
                nearest = (np.hypot(dx, dy), dx, dy, np.float64(barriers.landings[other]))
    return nearest
