"""The voxel mapping stage."""

from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.mapping.frontiers import find_frontiers
from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.integration import integrate_depth
from crossnav.mapping.key_index import voxel_keys
from crossnav.mapping.states import voxel_states
from crossnav.mapping.walkable import WalkableLayer
from crossnav.messages import Cells, MapUpdate, StairReport, VoxelState
from crossnav.sensing.frame import Frame

if TYPE_CHECKING:
    from crossnav.settings import Settings

NEIGHBOURS = np.indices((3, 3, 3)).reshape(3, -1).T - 1


class VoxelMapping:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings.mapping
        self._inflation = settings.inflation
        self._grid = VoxelGrid(settings.mapping.voxel_size)
        self._walkable = WalkableLayer(self._grid, settings.body, settings.mapping)

    def integrate(self, frame: Frame, stairs: StairReport | None = None) -> MapUpdate:
        change = integrate_depth(self._grid, frame, self._settings.max_range)
        low, high = change.low, change.high
        if stairs is not None and len(labelled := self._label_stairs(stairs)):
            corners = np.vstack([labelled, low, high]) if (low <= high).all() else labelled
            low, high = corners.min(axis=0), corners.max(axis=0)
        cells = self._walkable.refresh(low, high)
        frontiers = find_frontiers(
            self._grid,
            self._walkable.graph,
            self._walkable.sides,
            self._inflation,
            self._settings.frontier_radius,
        )
        return MapUpdate(frame.id, cells, self._centres(change.cleared), frontiers)

    def snapshot(self) -> Cells:
        graph = self._walkable.graph
        return graph.cells(np.arange(graph.count))

    def voxels(self) -> tuple[Floats, Ints]:
        """The centre and the `VoxelState` of every observed voxel."""
        voxels, states = voxel_states(self._grid, self._settings.support_search)
        return self._centres(voxels), states

    def _centres(self, voxels: Ints) -> Floats:
        return ((voxels + 0.5) * self._grid.voxel_size).astype(np.float32)

    def _label_stairs(self, report: StairReport) -> Ints:
        size = self._grid.voxel_size
        promoted, rejected = voxel_keys(report.promoted, size), voxel_keys(report.rejected, size)
        near_promoted = (promoted[:, None] + NEIGHBOURS).reshape(-1, 3)
        near_rejected = (rejected[:, None] + NEIGHBOURS).reshape(-1, 3)
        self._label(near_rejected, VoxelState.FAKE_STAIR)
        self._label(near_promoted, VoxelState.STAIR_EXPANDED, spare=VoxelState.STAIR)
        self._label(promoted, VoxelState.STAIR)
        return np.vstack([near_promoted, near_rejected])

    def _label(self, voxels: Ints, label: VoxelState, spare: VoxelState | None = None) -> None:
        index = self._grid.locate(voxels)
        old = self._grid.label[index]
        takes = (self._grid.evidence[index] > 0) & (old != spare)
        self._grid.label[index] = np.where(takes, label, old)
