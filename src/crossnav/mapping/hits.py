"""The ends of a frame's rays: each voxel that holds one is a surface."""

import numpy as np
from numba import njit

from crossnav.arrays import Ints
from crossnav.mapping.grid import BLOCK, DOUBTED, SUBDIVISIONS, Window
from crossnav.mapping.view import View, doubt_at

HIT, MOST = 2, 9
LANES = 4  # parts of a row taken in turn, since neighbouring pixels wait for the same voxel
SEEN = 1 << 24  # marks a packed point: 8 bits each of z, x and y, so the greatest is the highest


@njit(cache=True, fastmath=True)
def highest_points(view: View) -> tuple[Ints, Ints]:
    """For each block of the view's box its slot, or 0; and each slot's 512 packed points."""
    depth, extent = view.depth, view.extent
    height, width = depth.shape
    blocks, lane = extent[0] * extent[1] * extent[2], -(-width // LANES)
    slots = np.zeros(blocks + 1, np.uint32)  # the last takes the pixels that count for nothing
    points = np.empty((min(blocks, depth.size) + 2) * BLOCK**3, np.uint32)
    places, packed = (
        np.full(LANES * lane, blocks << 9, np.uint32),
        np.zeros(LANES * lane, np.uint32),
    )
    m = (view.rotation * (SUBDIVISIONS / view.size)).astype(np.float32)
    origin = (view.camera * SUBDIVISIONS).astype(np.float32)
    rights = ((np.arange(width) - view.cx) / view.fx).astype(np.float32)
    used = slots[blocks] = 1
    for v in range(height):
        down = np.float32((v - view.cy) / view.fy)
        _place_row(depth[v], rights, down, m, origin, extent, view.reach, places, packed)
        for u in range(lane):
            for part in range(LANES):
                n = np.uint64(u + part * lane)
                block = places[n] >> np.uint32(9)
                if slots[block] == 0:
                    used += 1
                    slots[block] = used
                    points[used << 9 : used + 1 << 9] = 0
                at = np.uint64(slots[block]) << np.uint64(9) | places[n] & np.uint64(511)
                points[at] = max(points[at], packed[n])
    return slots[:blocks].reshape((extent[0], extent[1], extent[2])), points


@njit(cache=True, fastmath=True)
def _place_row(
    depth: Ints,
    rights: Ints,
    down: float,
    m: Ints,
    origin: Ints,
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
