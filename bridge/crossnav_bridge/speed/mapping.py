"""Depth integration and the whole geometric step, beside other mappers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from crossnav.arrays import Ints
from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.integration import integrate_depth
from crossnav.mapping.stage import VoxelMapping
from crossnav.mapping.states import voxel_states
from crossnav.messages import VoxelState
from crossnav.sensing.frame import Frame
from crossnav_bridge.speed.peers import DufoMap, OctoMap, Open3D
from crossnav_bridge.speed.timing import Result, time_passes
from crossnav_bridge.speed.tour import noisy_settings

LEAST_OCCUPIED_IOU, LEAST_FREE_IOU = 0.98, 0.93


class MappingRows:
    """One sequence at one voxel size. What several rows need is timed once."""

    def __init__(self, frames: list[Frame], voxel_size: float) -> None:
        self._frames, self._size = frames, voxel_size
        self._settings = noisy_settings(voxel_size)

    def octomap(self) -> Result:
        (peer, tree), (ours, grid) = self._octomap, self._integration
        voxels, states = voxel_states(grid, self._settings.mapping.support_search)
        solid = states == VoxelState.OCCUPIED
        occupied, free = map(iou, (voxels[solid], voxels[~solid]), tree.occupied_and_free())
        note = (
            f"occupied IoU {occupied:.3f} (at least {LEAST_OCCUPIED_IOU}), "
            f"free IoU {free:.3f} (at least {LEAST_FREE_IOU})"
        )
        return Result(ours, peer, note, occupied >= LEAST_OCCUPIED_IOU and free >= LEAST_FREE_IOU)

    def dufomap(self) -> Result:
        return Result(self._integration[0], self._time_peer(DufoMap)[0])

    def open3d(self) -> Result:
        return Result(self._integration[0], self._time_peer(Open3D)[0])

    def geometry(self) -> Result:
        ours, _ = time_passes(
            lambda: VoxelMapping(self._settings),
            lambda mapping: (partial(mapping.integrate, frame) for frame in self._fresh()),
        )
        return Result(ours, self._octomap[0])

    @cached_property
    def _integration(self) -> tuple[float, VoxelGrid]:
        limits = (self._settings.mapping.max_range, self._settings.sensing)
        return time_passes(
            lambda: VoxelGrid(self._size),
            lambda grid: (
                partial(integrate_depth, grid, frame, *limits) for frame in self._fresh()
            ),
        )

    @cached_property
    def _octomap(self) -> tuple[float, OctoMap]:
        return self._time_peer(OctoMap)

    def _fresh(self) -> Iterator[Frame]:
        """Each mapper's input has only just been made, as after ingestion."""
        return (replace(frame, depth=frame.depth.copy()) for frame in self._frames)

    def _time_peer(self, peer: type) -> tuple:
        return time_passes(lambda: peer(self._size), lambda mapper: map(mapper.step, self._fresh()))


def iou(a: Ints, b: Ints) -> float:
    """Of two lists of distinct voxels."""
    both = np.vstack([a, b])
    both -= both.min(axis=0)
    union = len(np.unique(np.ravel_multi_index(both.T, both.max(axis=0) + 1)))
    return (len(both) - union) / union
