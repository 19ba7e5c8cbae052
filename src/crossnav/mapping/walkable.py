"""Keeps the walkable cells true to the voxels, by redoing only the part that changed."""

import math

import numpy as np

from crossnav.arrays import Ints
from crossnav.body import Body
from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.key_index import grown
from crossnav.mapping.settings import MappingSettings
from crossnav.mapping.support import Limits, Window, find_places, hazard_distances, link_places
from crossnav.messages import Cells, VoxelState
from crossnav.walk_graph import WalkGraph

MARGIN_BEYOND_BODY = 3.5  # voxels; the planner's costs look no farther


class WalkableLayer:
    def __init__(self, grid: VoxelGrid, body: Body, settings: MappingSettings) -> None:
        self._grid = grid
        size = grid.voxel_size
        self._limits = Limits(
            height=math.ceil(body.height / size - 1e-6),
            step=min(body.max_step, body.max_climb) / size,
            climb=body.max_climb / size,
            long_link=settings.long_link / size,
            margin=body.radius / size + MARGIN_BEYOND_BODY,
        )
        self.graph = WalkGraph()
        self.sides = np.zeros((0, 8), np.uint8)

    def refresh(self, low: Ints, high: Ints) -> Cells:
        """The cells that differ, now that voxels from `low` to `high` have changed."""
        if (high < low).any():
            return self.graph.cells(np.zeros(0, np.int32))
        grid, limits = self._grid, self._limits
        # A voxel bears on cells this far away, and they in turn depend on voxels as far from them.
        around = math.ceil(max(limits.long_link, limits.margin)) + 1
        climb = math.ceil(max(limits.climb + 4, limits.climb * limits.margin))
        inner_low = low - np.array([around, around, limits.height + climb])
        inner_high = high + 1 + np.array([around, around, climb])
        corner = inner_low - np.array([around, around, climb])
        end = inner_high + np.array([around, around, limits.height + climb])

        window = Window(
            *(grid.window(a, corner, end) for a in (grid.evidence, grid.top, grid.label))
        )
        places, heights = find_places(window, limits)
        sides, links = link_places(window, limits, places, heights)
        distances = hazard_distances(sides, links, limits.margin)
        labels = window.label[tuple(places.T)]
        voxels = places + corner
        ids = self._ids(voxels)
        positions = np.column_stack([voxels[:, :2] + 0.5, heights + corner[2]]) * grid.voxel_size
        inside = ((voxels >= inner_low) & (voxels < inner_high)).all(axis=1)
        fresh = Cells(
            ids[inside],
            positions[inside].astype(np.float32),
            np.where(labels > 0, labels, VoxelState.OCCUPIED)[inside].astype(np.uint8),
            np.where(links >= 0, ids[links], -1)[inside],
            distances[inside] * np.float32(grid.voxel_size),
            sides[inside],
            np.zeros((int(inside.sum()), 8, 2), np.uint8),
        )
        self.sides[fresh.ids] = sides[inside]
        before = grid.window(grid.cell, inner_low, inner_high)
        return self._store(fresh, before[before > 0] - 1)

    def _ids(self, voxels: Ints) -> Ints:
        index = self._grid.locate(voxels)
        ids = self._grid.cell[index] - 1
        new = ids < 0
        ids[new] = self.graph.count + np.arange(new.sum())
        self._grid.cell[index] = ids + 1
        self.graph.reserve(self.graph.count + int(new.sum()))
        self.sides = grown(self.sides, self.graph.count)
        return ids

    def _store(self, fresh: Cells, before: Ints) -> Cells:
        graph, old = self.graph, self.graph.cells(fresh.ids)
        differs = (
            (old.states != fresh.states)
            | (old.positions[:, 2] != fresh.positions[:, 2])
            | (old.links != fresh.links).any(axis=1)
            | (old.distances != fresh.distances).any(axis=1)
        )
        gone = np.setdiff1d(before[graph.states[before] > 0], fresh.ids, assume_unique=True)
        graph.apply(fresh)
        graph.states[gone] = VoxelState.UNKNOWN
        graph.links[gone] = -1
        return graph.cells(np.concatenate([fresh.ids[differs], gone]))
