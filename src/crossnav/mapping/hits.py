"""The ends of a frame's rays: each voxel that holds one is a surface."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import bits_of, lean_loop
from crossnav.mapping.grid import BLOCK, DOUBTED, MOST_PASSES, SUBDIVISIONS, Window
from crossnav.mapping.view import View, depth_of, doubt_at

HIT, MOST = 2, 9
SEEN = 1 << 24  # marks a packed point: 8 bits each of z, x and y, so the greatest is the highest


class Ends(NamedTuple):
    """The voxels of a view's box in which rays end."""

    places: Ints  # 512 times the block's number, plus the voxel's within the block
    voxels: Ints  # (3, N or more)
    points: Ints  # the highest in each, packed
    blocks: Bools  # those that hold any


@njit(cache=True, fastmath=True)
def highest_points(view: View) -> Ends:
    """Most pixels fall in the same voxel as the one above them. So each column of the image holds
    its voxel's highest point, and stores it only on leaving that voxel."""
    depth, extent = view.depth, view.extent
    height, width = depth.shape
    blocks, columns = extent[0] * extent[1] * extent[2], width + -width % 64
    slots = np.zeros(blocks + 1, np.uint32)  # the last takes the pixels that count for nothing
    points = np.empty((min(blocks, depth.size) + 2) * BLOCK**3, np.uint32)
    nowhere = np.uint32(blocks << 9)
    places, packed = np.full(columns, nowhere), np.zeros(columns, np.uint32)
    held, highest, leaves = places.copy(), packed.copy(), np.zeros(columns, np.uint8)
    flags = leaves.view(np.uint64)
    m = (view.rotation * (SUBDIVISIONS / view.size)).astype(np.float32)
    origin = (view.camera * SUBDIVISIONS).astype(np.float32)
    rights = ((np.arange(width) - view.cx) / view.fx).astype(np.float32)
    used = slots[blocks] = 1
    for v in range(height + 1):
        if v < height:
            down = np.float32((v - view.cy) / view.fy)
            _place_row(depth[v], rights, down, m, origin, extent, view.reach, places, packed)
            _follow_columns(places, packed, nowhere, held, highest, leaves)
        else:
            leaves[:] = 1
        used = _store(flags, places, packed, held, highest, slots, points, used)
    return _listed(slots[:blocks].reshape((extent[0], extent[1], extent[2])), points, used)


@njit(cache=True)
def _listed(slots: Ints, points: Ints, used: int) -> Ends:
    places, packed = np.empty(used << 9, np.uint32), np.empty(used << 9, np.uint32)
    voxels, count = np.empty((3, used << 9), np.int32), 0
    filled = np.empty(BLOCK**3, np.uint8)
    flags = filled.view(np.uint64)
    for block, (i, j, k) in enumerate(np.ndindex(slots.shape)):
        if slots[i, j, k] == 0:
            continue
        start = np.uint64(slots[i, j, k]) << np.uint64(9)
        for n in range(len(filled)):
            filled[n] = points[start + np.uint64(n)] != 0
        for x in range(BLOCK):
            bits = bits_of(flags, BLOCK * x)
            while bits:
                n = int(64 * x + np.int64(trailing_zeros(bits)))  # type: ignore[call-arg]
                bits &= bits - np.uint64(1)
                places[count], packed[count] = block << 9 | n, points[start + np.uint64(n)]
                voxels[0, count], voxels[1, count] = BLOCK * i + x, BLOCK * j + (n >> 3 & 7)
                voxels[2, count], count = BLOCK * k + (n & 7), count + 1
    return Ends(places[:count], voxels, packed[:count], slots > 0)


@lean_loop  # type: ignore[call-overload]
def _follow_columns(
    places: Ints, packed: Ints, nowhere: int, held: Ints, highest: Ints, leaves: Ints
) -> None:
    for u in range(len(places)):
        stays = places[u] == held[u]
        highest[u] = max(highest[u], packed[u] if stays else np.uint32(0))
        leaves[u] = (not stays) & (places[u] != nowhere)


