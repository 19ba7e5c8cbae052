"""Depth into evidence: a ray's end is a surface, and what the camera sees through is free."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import BLOCK, SUBDIVISIONS, VoxelGrid
from crossnav.mapping.key_index import add_row, find_row
from crossnav.sensing.frame import Frame

HIT, MISS, MOST, FREE = 2, 3, 9, -1  # three clear views undo the best-known surface
BEHIND = 0.03  # m that the depth must lie behind a voxel's centre for the voxel to be free
BEHIND_SURFACE = 0.06  # the same for a known surface point, plus 1% of its distance
NOTABLE_RISE = 8  # subdivisions; a smaller change of a surface's height is not passed on


@dataclass(frozen=True)
class Change:
    low: Ints  # (3,) the box of voxels that changed; `high` is included, and below `low` if none
    high: Ints
    cleared: Ints  # (M, 3) surface voxels that became free


def integrate_depth(grid: VoxelGrid, frame: Frame, max_range: float) -> Change:
    k = frame.intrinsics
    camera = np.array([k.fx, k.fy, k.cx, k.cy])
    rotation = np.ascontiguousarray(frame.map_from_camera[:3, :3])
    origin = frame.map_from_camera[:3, 3].copy()
    corners = [
        [(u - k.cx) / k.fx, (v - k.cy) / k.fy, 1.0] for u in (-1, k.width) for v in (-1, k.height)
    ]
    reach = min(max_range, float(frame.depth.max()))
    frustum = np.vstack([np.array(corners) @ rotation.T * reach + origin, origin])
    first, last = np.floor(
        np.array([frustum.min(0) - 0.01, frustum.max(0) + 0.01]) / (grid.voxel_size * BLOCK)
    ).astype(np.int64)
    grid.reserve(int(np.prod(last - first + 1)))

    index = (grid.blocks.table, grid.blocks.keys, grid.blocks.count)
    view = (frame.depth, camera, rotation, origin, reach, grid.voxel_size)
    box = np.array([(last + 1) * BLOCK, first * BLOCK - 1])
    cleared = _carve(*index, grid.evidence, grid.across, grid.top, *view, first, last, box)
    _hit(*index, grid.evidence, grid.across, grid.top, *view, grid.last_hit, frame.id % 256, box)
    cleared = cleared[grid.evidence[grid.locate(cleared)] < 0]
    grid.label[grid.locate(cleared)] = 0
    return Change(box[0], box[1], cleared)


@njit(cache=True, inline="always")
def _extend(box: Ints, x: int, y: int, z: int) -> None:
    box[0, 0], box[0, 1], box[0, 2] = min(box[0, 0], x), min(box[0, 1], y), min(box[0, 2], z)
    box[1, 0], box[1, 1], box[1, 2] = max(box[1, 0], x), max(box[1, 1], y), max(box[1, 2], z)


@njit(cache=True, inline="always")
def _to_camera(r: Floats, origin: Floats, x: float, y: float, z: float) -> tuple[float, ...]:
    x, y, z = x - origin[0], y - origin[1], z - origin[2]
    return (
        r[0, 0] * x + r[1, 0] * y + r[2, 0] * z,
        r[0, 1] * x + r[1, 1] * y + r[2, 1] * z,
        r[0, 2] * x + r[1, 2] * y + r[2, 2] * z,
    )


@njit(cache=True, inline="always")
def _seen_through(
    depth: Floats, camera: Floats, point: tuple[float, ...], behind: float, spread: int
) -> bool:
    """Whether every pixel around the point's image lies that far behind it."""
    x, y, z = point
    u = math.floor(camera[0] * x / z + camera[2])
    v = math.floor(camera[1] * y / z + camera[3])
    if not (spread <= u < depth.shape[1] - 1 - spread and spread <= v < len(depth) - 1 - spread):
        return False
    for row in range(v - spread, v + 2 + spread):
        for column in range(u - spread, u + 2 + spread):
            if depth[row, column] < z + behind:
                return False
    return True


@njit(cache=True, inline="always")
def _in_view(
    depth: Floats, camera: Floats, point: tuple[float, ...], radius: float, reach: float
) -> bool:
    """Whether a ball may touch the frustum."""
    x, y, z = point
    wide = max(camera[2], depth.shape[1] - camera[2]) / camera[0]
    tall = max(camera[3], depth.shape[0] - camera[3]) / camera[1]
    return (
        -radius < z < reach + radius
        and abs(x) - wide * z < radius * math.hypot(1, wide)
        and abs(y) - tall * z < radius * math.hypot(1, tall)
    )


