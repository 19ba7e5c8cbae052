"""The ends of a frame's rays: each voxel that holds one is a surface."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from crossnav.arrays import Floats, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.grid import BLOCK, DOUBTED, SUBDIVISIONS, Window
from crossnav.mapping.view import View, doubt_at

HIT, MOST = 2, 9
GATHER = np.uint64(
    0x0102040810204080
)  # a product with it has eight bytes' low bits in its top byte
SEEN = 1 << 24  # marks a packed point: 8 bits each of z, x and y, so the greatest is the highest


@njit(cache=True, fastmath=True)
def highest_points(view: View) -> tuple[Ints, Ints]:
    """For each block of the view's box its slot, or 0; and each slot's 512 packed points.

    Most pixels fall in the same voxel as the one above them. So each column of the image holds its
    voxel's highest point, and stores it only on leaving that voxel.
    """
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
    return slots[:blocks].reshape((extent[0], extent[1], extent[2])), points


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
    """Moves on the columns that are flagged, a byte each. Gives the last slot in use. The flags are
    gone through as bits, since a branch on each would often be mispredicted."""
    u64 = np.uint64
    for first in range(0, len(places), 64):
        bits = u64(0)
        for word in range(8):
            bits |= flags[u64((first >> 3) + word)] * GATHER >> u64(56) << u64(8 * word)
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
    """In 32 bits throughout, so that the processor takes eight pixels at once. In a coordinate
    the low 8 bits lie within a voxel, and the next 3 within a block."""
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
        block = i32(i32(i32(i * ny) + j) * nz) + k
        place = i32(block << 9 | x >> 2 & 0o700 | y >> 5 & 0o70 | z >> 8 & 7)
        places[u] = place if inside & (d > 0) & (depth[u] <= far) else nowhere
        packed[u] = i32(SEEN | (z & 255) << 16 | (x & 255) << 8 | y & 255)


@njit(cache=True)
def add_hits(window: Window, view: View, slots: Ints, points: Ints, changed: Ints) -> None:
    """A voxel keeps the point that is highest beyond doubt, so near views replace far ones."""
    evidence, across, top, doubt = window.evidence, window.across, window.top, window.doubt
    axis, camera, scale = view.rotation[:, 2] * view.size, view.camera, SUBDIVISIONS / view.size
    for i, j, k in np.ndindex(slots.shape):
        if slots[i, j, k] == 0:
            continue
        row, start = window.rows[i, j, k], np.int64(slots[i, j, k]) << 9
        for n in range(BLOCK**3):
            point = np.int64(points[np.uint64(start + n)])
            if point == 0:
                continue
            x, y, z, rise = n >> 6, n >> 3 & 7, n & 7, point >> 16 & 255
            vx, vy, vz = i * BLOCK + x, j * BLOCK + y, k * BLOCK + z
            ahead = axis[0] * (vx + 0.5 - camera[0]) + axis[1] * (vy + 0.5 - camera[1])
            ahead = max(ahead + axis[2] * (vz + 0.5 - camera[2]), 0.0)
            noise = min(
                int(doubt_at(view.depth_noise, view.pose_noise, ahead) * scale), DOUBTED - 1
            )
            known, before = evidence[row, x, y, z], np.int64(doubt[row, x, y, z])
            if known <= 0 or before == DOUBTED or rise - noise > top[row, x, y, z] - before:
                across[row, x, y, z, 0], across[row, x, y, z, 1] = point >> 8 & 255, point & 255
                top[row, x, y, z], doubt[row, x, y, z] = rise, noise
                changed[vx, vy, k] = True
            evidence[row, x, y, z] = min(max(known, 0) + HIT, MOST)
