"""What bounds the ground, and how far each node is from it."""

from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav_bridge.embedded.solids import CELL, SIDES, Solids, highest_below


class Barriers(NamedTuple):
    """For each node, the nearest cell that cannot be entered."""

    cells: Ints  # (N, 2)
    distances: Floats  # (N,) from the node's centre; inf where none is near
    landings: Floats  # (N,) the height that a body would come down to there; inf at a wall


@njit(cache=True)
def find_barriers(
    solids: Solids,
    cells: Ints,
    heights: Floats,
    neighbours: Ints,
    cut: Bools,
    radius: float,
    height: float,
    climb: float,
) -> Barriers:
    """Start beside each node that lacks a neighbour, where a wall comes before a drop."""
    blocked = np.zeros((len(cells), 2), np.int32)
    distances = np.full(len(cells), np.inf, np.float32)
    landings = np.full(len(cells), -np.inf, np.float32)
    for node in range(len(cells)):
        for side in range(4):
            if neighbours[node, side] < 0:
                i, j = cells[node, 0] + SIDES[side][0], cells[node, 1] + SIDES[side][1]
                feet, landing = heights[node], np.inf
                if cut[node, side] or highest_below(solids, i, j, feet + height) <= feet + 1e-3:
                    landing = _landing(solids, i, j, feet, radius, height, climb)
                if cut[node, side] and feet - landing <= 2 * climb:
                    landing = np.inf  # two narrow steps, as at the tips of winders, are no drop
                if landing >= landings[node]:
                    blocked[node, 0], blocked[node, 1] = i, j
                    distances[node], landings[node] = CELL / 2, landing
    barriers = Barriers(blocked, distances, landings)
    _spread(barriers, cells, neighbours, radius + 3 * CELL)
    return barriers


@njit(cache=True)
def _landing(
    solids: Solids, i: int, j: int, feet: float, radius: float, height: float, climb: float
) -> float:
    """The lowest ground under a body centred on this cell; inf if a wall or railing is there."""
    reach, lowest = int(radius / CELL), np.inf
    for di in range(-reach, reach + 1):
        for dj in range(-reach, reach + 1):
            if di * di + dj * dj <= reach * reach:
                top = highest_below(solids, i + di, j + dj, feet + height)
                if top > feet + climb + radius:  # higher than the next steps of a flight
                    return np.inf
                lowest = min(lowest, top)
    return lowest


@njit(cache=True)
def offset_from_cell(x: float, y: float, i: int, j: int) -> tuple[float, float]:
    """The vector to a point from the nearest part of a cell, in cells."""
    return x - min(max(x, i), i + 1), y - min(max(y, j), j + 1)


@njit(cache=True)
def _spread(barriers: Barriers, cells: Ints, neighbours: Ints, reach: float) -> None:
    """Hand each barrier on to the nodes within reach that have none nearer."""
    blocked, distances, landings = barriers
    queue = list(np.flatnonzero(np.isfinite(distances)))
    done = 0
    while done < len(queue):
        node = queue[done]
        done += 1
        i, j = blocked[node, 0], blocked[node, 1]
        for side in range(4):
            other = neighbours[node, side]
            if other < 0:
                continue
            dx, dy = offset_from_cell(cells[other, 0] + 0.5, cells[other, 1] + 0.5, i, j)
            distance = np.float32(np.sqrt(dx * dx + dy * dy) * CELL)
            if distance < min(distances[other], reach):
                blocked[other, 0], blocked[other, 1] = i, j
                distances[other], landings[other] = distance, landings[node]
                queue.append(other)
