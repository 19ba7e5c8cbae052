"""Depth into evidence: a ray's end is a surface, and what the camera sees through is free."""

from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Bools, Ints
from crossnav.mapping.carving import blocks_in_view, carve
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.mapping.hits import add_hits, highest_points
from crossnav.mapping.view import view_of
from crossnav.sensing.frame import Frame
from crossnav.sensing.settings import SensingSettings


@dataclass(frozen=True)
class Change:
    """The columns in which voxels changed, in a box that is a whole number of blocks high."""

    corner: Ints  # (3,) the box's lowest voxel
    columns: Bools  # (X, Y, Z), by voxel in x and y, and by block in z

    @classmethod
    def of(cls, voxels: Ints) -> "Change":
        places = voxels // [1, 1, BLOCK]
        low = places.min(axis=0)
        columns = np.zeros(places.max(axis=0) - low + 1, np.bool_)
        columns[tuple((places - low).T)] = True
        return cls(low * [1, 1, BLOCK], columns)


def integrate_depth(
    grid: VoxelGrid, frame: Frame, max_range: float, noise: SensingSettings
) -> tuple[Change, Ints]:
    """Gives what changed, and the (M, 3) surface voxels that became free."""
    view = view_of(frame, grid.voxel_size, max_range, noise)
    slots, points = highest_points(view)
    visible = blocks_in_view(view)
    corner = view.first * BLOCK
    last = corner + view.extent * BLOCK - 1
    window = grid.window(corner, last)
    if (missing := (visible | (slots > 0)) & (window.rows < 0)).any():
        grid.locate(np.argwhere(missing) * BLOCK + corner)
        window = grid.window(corner, last)

    changed = np.zeros(view.extent * [BLOCK, BLOCK, 1], np.bool_)
    cleared = carve(window, view, visible, changed) + corner
    add_hits(window, view, slots, points, changed)
    if len(cleared):
        cleared = cleared[grid.evidence[grid.locate(cleared)] < 0]
    if len(cleared) and not noise.depth_noise:  # noise clears a tread's voxel now and then
        grid.label[grid.locate(cleared)] = 0
    return Change(corner, changed), cleared