@lean_loop  # type: ignore[call-overload]
def _store(
    flags: Ints,
    places: Ints,
    packed: Ints,
    held: Ints,
    highest: Ints,
    slots: Ints,
    points: Ints,
    used: int,
) -> int:
    """Moves on the columns that are flagged, a byte each. Gives the last slot in use."""
    u64 = np.uint64
    for first in range(0, len(places), 64):
        bits = bits_of(flags, first >> 3)
        while bits:
            u = u64(first) + u64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - u64(1)
            block = held[u] >> np.uint32(9)
            if slots[block] == 0:
                used += 1
                slots[block] = used
                for n in range(BLOCK**3):
                    points[u64((used << 9) + n)] = 0
            at = u64(slots[block]) << u64(9) | held[u] & u64(511)
            points[at] = max(points[at], highest[u])
            held[u], highest[u] = places[u], packed[u]
    return used


@njit(cache=True, fastmath=True)
def _place_row(
    depth: Floats,
    rights: Floats,
    down: np.float32,
    m: Floats,
    origin: Floats,
    extent: Ints,
    reach: float,
    places: Ints,
    packed: Ints,
) -> None:
    """In 32 bits throughout, so that the processor takes eight pixels at once."""
    i32 = np.int32
    ax, ay, az = m[0, 1] * down + m[0, 2], m[1, 1] * down + m[1, 2], m[2, 1] * down + m[2, 2]
    bx, by, bz, ox, oy, oz = m[0, 0], m[1, 0], m[2, 0], origin[0], origin[1], origin[2]
    nx, ny, nz, far = i32(extent[0]), i32(extent[1]), i32(extent[2]), np.float32(reach)
    nowhere = i32(nx * ny * nz << 9)
    for u in range(len(depth)):
        d = min(depth[u], far)
        x = i32(ox + d * (ax + bx * rights[u]))
        y = i32(oy + d * (ay + by * rights[u]))
        z = i32(oz + d * (az + bz * rights[u]))
        i, j, k = i32(x >> 11), i32(y >> 11), i32(z >> 11)
        inside = (i32(x | y | z) >= 0) & (i < nx) & (j < ny) & (k < nz)
        place = place_of(x, y, z, ny, nz)
        places[u] = place if inside & (d > 0) & (depth[u] <= far) else nowhere
        packed[u] = i32(SEEN | (z & 255) << 16 | (x & 255) << 8 | y & 255)


@njit(cache=True, inline="always")
def place_of(x: np.int32, y: np.int32, z: np.int32, ny: np.int32, nz: np.int32) -> np.int32:
    """In a coordinate the low 8 bits lie within a voxel, and the next 3 within a block."""
    i32 = np.int32
    block = i32(i32(i32(i32(x >> 11) * ny) + i32(y >> 11)) * nz) + i32(z >> 11)
    return i32(block << 9 | x >> 2 & 0o700 | y >> 5 & 0o70 | z >> 8 & 7)


@njit(cache=True)
def add_hits(window: Window, view: View, ends: Ends, outvoted: Bools, changed: Ints) -> None:
    """A voxel keeps the point that is highest beyond doubt, so near views replace far ones."""
    evidence, across, top, doubt = window.evidence, window.across, window.top, window.doubt
    rows, scale, u64 = window.rows.reshape(-1), SUBDIVISIONS / view.size, np.uint64
    for n, point in enumerate(ends.points):
        x, y, z = ends.voxels[0, n], ends.voxels[1, n], ends.voxels[2, n]
        at = u64(rows[ends.places[n] >> 9]), u64(x & 7), u64(y & 7), u64(z & 7)
        known, before, rise = evidence[at], np.int64(doubt[at]), np.int64(point >> 16 & 255)
        if outvoted[n]:
            doubt[at] = min(int(before), MOST_PASSES) - HIT
            continue
        ahead = max(depth_of(view, x + 0.5, y + 0.5, z + 0.5), 0.0)
        noise = min(int(doubt_at(view.depth_noise, view.pose_noise, ahead) * scale), DOUBTED - 1)
        if known <= 0 or before == DOUBTED or rise - noise > top[at] - before:
            across[(*at, 0)], across[(*at, 1)] = point >> 8 & 255, point & 255
            top[at], doubt[at] = rise, noise
            changed[x, y, z >> 3] = True
        if known <= 0:  # a tie of votes goes to the surface
            known = max(1 - before, 1 - HIT) if view.depth_noise else 0
        evidence[at] = min(known + HIT, MOST)
