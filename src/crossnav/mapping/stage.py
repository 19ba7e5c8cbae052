"""The voxel mapping stage."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.mapping.floor_plan import draw_plan
from crossnav.mapping.footing import Footing
from crossnav.mapping.frontiers import Frontiers
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.mapping.integration import Change, integrate_depth
from crossnav.mapping.key_index import voxel_keys
from crossnav.mapping.states import LABELS, voxel_states
from crossnav.mapping.walkable import WalkableLayer
from crossnav.messages import Cells, MapUpdate, StairReport, VoxelState
from crossnav.sensing.frame import Frame

if TYPE_CHECKING:
    from crossnav.settings import Settings

NEIGHBOURS = np.indices((3, 3, 3)).reshape(3, -1).T - 1
STORED = ("evidence", "across", "top", "doubt", "label")
TILE = 16  # blocks along each side of the parts in which a restored map is gone through
FARTHEST_BLOCK = 1 << 24


class VoxelMapping:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings
        self._start(VoxelGrid(settings.mapping.voxel_size))

    def _start(self, grid: VoxelGrid) -> None:
        s, driven = self._settings, self._settings.robot.continuous
        self._grid = grid
        self._walkable = WalkableLayer(grid, s.body, s.mapping, outline=driven)
        self._frontiers = Frontiers(grid, self._walkable.graph, s)
        self._footing = Footing(grid, s.body) if driven else None

    def integrate(self, frame: Frame, stairs: StairReport | None = None) -> MapUpdate:
        s = self._settings
        seen, cleared = integrate_depth(self._grid, frame, s.mapping.max_range, s.sensing)
        marked = [self._label_stairs(stairs)] if stairs else []
        marked += [self._footing.assume(frame)] if self._footing else []
        cells = self._walkable.refresh([seen, *(Change.of(v) for v in marked if len(v))])
        plan = draw_plan(self._grid, frame.pose.feet) if s.policy.shortest_search else None
        frontiers = self._frontiers.update(cells)
        return MapUpdate(frame.id, cells, self._centres(cleared), frontiers, plan=plan)

    def snapshot(self) -> Cells:
        graph = self._walkable.graph
        return graph.cells(np.arange(graph.count))

    def voxels(self) -> tuple[Floats, Ints]:
        """The centre and the `VoxelState` of every observed voxel."""
        voxels, states = voxel_states(self._grid, self._settings.mapping.support_search)
        return self._centres(voxels), states

    def layers(self) -> dict[str, np.ndarray]:
        """A copy of the geometry. Cells follow from it, but for their ids, which `cells` keeps."""
        grid, count = self._grid, len(self._grid.blocks)
        seen = np.flatnonzero((grid.evidence[:count] | grid.doubt[:count]).any(axis=(1, 2, 3)))
        cells = self._walkable.voxels[: self._walkable.graph.count].copy()
        stored = {name: getattr(grid, name)[seen] for name in STORED}
        return {"blocks": grid.blocks.keys[seen], "cells": cells, **stored}

    def restore(self, layers: Mapping[str, np.ndarray]) -> None:
        """Replaces the map, unless the layers are not those of one."""
        _check(layers, VoxelMapping(self._settings).layers())
        grid, blocks = VoxelGrid(self._grid.voxel_size), layers["blocks"].astype(np.int64)
        rows = grid.locate(blocks * BLOCK)[0]
        for name in STORED:
            getattr(grid, name)[rows] = layers[name]
        self._start(grid)
        self._walkable.adopt(layers["cells"].astype(np.int64))
        tiles, tile = np.unique(blocks // TILE, axis=0, return_inverse=True)
        columns = np.indices((BLOCK, BLOCK, 1)).reshape(3, -1).T
        parts = (blocks[tile.ravel() == n, None] * BLOCK + columns for n in range(len(tiles)))
        self._frontiers.update(self._walkable.refresh(Change.of(p.reshape(-1, 3)) for p in parts))

    def _centres(self, voxels: Ints) -> Floats:
        return ((voxels + 0.5) * self._grid.voxel_size).astype(np.float32)

    def _label_stairs(self, report: StairReport) -> Ints:
        if not len(report.promoted) and not len(report.rejected):
            return np.zeros((0, 3), np.int64)
        if self._footing and len(report.promoted):
            self._footing.complete(report.promoted)
        size = self._grid.voxel_size
        promoted, rejected = voxel_keys(report.promoted, size), voxel_keys(report.rejected, size)
        near_promoted = (np.unique(promoted, axis=0)[:, None] + NEIGHBOURS).reshape(-1, 3)
        near_rejected = (rejected[:, None] + NEIGHBOURS).reshape(-1, 3)
        self._label(near_rejected, VoxelState.FAKE_STAIR)
        self._label(near_promoted, VoxelState.STAIR_EXPANDED, spare=VoxelState.STAIR)
        self._label(promoted, VoxelState.STAIR)
        return np.vstack([near_promoted, near_rejected])

    def _label(self, voxels: Ints, label: VoxelState, spare: VoxelState | None = None) -> None:
        index = self._grid.locate(voxels)
        old = self._grid.label[index]
        # With noise a tread wanders between voxels, so those round it must be labelled already.
        may_hold = (self._grid.evidence[index] > 0) | (self._settings.sensing.depth_noise > 0)
        takes = may_hold & (old != spare)
        self._grid.label[index] = np.where(takes, label, old)


def _check(layers: Mapping[str, np.ndarray], model: Mapping[str, np.ndarray]) -> None:
    for name, empty in model.items():
        if name not in layers:
            raise CrossNavError(f"The geometry's layer {name!r} is missing.")
        layer = layers[name]
        fits = layer.dtype == empty.dtype and layer.shape[1:] == empty.shape[1:]
        if not fits or (name in STORED and len(layer) != len(layers["blocks"])):
            raise CrossNavError(f"The geometry's layer {name!r} has the wrong type or shape.")
    for name, farthest in (("blocks", FARTHEST_BLOCK), ("cells", FARTHEST_BLOCK * BLOCK)):
        keys = layers[name].astype(np.int64)
        if np.abs(keys).max(initial=0) > farthest or len(np.unique(keys, axis=0)) < len(keys):
            raise CrossNavError(f"The geometry's layer {name!r} has repeats or is out of range.")
    if not np.isin(layers["label"], LABELS, kind="table").all():
        raise CrossNavError("The geometry's layer 'label' has an unknown state.")
