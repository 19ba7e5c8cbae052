"""The voxels that a frame's rays cross. A ray goes to the middle of each voxel with a reading."""

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.grid import BLOCK, SUBDIVISIONS
from crossnav.mapping.hits import Ends, place_of
from crossnav.mapping.view import View

BUNDLE = 64  # rays that are followed together; neighbours are about equally long
# Shares of the way back to the camera, and one in how many rays is followed there, as they crowd.
STRETCHES = ((0.0, 0.4, 1), (0.4, 1.0, 3))


@njit(cache=True, fastmath=True, error_model="numpy")
def crossed_voxels(view: View, ends: Ends, wanted: Bools) -> Bools:
    """A flag for each place of the view's box, which only holds in the wanted blocks. A voxel in
    which a ray ends is not crossed.

    A ray enters a new voxel at each plane of the grid. The planes of one axis are evenly spaced
    along it, so those voxels lie on a line, and need no branch to find.
    """
    crossed = np.empty(wanted.size * BLOCK**3 + 1, np.bool_)  # the last takes what is past an end
    for block in np.flatnonzero(wanted):
        for n in range(BLOCK**3):
            crossed[np.uint64((block << 9) + n)] = False
    starts, strides = np.zeros((3, BUNDLE), np.float32), np.zeros((3, BUNDLE), np.float32)
    counts, places = np.empty(BUNDLE, np.int32), np.empty(BUNDLE, np.uint32)
    camera = view.camera.astype(np.float32)
    for stretch in STRETCHES:
        voxels = ends.voxels[:, : len(ends.places) : stretch[2]].astype(np.float32)
        for first in range(0, voxels.shape[1], BUNDLE):
            for axis in range(3):
                longest = _lines(voxels, first, camera, axis, stretch, starts, strides, counts)
                for step in range(longest):
                    _step(starts, strides, counts, step, view.extent, places)
                    for n in range(len(places)):
                        crossed[places[n]] = True
    for place in ends.places:
        crossed[place] = False
    return crossed


@njit(cache=True, fastmath=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def _lines(
    voxels: Floats,
    first: int,
    camera: Floats,
    axis: int,
    stretch: tuple,
    starts: Floats,
    strides: Floats,
    counts: Ints,
) -> np.int32:
    """From the ends back to the camera, in subdivisions. Gives the greatest count of planes."""
    f32, size, longest = np.float32, min(BUNDLE, voxels.shape[1] - first), np.int32(0)
    along, level, low, high = voxels[axis, first:], camera[axis], f32(stretch[0]), f32(stretch[1])
    counts[size:] = 0
    for n in range(size):
        planes = abs(along[n] - np.floor(level))
        counts[n] = np.int32(np.ceil(planes * high) - np.ceil(planes * low))
        longest = max(longest, counts[n])
    for other in range(3):
        across, start, stride = voxels[other, first:], starts[other], strides[other]
        lead, target = f32(1 if other == axis else 0.5), camera[other]
        for n in range(size):
            middle, skipped = across[n] + f32(0.5), np.ceil(abs(along[n] - np.floor(level)) * low)
            slope = (target - middle) / max(abs(level - along[n] - f32(0.5)), f32(0.5))
            stride[n] = slope * f32(SUBDIVISIONS)
            start[n] = (middle + (skipped + lead) * slope) * f32(SUBDIVISIONS)
    return longest


@njit(cache=True, fastmath=True, _nrt=False)  # type: ignore[call-overload]
def _step(
    starts: Floats, strides: Floats, counts: Ints, step: int, extent: Ints, places: Ints
) -> None:
    i32, t = np.int32, np.float32(step)
    ny, nz = i32(extent[1]), i32(extent[2])
    nowhere = np.uint32(extent[0] * ny * nz << 9)
    for n in range(len(places)):
        x, y = i32(starts[0, n] + t * strides[0, n]), i32(starts[1, n] + t * strides[1, n])
        place = np.uint32(place_of(x, y, i32(starts[2, n] + t * strides[2, n]), ny, nz))
        places[n] = min(place, nowhere) if i32(step) < counts[n] else nowhere
