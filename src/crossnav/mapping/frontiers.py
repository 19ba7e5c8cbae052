"""Frontiers: supported space next to unknown space, or next to a way down."""

import math
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.key_index import find_row, grown
from crossnav.messages import Candidate, Cells, Kind, VoxelState
from crossnav.walk_graph import COMPASS, DIP, OBSTACLE, OPEN, UNKNOWN, WalkGraph

if TYPE_CHECKING:
    from crossnav.settings import Settings

FEWEST_CELLS = 2
SIDES = {Kind.TRAVERSABLE_FRONTIER: UNKNOWN, Kind.DESCEND_FRONTIER: DIP}
FLOOR = int(VoxelState.OCCUPIED)
PROBE, OPENING = 1.6, 1.2  # m; so much unknown space within the probe makes a cell count fully
AIR_HEIGHT, DROP_DEPTH = 0.8, 0.17  # m above and below the floor at which the probe looks


class Voxels(NamedTuple):
    table: Ints
    evidence: Ints
    size: float
    air: float  # m above the floor; the camera must be able to see that high


class Ground(NamedTuple):
    positions: Floats
    states: Ints
    links: Ints
    sides: Ints
    distances: Floats
    inflation: float


class Frontiers:
    """Groups are made again only near what changed, so a frame's cost is not the building's.

    A traversable frontier's strength counts only its cells that face truly unknown space, and not
    those that face a patch of floor in the shadow of low furniture.
    """

    def __init__(self, grid: VoxelGrid, graph: WalkGraph, settings: "Settings") -> None:
        self._grid, self._graph = grid, graph
        self._inflation, self._radius = settings.inflation, settings.mapping.frontier_radius
        self._air = min(AIR_HEIGHT, settings.body.camera_height)
        self._groups = [_Groups(kind, side) for kind, side in SIDES.items()]
        self._pending = np.zeros(0, np.bool_)

    def update(self, changed: Cells) -> tuple[Candidate, ...]:
        if len(changed.ids):
            graph, grid = self._graph, self._grid
            self._pending = grown(self._pending, graph.count)
            voxels = Voxels(grid.blocks.table, grid.evidence, grid.voxel_size, self._air)
            columns = (graph.positions, graph.states, graph.links, graph.sides, graph.distances)
            ground = Ground(*columns, self._inflation)
            box = _box(changed.positions) + np.array([[-PROBE, -PROBE, 0], [PROBE, PROBE, 0]])
            for groups in self._groups:
                cells = np.unique(np.concatenate([changed.ids, groups.dissolve(box)]))
                shape = (groups.side, self._radius)
                groups.add(*_cluster(voxels, ground, self._pending, cells, *shape))
        return tuple(chain.from_iterable(groups.candidates.values() for groups in self._groups))


class _Groups:
    """The connected stretches of cells that have one kind of side. Each has a slot."""

    def __init__(self, kind: Kind, side: int) -> None:
        self._kind, self.side = kind, side
        self.candidates: dict[int, Candidate] = {}  # of the groups that are frontiers
        self._members: dict[int, Ints] = {}
        self._boxes = np.zeros((0, 2, 3))  # NaN in a free slot
        self._free: list[int] = []

    def dissolve(self, box: Floats) -> Ints:
        """Drops the groups that touch the box, and gives their cells."""
        slots = _touching(self._boxes, box).tolist()
        self._boxes[slots] = np.nan
        self._free += slots
        for slot in slots:
            self.candidates.pop(slot, None)
        return np.concatenate([np.zeros(0, np.int32), *map(self._members.pop, slots)])

    def add(self, rows: Floats, members: Ints, bounds: Ints, boxes: Floats) -> None:
        used = len(self._members) + len(self._free)
        self._free += range(used, len(self._members) + len(rows))
        self._boxes = grown(self._boxes, len(self._members) + len(self._free), np.nan)
        slots = [self._free.pop() for _ in rows]
        self._boxes[slots] = boxes
        for slot, (start, stop) in zip(slots, pairwise(bounds.tolist()), strict=True):
            self._members[slot] = members[start:stop]
        for n in np.flatnonzero(rows[:, 6] >= 0).tolist():
            frontier = Candidate(self._kind, rows[n, :3], rows[n, 3:6], float(rows[n, 6]))
            self.candidates[slots[n]] = frontier


@njit(cache=True)
def _touching(boxes: Floats, box: Floats) -> Ints:
    touch = np.ones(len(boxes), np.bool_)
    for n in range(len(boxes)):
        for axis in range(3):
            touch[n] &= (boxes[n, 0, axis] <= box[1, axis]) & (boxes[n, 1, axis] >= box[0, axis])
    return np.flatnonzero(touch)


