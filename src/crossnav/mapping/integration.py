"""Depth into evidence: a ray's end is a surface, and what the camera sees through is free."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Ints
from crossnav.mapping.carving import blocks_in_view, carve
from crossnav.mapping.grid import BLOCK, VoxelGrid, Window
from crossnav.mapping.hits import Ends, add_hits, highest_points
from crossnav.mapping.rays import crossed_voxels
from crossnav.mapping.view import View, view_of
from crossnav.mapping.votes import count_passes, outvoted
from crossnav.sensing.frame import Frame
from crossnav.sensing.settings import SensingSettings


@dataclass(frozen=True)
class Change:
    """The columns in which voxels changed, in a box that is a whole number of blocks high."""

    corner: Ints  # (3,) the box's lowest voxel
    columns: Bools  # (X, Y, Z), by voxel in x and y, and by block in z

    @classmethod
    def of(cls, voxels: Ints) -> "Change":
        scale = np.array([1, 1, BLOCK])
        places = voxels // scale
        low = places.min(axis=0)
        columns = np.zeros(places.max(axis=0) - low + 1, np.bool_)
        columns[tuple((places - low).T)] = True
        return cls(low * scale, columns)


def integrate_depth(
    grid: VoxelGrid, frame: Frame, max_range: float, noise: SensingSettings
) -> tuple[Change, Ints]:
    """Gives what changed, and the (M, 3) surface voxels that became free."""
    view = view_of(frame, grid.voxel_size, max_range, noise)
    ends, visible, wanted = _survey(view)
    changed, cleared = _update(grid.window_of(view.first, wanted), view, ends, visible, wanted)
    return Change(view.first * BLOCK, changed), cleared


@njit(cache=True)
def _survey(view: View) -> tuple[tuple, Bools, Bools]:
    """What needs no map. A plain tuple of the ends is much quicker to hand to Python."""
    ends, visible = highest_points(view), blocks_in_view(view)
    return ends[:], visible, visible | ends.blocks


@njit(cache=True)
def _update(
    window: Window, view: View, fields: tuple, visible: Bools, wanted: Bools
) -> tuple[Bools, Ints]:
    ends, (nx, ny, nz) = Ends(*fields), wanted.shape
    changed = np.zeros((BLOCK * nx, BLOCK * ny, nz), np.bool_)
    seen_through = carve(window, view, visible, changed)
    spilt = count_passes(window, view, crossed_voxels(view, ends, wanted), wanted, changed)
    add_hits(window, view, ends, outvoted(window, view, ends), changed)
    keep_labels = view.depth_noise > 0  # noise clears a tread's voxel now and then
    return changed, _settle_cleared(window, np.concatenate((seen_through, spilt)), keep_labels)


@njit(cache=True)
def _settle_cleared(window: Window, cleared: Ints, keep_labels: bool) -> Ints:
    """Those in which no ray ended again, as voxels of the map."""
    gone, count = np.empty_like(cleared), 0
    for x, y, z in cleared:
        at = window.rows[x >> 3, y >> 3, z >> 3], x & 7, y & 7, z & 7
        if window.evidence[at] < 0:
            if not keep_labels:
                window.label[at] = 0
            gone[count, 0], gone[count, 1], gone[count, 2] = x, y, z
            count += 1
    return gone[:count] + BLOCK * window.first