@njit(cache=True)
def _carve(
    table: Ints, keys: Ints, count: Ints, evidence: Ints, across: Ints, top: Ints,
    depth: Floats, camera: Floats, rotation: Floats, origin: Floats, reach: float, size: float,
    first: Ints, last: Ints, box: Ints,
) -> Ints:  # fmt: skip
    """Frees what is seen through. A surface is tested at its own point, not at the voxel's
    centre, so that a grazing view does not wear away floors, walls and railings."""
    cleared = []
    side = size * BLOCK
    for a, b, c in np.ndindex(
        last[0] - first[0] + 1, last[1] - first[1] + 1, last[2] - first[2] + 1
    ):
        i, j, k = first[0] + a, first[1] + b, first[2] + c
        middle = _to_camera(rotation, origin, (i + 0.5) * side, (j + 0.5) * side, (k + 0.5) * side)
        if not _in_view(depth, camera, middle, 0.87 * side, reach):
            continue
        row = find_row(table, i, j, k)
        for x, y, z in np.ndindex(BLOCK, BLOCK, BLOCK):
            known = evidence[row, x, y, z] if row >= 0 else 0
            if known < 0:
                continue
            dx = dy = dz = 0.5
            if known > 0:
                dx = (across[row, x, y, z, 0] + 0.5) / SUBDIVISIONS
                dy = (across[row, x, y, z, 1] + 0.5) / SUBDIVISIONS
                dz = (top[row, x, y, z] + 0.5) / SUBDIVISIONS
            vx, vy, vz = i * BLOCK + x, j * BLOCK + y, k * BLOCK + z
            point = _to_camera(
                rotation, origin, (vx + dx) * size, (vy + dy) * size, (vz + dz) * size
            )
            if not 0.01 < point[2] <= reach:
                continue
            behind = BEHIND_SURFACE + 0.01 * point[2] if known > 0 else BEHIND
            if not _seen_through(depth, camera, point, behind, 1 if known > 0 else 0):
                continue
            if known > MISS:
                evidence[row, x, y, z] -= MISS
                continue
            if row < 0:
                row = add_row(table, keys, count, i, j, k)
            evidence[row, x, y, z] = FREE
            _extend(box, vx, vy, vz)
            if known > 0:
                cleared.extend([vx, vy, vz])
    return np.array(cleared, np.int64).reshape(-1, 3)


@njit(cache=True)
def _hit(
    table: Ints, keys: Ints, count: Ints, evidence: Ints, across: Ints, top: Ints,
    depth: Floats, camera: Floats, rotation: Floats, origin: Floats, reach: float, size: float,
    last_hit: Ints, stamp: int, box: Ints,
) -> None:  # fmt: skip
    r, start = rotation * (SUBDIVISIONS / size), origin * (SUBDIVISIONS / size)
    rights = (np.arange(depth.shape[1]) - camera[2]) / camera[0]
    row = i = j = k = -1
    for v in range(len(depth)):
        down = (v - camera[3]) / camera[1]
        ax, ay, az = r[0, 1] * down + r[0, 2], r[1, 1] * down + r[1, 2], r[2, 1] * down + r[2, 2]
        for u in range(depth.shape[1]):
            d = depth[v, u]
            if not 0 < d <= reach:
                continue
            fx = math.floor(start[0] + d * (ax + r[0, 0] * rights[u]))
            fy = math.floor(start[1] + d * (ay + r[1, 0] * rights[u]))
            fz = math.floor(start[2] + d * (az + r[2, 0] * rights[u]))
            if row < 0 or fx >> 11 != i or fy >> 11 != j or fz >> 11 != k:
                i, j, k = fx >> 11, fy >> 11, fz >> 11  # 2**11 = BLOCK * SUBDIVISIONS
                row = add_row(table, keys, count, i, j, k)
            x, y, z, rise = fx >> 8 & 7, fy >> 8 & 7, fz >> 8 & 7, fz & 255
            known = evidence[row, x, y, z]
            if known <= 0 or rise > top[row, x, y, z]:
                if known <= 0 or rise // NOTABLE_RISE > top[row, x, y, z] // NOTABLE_RISE:
                    _extend(box, fx >> 8, fy >> 8, fz >> 8)
                across[row, x, y, z, 0], across[row, x, y, z, 1] = fx & 255, fy & 255
                top[row, x, y, z] = rise
            if known <= 0 or last_hit[row, x, y, z] != stamp:
                last_hit[row, x, y, z] = stamp
                evidence[row, x, y, z] = min(max(known, 0) + HIT, MOST)