@njit(cache=True)
def _box(points: Floats) -> Floats:
    box = np.empty((2, 3))
    box[0], box[1] = np.inf, -np.inf
    for n, axis in np.ndindex(points.shape):
        box[0, axis] = min(box[0, axis], points[n, axis])
        box[1, axis] = max(box[1, axis], points[n, axis])
    return box


@njit(cache=True)
def _cluster(
    voxels: Voxels, ground: Ground, pending: Bools, cells: Ints, side: int, radius: float
) -> tuple[Floats, Ints, Ints, Floats]:
    """Groups those of the cells that have such a side. Gives rows of position, outward direction
    and strength, which is -1 for no frontier; and the groups' members, their bounds and boxes."""
    positions, states, links, sides, distances, inflation = ground
    for n in cells:
        has_side = side in (sides[n, 0], sides[n, 2], sides[n, 4], sides[n, 6])
        pending[n] = states[n] == FLOOR and has_side
    members, rows = np.empty(len(cells), np.int32), np.empty((len(cells), 7))
    bounds, boxes = [0], np.empty((len(cells), 2, 3))
    for seed in cells:
        if not pending[seed]:
            continue
        start = at = bounds[-1]
        pending[seed], members[start], stop = False, seed, start + 1
        x = y = outward_x = outward_y = strength = 0.0
        while at < stop:
            n, at = members[at], at + 1
            x, y = x + positions[n, 0], y + positions[n, 1]
            opening = 1.0 if side == DIP else 0.0
            for d in range(8):
                link = links[n, d]
                if sides[n, d] == side:
                    outward_x, outward_y = outward_x + COMPASS[d, 0], outward_y + COMPASS[d, 1]
                    if opening < 1:
                        opening = max(opening, _probe(voxels, positions, n, d))
                elif sides[n, d] == OPEN and pending[link]:
                    dx = positions[link, 0] - positions[seed, 0]
                    if dx**2 + (positions[link, 1] - positions[seed, 1]) ** 2 <= (2 * radius) ** 2:
                        pending[link], members[stop], stop = False, link, stop + 1
            strength += opening
        x, y, middle, least = x / (stop - start), y / (stop - start), -1, np.inf
        for n in members[start:stop]:
            offset = (positions[n, 0] - x) ** 2 + (positions[n, 1] - y) ** 2
            if distances[n, OBSTACLE] >= inflation and offset < least:
                middle, least = n, offset
        group, length = len(bounds) - 1, max(math.hypot(outward_x, outward_y), 1e-9)
        rows[group, :3] = positions[middle]
        rows[group, 3:6] = outward_x / length, outward_y / length, 0.0
        rows[group, 6] = strength if stop - start >= FEWEST_CELLS and middle >= 0 else -1.0
        boxes[group] = _box(positions[members[start:stop]])
        bounds.append(stop)
    count = len(bounds) - 1
    return rows[:count].copy(), members[: bounds[-1]].copy(), np.array(bounds), boxes[:count]


@lean_loop  # type: ignore[call-overload]
def _probe(voxels: Voxels, positions: Floats, cell: int, direction: int) -> float:
    """From 0 to 1, how much unseen air or missing floor lies that way before an obstacle."""
    start = positions[cell, 0], positions[cell, 1], positions[cell, 2]
    i, j = math.floor(start[0] / voxels.size), math.floor(start[1] / voxels.size)
    air = math.floor((start[2] + voxels.air) / voxels.size)
    below = math.floor((start[2] - DROP_DEPTH) / voxels.size)
    stride = voxels.size * (math.sqrt(2.0) if direction % 2 else 1.0)
    unknown = 0.0
    for _ in range(round(PROBE / stride)):
        i, j = i + COMPASS[direction, 0], j + COMPASS[direction, 1]
        ahead = _evidence(voxels, i, j, air)
        if (
            ahead > 0
            or _evidence(voxels, i, j, air + 2) > 0
            or _evidence(voxels, i, j, air + 4) > 0
        ):
            break
        if ahead == 0 or _evidence(voxels, i, j, below) < 0:
            unknown += stride
    return min(unknown / OPENING, 1.0)


@njit(cache=True, inline="always")
def _evidence(voxels: Voxels, i: int, j: int, k: int) -> int:
    row = find_row(voxels.table, i >> 3, j >> 3, k >> 3)
    return voxels.evidence[row, i & 7, j & 7, k & 7] if row >= 0 else 0
