"""What a frame sees through is free."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.grid import BLOCK, DOUBTED, FREE, SUBDIVISIONS, Window
from crossnav.mapping.view import View, doubt_at

MISS = 3  # three clear views undo the best-known surface
BEHIND = 0.03  # m that the depth must lie behind a voxel's centre for the voxel to be free
BEHIND_SURFACE = 0.06  # the same for a known surface point, plus 1% of its distance
BEHIND_DOUBTED = 0.02  # and for one that a noisier view placed
TILE = 16  # pixels
NEAREST = 0.01  # m


@njit(cache=True, fastmath=True)
def blocks_in_view(view: View) -> Bools:
    """The blocks that may lie in the frustum, and not wholly behind what it shows."""
    deepest, r = _deepest_of_tiles(view.depth), view.rotation
    visible = np.zeros((view.extent[0], view.extent[1], view.extent[2]), np.bool_)
    scale, camera = view.size * BLOCK, view.camera / BLOCK - 0.5
    hx, hy, hz = np.abs(r).sum(axis=0) * scale / 2  # half of a block, along the camera's axes
    for i, j, k in np.ndindex(visible.shape):
        x, y, z = (i - camera[0]) * scale, (j - camera[1]) * scale, (k - camera[2]) * scale
        ahead = r[0, 2] * x + r[1, 2] * y + r[2, 2] * z
        near, far = max(ahead - hz, NEAREST), ahead + hz
        if far <= near or near > view.reach:
            continue
        right, down = (
            r[0, 0] * x + r[1, 0] * y + r[2, 0] * z,
            r[0, 1] * x + r[1, 1] * y + r[2, 1] * z,
        )
        columns = _tiles(right, hx, near, far, view.fx, view.cx, deepest.shape[1])
        for v in range(*_tiles(down, hy, near, far, view.fy, view.cy, len(deepest))):
            for u in range(*columns):
                visible[i, j, k] |= deepest[v, u] > near
    return visible


@njit(cache=True, inline="always")
def _tiles(
    middle: float, half: float, near: float, far: float, focal: float, centre: float, count: int
) -> tuple[int, int]:
    low, high = middle - half, middle + half
    start = (focal * min(low / near, low / far) + centre) / TILE
    stop = (focal * max(high / near, high / far) + centre) / TILE + 1
    return int(max(start, 0.0)), int(min(stop, count))


@njit(cache=True, fastmath=True)
def _deepest_of_tiles(depth: Floats) -> Floats:
    height, width = depth.shape
    deepest = np.zeros((-(-height // TILE), -(-width // TILE)), np.float32)
    band = np.zeros(width, np.float32)
    for v in range(height):
        row = depth[v]
        for u in range(width):
            band[u] = max(band[u], row[u])
        if v % TILE == TILE - 1 or v == height - 1:
            for u in range(width):
                deepest[v // TILE, u // TILE] = max(deepest[v // TILE, u // TILE], band[u])
            band[:] = 0
    return deepest


@njit(cache=True, inline="always")
def _lies_behind(depth: Floats, u: int, v: int, spread: int, limit: float) -> bool:
    """Whether every pixel around a place in the image is at least that deep."""
    if not (spread <= u < depth.shape[1] - 1 - spread and spread <= v < len(depth) - 1 - spread):
        return False
    for row in range(v - spread, v + 2 + spread):
        for column in range(u - spread, u + 2 + spread):
            if depth[np.uint64(row), np.uint64(column)] < limit:
                return False
    return True


@njit(cache=True, fastmath=True, error_model="numpy")
def carve(window: Window, view: View, visible: Bools, changed: Bools) -> Ints:
    """Gives the surface voxels that became free. A surface is tested at its own point, not at the
    voxel's centre, so that a grazing view does not wear away floors, walls and railings."""
    evidence, across, top, doubt = window.evidence, window.across, window.top, window.doubt
    depth, fx, fy, cx, cy = view.depth, view.fx, view.fy, view.cx, view.cy
    (xr, xd, xa), (yr, yd, ya), (zr, zd, za) = view.rotation * view.size
    ox, oy, oz = view.camera
    cleared = []
    for i, j, k in np.ndindex(visible.shape):
        if not visible[i, j, k]:
            continue
        row = np.uint64(window.rows[i, j, k])
        for n in range(BLOCK**3):
            x, y, z = n >> 6, n >> 3 & 7, n & 7
            known = evidence[row, x, y, z]
            if known < 0:
                continue
            dx = dy = dz = 0.5
            if known > 0:
                dx = (across[row, x, y, z, 0] + 0.5) / SUBDIVISIONS
                dy = (across[row, x, y, z, 1] + 0.5) / SUBDIVISIONS
                dz = (top[row, x, y, z] + 0.5) / SUBDIVISIONS
            vx, vy, vz = i * BLOCK + x, j * BLOCK + y, k * BLOCK + z
            dx, dy, dz = vx + dx - ox, vy + dy - oy, vz + dz - oz
            ahead = xa * dx + ya * dy + za * dz
            if not NEAREST < ahead <= view.reach:
                continue
            u = math.floor(fx * (xr * dx + yr * dy + zr * dz) / ahead + cx)
            v = math.floor(fy * (xd * dx + yd * dy + zd * dz) / ahead + cy)
            noise = doubt_at(view.depth_noise, view.pose_noise, ahead)
            if known == 0:
                limit = ahead + BEHIND + noise / 2
            elif 0 < noise * SUBDIVISIONS / view.size < doubt[row, x, y, z]:
                limit = ahead + BEHIND_DOUBTED + noise
            else:
                limit = 1.01 * ahead + BEHIND_SURFACE + noise
            if not _lies_behind(depth, u, v, 1 if known > 0 else 0, limit):
                continue
            if known > MISS:
                evidence[row, x, y, z] -= MISS
                doubt[row, x, y, z] = DOUBTED
                continue
            evidence[row, x, y, z] = FREE
            changed[vx, vy, k] = True
            if known > 0:
                cleared.extend([vx, vy, vz])
    return np.array(cleared, np.int64).reshape(-1, 3)
