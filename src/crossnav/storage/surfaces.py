"""A saved map's surface voxels, and the floors that they form."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.key_index import voxel_keys
from crossnav.mapping.lasting import LastingMapping
from crossnav.memory.voxel_rows import VoxelRows
from crossnav.messages import VoxelState
from crossnav.settings import Settings
from crossnav.storage.colours import state_colours
from crossnav.storage.map_file import GEOMETRY, SavedMap, naming, read_map

STAIRS = [VoxelState.STAIR, VoxelState.STAIR_EXPANDED]
SURFACES = [VoxelState.OCCUPIED, VoxelState.FAKE_STAIR, *STAIRS]
STOREY = 1.9  # m; the least height between floors
FLOOR_SHARE = 0.1  # of the largest floor's area, that another must have
FLOOR_AREA = 2.0  # m², likewise


@dataclass(frozen=True)
class Surfaces:
    voxel_size: float
    centres: Floats
    stairs: Bools
    upward: Bools  # has air over it
    free_voxels: int

    @classmethod
    def of(cls, saved: SavedMap) -> "Surfaces":
        return cls.of_voxels(*voxels_of(saved), saved.facts.voxel_size)

    @classmethod
    def of_voxels(cls, centres: Floats, states: Ints, size: float) -> "Surfaces":
        surface = np.isin(states, SURFACES)
        air = VoxelRows()
        air.add(voxel_keys(centres[~surface], size))
        upward = air.find(voxel_keys(centres[surface], size) + np.array([0, 0, 1])) >= 0
        return cls(size, centres[surface], np.isin(states[surface], STAIRS), upward, len(air))

    def floors(self) -> list[float]:
        """The heights with the most level area, a storey or more apart, lowest first."""
        heights, counts = np.unique(self.centres[self.upward, 2], return_counts=True)
        least = max(FLOOR_SHARE * counts.max(initial=0), FLOOR_AREA / self.voxel_size**2)
        floors: list[float] = []
        for n in np.argsort(-counts, kind="stable"):
            apart = all(abs(heights[n] - floor) >= STOREY for floor in floors)
            if not floors or (counts[n] >= least and apart):
                floors.append(float(heights[n]))
        return sorted(floors)

    def colours(self) -> Ints:
        """Stairs, the ground of each floor, and all else, in the colours of the states."""
        level = np.abs(self.centres[:, 2:] - self.floors()) < 1.5 * self.voxel_size
        ground = self.upward & level.any(axis=1)
        plain = np.where(ground, VoxelState.TRAVERSABLE, VoxelState.OCCUPIED)
        return state_colours(np.where(self.stairs, VoxelState.STAIR, plain))


def voxels_of(saved: SavedMap) -> tuple[Floats, Ints]:
    """The centre and the state of each observed voxel."""
    settings = Settings.model_validate({"mapping": {"voxel_size": saved.facts.voxel_size}})
    mapping = LastingMapping(settings)
    mapping.restore(saved.stages[GEOMETRY])
    return mapping.voxels()


def read_surfaces(path: Path) -> Surfaces:
    saved = read_map(path, [GEOMETRY])
    with naming(path):
        return Surfaces.of(saved)
