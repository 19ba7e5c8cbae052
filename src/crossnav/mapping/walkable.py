"""Keeps the walkable cells true to the voxels, by redoing only what a change bears on."""

import math
from collections.abc import Iterable

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Ints
from crossnav.body import Body
from crossnav.mapping.grid import BLOCK, SUBDIVISIONS, VoxelGrid, Window
from crossnav.mapping.integration import Change
from crossnav.mapping.key_index import grown
from crossnav.mapping.settings import MappingSettings
from crossnav.mapping.support import Limits, Places, find_places, link_places, measure_hazards
from crossnav.messages import Cells
from crossnav.walk_graph import WalkGraph

UNITS = np.array([1, 1, BLOCK])  # voxels in an entry of a change's columns
MARGIN_BEYOND_BODY = 3.5  # voxels; the planner's costs look no farther


class WalkableLayer:
    def __init__(
        self, grid: VoxelGrid, body: Body, settings: MappingSettings, outline: bool
    ) -> None:
        self._grid = grid
        size = grid.voxel_size
        self._limits = Limits(
            height=math.ceil(body.height / size - 1e-6),
            step=min(body.max_step, body.max_climb) / size,
            climb=body.max_climb / size,
            long_link=settings.long_link / size,
            margin=body.radius / size + MARGIN_BEYOND_BODY,
            outline=outline,
        )
        self.graph = WalkGraph()
        self.voxels = np.zeros((0, 3), np.int32)
        self._tops = np.zeros(0, np.uint8)
        self._reaches = np.zeros((0, 8), np.uint8)
        self._differs = np.zeros(0, np.bool_)

    def refresh(self, changes: Iterable[Change]) -> Cells:
        """The cells that differ, now that those voxels have changed."""
        near = [np.zeros(0, np.int32), *(self._refresh(change) for change in changes)]
        ids = np.unique(np.concatenate(near)) if len(near) > 2 else near[-1]
        self._differs[ids] = False
        voxels = self.voxels[ids] + np.array([0.5, 0.5, 0.0])
        voxels[:, 2] += (self._tops[ids] + 0.5) / SUBDIVISIONS
        self.graph.positions[ids] = voxels * self._grid.voxel_size
        return self.graph.cells(ids)

    def adopt(self, voxels: Ints) -> None:
        """Gives those voxels the ids that they had, in an empty layer."""
        self._places(len(voxels)).voxels[: len(voxels)] = voxels
        self.graph.count = len(voxels)
        index = self._grid.locate(voxels)
        self._grid.cell[index] = np.arange(1, len(voxels) + 1)

    def _refresh(self, change: Change) -> Ints:
        limits, graph = self._limits, self.graph
        low, high, columns = _outline(change.columns)
        if not columns:
            return np.zeros(0, np.int32)
        plan = change.columns[low[0] : high[0] + 1, low[1] : high[1] + 1].any(axis=2)
        low, high = change.corner + low * UNITS, change.corner + high * UNITS
        low[2], high[2] = low[2] - limits.height, high[2] + BLOCK - 1  # places that may come or go
        # A voxel bears on links this far away, they on distances, and those depend on more voxels.
        margin, climb = math.ceil(limits.margin), math.ceil(limits.climb) + 4
        link = max(math.ceil(limits.long_link), 1)
        around = np.array([link + margin, link + margin, climb + math.ceil(limits.climb * margin)])
        beyond = around + np.array([link, link, limits.height + climb])
        window = self._grid.window(low - beyond, high + beyond)
        low, high = low - window.first * BLOCK, high - window.first * BLOCK
        dirty = np.zeros((BLOCK * len(window.rows), BLOCK * window.rows.shape[1]), np.bool_)
        dirty[low[0] : high[0] + 1, low[1] : high[1] + 1] = plan

        count = graph.count
        places = self._places(count + columns * ((high[2] - low[2]) // limits.height + 1))
        graph.count = find_places(window, limits, places, count, dirty, low[2], high[2])
        ids, relinked = _cells_in(window, low - around, high + around), np.zeros_like(dirty)
        link_places(window, limits, places, ids, dirty, relinked)
        near = _near(ids, self.voxels, window.first, relinked, margin)
        size = self._grid.voxel_size
        measure_hazards(places, graph.distances, near, size, limits.margin * size)
        return ids[self._differs[ids]]

    def _places(self, room: int) -> Places:
        graph, count = self.graph, self.graph.count
        graph.reserve(room)
        graph.count = count
        self.voxels, self._tops = grown(self.voxels, room), grown(self._tops, room)
        self._reaches, self._differs = grown(self._reaches, room), grown(self._differs, room)
        shared = (graph.states, graph.links, graph.sides, graph.walls)
        return Places(self.voxels, self._tops, *shared, self._reaches, self._differs)


@njit(cache=True)
def _outline(columns: Bools) -> tuple[Ints, Ints, int]:
    """The box round what is marked, and a bound on the number of its columns in plan."""
    low, high, count = np.array(columns.shape), np.full(3, -1), 0
    depth, sheets = columns.shape[2], columns.reshape(len(columns), -1).view(np.uint8)
    marks = np.zeros(sheets.shape[1], np.uint8)  # of all sheets
    for x in range(len(sheets)):
        marked = np.int32(0)
        for n in range(len(marks)):
            marks[n] |= sheets[x, n]
            marked = np.int32(marked + sheets[x, n])
        if marked:
            low[0], high[0], count = min(low[0], x), x, count + int(marked)
    for column in np.flatnonzero(marks):
        y, z = divmod(column, depth)
        low[1], high[1], low[2], high[2] = min(low[1], y), y, min(low[2], z), max(high[2], z)
    return low, high, min(count, (high[0] - low[0] + 1) * (high[1] - low[1] + 1))


@njit(cache=True)
def _cells_in(window: Window, low: Ints, high: Ints) -> Ints:
    """The ids in a box of the window."""
    ids = []
    for i in range(low[0] >> 3, (high[0] >> 3) + 1):
        for j in range(low[1] >> 3, (high[1] >> 3) + 1):
            for k in range(low[2] >> 3, (high[2] >> 3) + 1):
                if window.rows[i, j, k] < 0:
                    continue
                cells = window.cell[window.rows[i, j, k]].reshape(-1)
                if not cells.sum():
                    continue
                for n in range(BLOCK**3):
                    if cells[n] == 0:
                        continue
                    x, y, z = 8 * i + (n >> 6), 8 * j + (n >> 3 & 7), 8 * k + (n & 7)
                    if low[0] <= x <= high[0] and low[1] <= y <= high[1] and low[2] <= z <= high[2]:
                        ids.append(np.int32(cells[n] - 1))
    return np.array(ids, np.int32)


@njit(cache=True)
def _near(ids: Ints, voxels: Ints, first: Ints, marked: Bools, reach: int) -> Ints:
    """Those cells that are within reach of a marked column."""
    wide = np.zeros_like(marked)
    for x, y in zip(*np.nonzero(marked)):  # noqa: B905
        wide[x, max(y - reach, 0) : y + reach + 1] = True
    near = np.zeros(len(ids), np.bool_)
    for m, n in enumerate(ids):
        x, y = voxels[n, 0] - BLOCK * first[0], voxels[n, 1] - BLOCK * first[1]
        for other in range(max(x - reach, 0), min(x + reach + 1, len(wide))):
            near[m] |= wide[other, y]
    return ids[near]
