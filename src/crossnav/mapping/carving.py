"""What a frame sees through is free."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav.loops import lean_loop
from crossnav.mapping.grid import BLOCK, DOUBTED, FREE, SUBDIVISIONS, Window
from crossnav.mapping.view import View, depth_of, doubt_at

MISS = 3  # three clear views undo the best-known surface
BEHIND = 0.03  # m that the depth must lie behind a voxel's centre for the voxel to be free
BEHIND_SURFACE = 0.06  # the same for a known surface point, plus 1% of its distance
BEHIND_DOUBTED = 0.02  # and for one that a noisier view placed
TILE = 16  # pixels
NEAREST = 0.01  # m
CENTRES = np.indices((BLOCK,) * 3, np.float32).reshape(3, -1) + np.float32(0.5)
ROUNDING = 0.001  # m; far more than 32 bits misplace a point by


@njit(cache=True, fastmath=True, error_model="numpy")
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
        if columns[0] < columns[1]:
            rows = _tiles(down, hy, near, far, view.fy, view.cy, len(deepest))
            visible[i, j, k] = _shows_beyond(deepest, rows, columns, near)
    return visible


@lean_loop  # type: ignore[call-overload]
def _shows_beyond(deepest: Floats, rows: tuple, columns: tuple, depth: float) -> bool:
    for v in range(*rows):
        for u in range(*columns):
            if deepest[np.uint64(v), np.uint64(u)] > depth:
                return True
    return False


@njit(cache=True, inline="always")
def _tiles(
    middle: float, half: float, near: float, far: float, focal: float, centre: float, count: int
) -> tuple[int, int]:
    low, high = middle - half, middle + half
    start = (focal * low / (near if low < 0 else far) + centre) / TILE
    stop = (focal * high / (far if high < 0 else near) + centre) / TILE + 1
    return int(max(start, 0.0)), int(min(stop, count))


@njit(cache=True, fastmath=True)
def _deepest_of_tiles(depth: Floats) -> Floats:
    """Floats order as their bits do, and a maximum of integers is vectorised."""
    height, width = depth.shape
    deepest = np.zeros((-(-height // TILE), -(-width // TILE)), np.int32)
    bits, band = depth.view(np.int32), np.zeros(deepest.shape[1] * TILE, np.int32)
    for v in range(height):
        for u in range(width):
            band[u] = max(band[u], bits[v, u])
        if v % TILE == TILE - 1 or v == height - 1:
            for tile in range(deepest.shape[1]):
                most = np.int32(0)
                for u in range(TILE):
                    most = max(most, band[np.uint64(tile * TILE + u)])
                deepest[v // TILE, tile] = most
            band[:] = 0
    return deepest.view(np.float32)


@njit(cache=True, fastmath=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def _project_block(
    layers: tuple, row: int, m: Floats, corner: tuple, lens: tuple, pixels: Ints, limits: Floats
) -> None:
    """For each voxel its nearest pixel, and a depth short of which that pixel cannot clear it.
    In 32 bits, so that the processor takes eight voxels at once. It spares the exact test for
    most voxels, and never for one that would pass."""
    f32, i32 = np.float32, np.int32
    evidence, across, top = layers
    fx, fy, cx, cy, width, height, reach, square, linear = lens
    (xr, xd, xa), (yr, yd, ya), (zr, zd, za) = m
    middle = f32(SUBDIVISIONS / 2 - 0.5)
    for n in range(BLOCK**3):
        known, both = i32(evidence[row, n]), across[row, n]
        own = f32(min(max(known, i32(0)), i32(1))) * f32(1 / SUBDIVISIONS)  # a surface's point
        x = corner[0] + CENTRES[0, n] + own * (f32(i32(both & 255)) - middle)
        y = corner[1] + CENTRES[1, n] + own * (f32(i32(both >> 8)) - middle)
        z = corner[2] + CENTRES[2, n] + own * (f32(top[row, n]) - middle)
        ahead = xa * x + ya * y + za * z
        nearness = f32(1) / max(ahead, f32(NEAREST / 2))
        u = fx * (xr * x + yr * y + zr * z) * nearness + cx
        v = fy * (xd * x + yd * y + zd * z) * nearness + cy
        shows = (u >= 0) & (u < width) & (v >= 0) & (v < height)
        shows &= (known >= 0) & (ahead > f32(NEAREST / 2)) & (ahead < reach)
        pixels[n] = i32(i32(i32(v) * i32(width)) + i32(u)) if shows else i32(0)
        noise = (square * ahead + linear) * ahead
        behind = f32(BEHIND_DOUBTED) + noise if known > 0 else f32(BEHIND) + noise / f32(2)
        limits[n] = ahead + behind - f32(ROUNDING) if shows else f32(1e30)


@lean_loop  # type: ignore[call-overload]
def own_pixel(window: Window, view: View, x: int, y: int, z: int) -> tuple[int, int, float]:
    """The column, row and depth of a surface voxel's point, or of another's centre. Out of range,
    the pixel lies well outside the image."""
    u64, r, size = np.uint64, view.rotation, view.size
    at = u64(window.rows[u64(x >> 3), u64(y >> 3), u64(z >> 3)]), u64(x & 7), u64(y & 7), u64(z & 7)
    a = b = c = 0.5
    if window.evidence[at] > 0:
        a = (window.across[(*at, 0)] + 0.5) / SUBDIVISIONS
        b = (window.across[(*at, 1)] + 0.5) / SUBDIVISIONS
        c = (window.top[at] + 0.5) / SUBDIVISIONS
    ahead = depth_of(view, x + a, y + b, z + c)
    if not NEAREST < ahead <= view.reach:
        return -BLOCK, -BLOCK, ahead
    a, b, c = x + a - view.camera[0], y + b - view.camera[1], z + c - view.camera[2]
    right, down = r[0, 0] * a + r[1, 0] * b + r[2, 0] * c, r[0, 1] * a + r[1, 1] * b + r[2, 1] * c
    u, v = view.fx * right * size / ahead + view.cx, view.fy * down * size / ahead + view.cy
    return math.floor(u), math.floor(v), ahead


@lean_loop  # type: ignore[call-overload]
def _lies_behind(depth: Floats, u: int, v: int, spread: int, limit: float) -> bool:
    """Whether every pixel around a place in the image is at least that deep. A surface at
    the image's edge is judged by the pixels that there are, or its own view could not undo it."""
    height, width = depth.shape
    if not (-spread <= u < width - 1 + spread and -spread <= v < height - 1 + spread):
        return False
    for row in range(max(v - spread, 0), min(v + 2 + spread, height)):
        for column in range(max(u - spread, 0), min(u + 2 + spread, width)):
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
    f32, (height, width), flat = np.float32, depth.shape, depth.reshape(-1)
    rows = (len(evidence), BLOCK**3)
    layers = evidence.reshape(rows), across.view(np.uint16).reshape(rows), top.reshape(rows)
    m = (f32(xr), f32(xd), f32(xa)), (f32(yr), f32(yd), f32(ya)), (f32(zr), f32(zd), f32(za))
    bounds = f32(width), f32(height), f32(view.reach + ROUNDING)
    noises = f32(2 * view.depth_noise), f32(view.pose_noise)
    lens = (f32(fx), f32(fy), f32(cx + 0.5), f32(cy + 0.5), *bounds, *noises)
    pixels, limits = np.empty(BLOCK**3, np.uint32), np.empty(BLOCK**3, np.float32)
    suspects, cleared = np.empty(BLOCK**3, np.int64), []
    for i, j, k in np.ndindex(visible.shape):
        if not visible[i, j, k]:
            continue
        row = np.uint64(window.rows[i, j, k])
        corner = f32(i * BLOCK - ox), f32(j * BLOCK - oy), f32(k * BLOCK - oz)
        _project_block(layers, row, m, corner, lens, pixels, limits)
        count = np.uint64(0)
        for n in range(BLOCK**3):
            suspects[count] = n
            count += np.uint64(flat[pixels[n]] >= limits[n])
        for suspect in range(count):
            n = suspects[suspect]
            x, y, z = n >> 6, n >> 3 & 7, n & 7
            known = evidence[row, x, y, z]
            vx, vy, vz = i * BLOCK + x, j * BLOCK + y, k * BLOCK + z
            u, v, ahead = own_pixel(window, view, vx, vy, vz)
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
                doubt[row, x, y, z] = 0
                cleared.extend([vx, vy, vz])
    return np.array(cleared, np.int64).reshape(-1, 3)
