"""Noise spills readings into the voxels just before a surface. Frames vote on those voxels: one in
which a ray ends counts 2 for a surface, and one whose rays only cross it counts 1 against."""

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.carving import own_pixel
from crossnav.mapping.grid import BLOCK, FREE, MOST_PASSES, SUBDIVISIONS, Window
from crossnav.mapping.hits import HIT, Ends
from crossnav.mapping.view import View, depth_of, doubt_at

SURE_RANGE = 0.8  # m; a nearer reading is never outvoted
SPILL = 0.3  # m before a surface
NOISIER = 2  # a view with so many times the noise of the one that placed a point has no vote on it


@njit(cache=True)
def count_passes(window: Window, view: View, crossed: Bools, wanted: Bools, changed: Bools) -> Ints:
    """Gives the surface voxels that were voted away. Exact depth votes none away."""
    size, cleared = BLOCK**3, []
    evidence, passes = window.evidence.reshape(-1, size), window.doubt.reshape(-1, size)
    flags, surfaces = crossed[:-1].reshape(-1, size), np.empty(size, np.uint8)
    words, rows, (_, ny, nz) = surfaces.view(np.uint64), window.rows.reshape(-1), wanted.shape
    for block in np.flatnonzero(wanted):
        row = rows[block]
        if not _pass(flags[block], evidence[row], passes[row], surfaces) or not view.depth_noise:
            continue
        i, j, k = block // (ny * nz), block // nz % ny, block % nz
        for column in range(len(words)):
            for z in range(BLOCK if words[column] else 0):
                n = column * BLOCK + z
                voxel = BLOCK * i + (column >> 3), BLOCK * j + (column & 7), BLOCK * k + z
                if not (surfaces[n] and _is_spilt(window, view, voxel)):
                    continue
                evidence[row, n] -= 1
                if evidence[row, n] == 0:
                    evidence[row, n], passes[row, n] = FREE, 1
                    changed[voxel[0], voxel[1], k] = True
                    cleared.extend([voxel[0], voxel[1], voxel[2]])
    return np.array(cleared, np.int64).reshape(-1, 3)


@lean_loop  # type: ignore[call-overload]
def _pass(crossed: Bools, evidence: Ints, passes: Ints, surfaces: Ints) -> np.uint8:
    """Counts a pass for a block's crossed voxels. Flags those that are surfaces, if any."""
    u8, some = np.uint8, np.uint8(0)
    for n in range(len(crossed)):
        old, is_surface = passes[n], evidence[n] > 0
        new = u8(min(old, u8(MOST_PASSES - 1)) + u8(1))
        passes[n] = new if crossed[n] & (not is_surface) else old
        surfaces[n] = flag = u8(crossed[n] & is_surface)
        some = u8(some | flag)
    return some


@lean_loop  # type: ignore[call-overload]
def _is_spilt(window: Window, view: View, voxel: tuple[int, int, int]) -> bool:
    """Whether the pixels round its point show a surface just behind it. Ground with nothing known
    beneath it is exempt, so no hole can be voted into a floor."""
    (x, y, z), depth = voxel, view.depth
    if _state(window, x, y, z - 1) == (0, 0):
        return False
    u, v, ahead = own_pixel(window, view, x, y, z)
    noise = doubt_at(view.depth_noise, view.pose_noise, ahead) * SUBDIVISIONS / view.size
    if noise > NOISIER * (_state(window, x, y, z)[1] + 1):
        return False
    if not (0 <= u < depth.shape[1] - 1 and 0 <= v < len(depth) - 1):
        return False
    farthest = max(depth[v, u], depth[v, u + 1], depth[v + 1, u], depth[v + 1, u + 1])
    return ahead < farthest < ahead + SPILL


@njit(cache=True)
def outvoted(window: Window, view: View, ends: Ends) -> Bools:
    """The ends that make no surface yet. Only a voxel right before a known surface can be one, so
    a new obstacle shows at once."""
    held = np.zeros(len(ends.places), np.bool_)
    for n in range(len(held) if view.depth_noise else 0):
        x, y, z = (
            np.int64(ends.voxels[0, n]),
            np.int64(ends.voxels[1, n]),
            np.int64(ends.voxels[2, n]),
        )
        known, passes = _state(window, x, y, z)
        if known > 0 or passes <= HIT or depth_of(view, x + 0.5, y + 0.5, z + 0.5) <= SURE_RANGE:
            continue
        east, north, up = (
            x + 0.5 > view.camera[0],
            y + 0.5 > view.camera[1],
            z + 0.5 > view.camera[2],
        )
        behind = (x + 2 * east - 1, y, z), (x, y + 2 * north - 1, z), (x, y, z + 2 * up - 1)
        for a, b, c in behind:
            held[n] |= _state(window, a, b, c)[0] > 0
    return held


@lean_loop  # type: ignore[call-overload]
def _state(window: Window, x: int, y: int, z: int) -> tuple:
    """A voxel's evidence and doubt, or zeros outside the window's blocks."""
    nx, ny, nz = window.rows.shape
    inside = min(x, y, z) >= 0 and x >> 3 < nx and y >> 3 < ny and z >> 3 < nz
    row = window.rows[x >> 3, y >> 3, z >> 3] if inside else -1
    if row < 0:
        return 0, 0
    at = row, x & 7, y & 7, z & 7
    return np.int64(window.evidence[at]), np.int64(window.doubt[at])
