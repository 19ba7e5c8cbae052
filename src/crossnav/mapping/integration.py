"""Depth into evidence: a ray's end is a surface, and what the camera sees through is free."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import BLOCK, SUBDIVISIONS, VoxelGrid
from crossnav.mapping.key_index import add_row, find_row
from crossnav.sensing.frame import Frame

HIT, MISS, MOST, FREE = 2, 3, 9, -1  # three clear views undo the best-known surface
BEHIND = 0.03  # m that the depth must lie behind a voxel's centre for the voxel to be free
BEHIND_SURFACE = 0.06  # the same for a known surface point, plus 1% of its distance
DOUBTED = 0  # in place of a last hit: the voxel's point was seen through, so the next hit sets it

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Change:
    low: Ints  # (3,) the box of voxels that changed; `high` is included, and below `low` if none
    high: Ints
    cleared: Ints  # (M, 3) surface voxels that became free


class _Layers(NamedTuple):
    table: Ints
    keys: Ints
    used: Ints
    evidence: Ints
    across: Ints
    top: Ints
    last_hit: Ints
    size: float


class _View(NamedTuple):
    depth: Floats
    fx: float
    fy: float
    cx: float
    cy: float
    pose: Floats
    reach: float


def integrate_depth(grid: VoxelGrid, frame: Frame, max_range: float) -> Change:
    k, pose = frame.intrinsics, frame.map_from_camera
    reach = min(max_range, float(frame.depth.max()))
    rays = [
        [(u - k.cx) / k.fx, (v - k.cy) / k.fy, 1] for u in (-1, k.width) for v in (-1, k.height)
    ]
    frustum = np.array([*rays, [0, 0, 0]]) @ pose[:3, :3].T * reach + pose[:3, 3]
    bounds = np.array([frustum.min(axis=0) - 0.01, frustum.max(axis=0) + 0.01])
    first, last = np.floor(bounds / (grid.voxel_size * BLOCK)).astype(np.int64)
    grid.reserve(int(np.prod(last - first + 1)))

    index = (grid.blocks.table, grid.blocks.keys, grid.blocks.count)
    layers = _Layers(*index, grid.evidence, grid.across, grid.top, grid.last_hit, grid.voxel_size)
    view = _View(frame.depth, float(k.fx), float(k.fy), float(k.cx), float(k.cy), pose, reach)
    box = np.array([(last + 1) * BLOCK, first * BLOCK - 1])
    cleared = _carve(layers, view, first, last - first + 1, box)
    _hit(layers, view, frame.id % 255 + 1, box)
    cleared = cleared[grid.evidence[grid.locate(cleared)] < 0]
    grid.label[grid.locate(cleared)] = 0
    return Change(box[0], box[1], cleared)


@njit(cache=True, inline="always")
def _extend(box: Ints, x: int, y: int, z: int) -> None:
    box[0, 0], box[0, 1], box[0, 2] = min(box[0, 0], x), min(box[0, 1], y), min(box[0, 2], z)
    box[1, 0], box[1, 1], box[1, 2] = max(box[1, 0], x), max(box[1, 1], y), max(box[1, 2], z)


@njit(cache=True, inline="always")
def _to_camera(pose: Floats, x: float, y: float, z: float, scale: float) -> Point:
    x, y, z = x * scale - pose[0, 3], y * scale - pose[1, 3], z * scale - pose[2, 3]
    return (
        pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z,
        pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z,
        pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z,
    )


@njit(cache=True, inline="always")
def _lies_behind(depth: Floats, u: int, v: int, spread: int, limit: float) -> bool:
    """Whether every pixel around a place in the image is at least that deep."""
    if not (spread <= u < depth.shape[1] - 1 - spread and spread <= v < len(depth) - 1 - spread):
        return False
    for row in range(v - spread, v + 2 + spread):
        for column in range(u - spread, u + 2 + spread):
            if depth[row, column] < limit:
                return False
    return True


@njit(cache=True)
def _may_see(view: _View, centre: Point, radius: float) -> bool:
    """Whether a ball may touch the frustum."""
    x, y, z = centre
    wide = max(view.cx, view.depth.shape[1] - view.cx) / view.fx
    tall = max(view.cy, view.depth.shape[0] - view.cy) / view.fy
    return (
        -radius < z < view.reach + radius
        and abs(x) - wide * z < radius * math.hypot(1, wide)
        and abs(y) - tall * z < radius * math.hypot(1, tall)
    )


@njit(cache=True)
def _carve(layers: _Layers, view: _View, first: Ints, extent: Ints, box: Ints) -> Ints:
    """Frees what is seen through. A surface is tested at its own point, not at the voxel's
    centre, so that a grazing view does not wear away floors, walls and railings."""
    table, keys, used, evidence, across, top, last_hit, size = layers
    depth, fx, fy, cx, cy, pose, reach = view
    cleared = []
    for a, b, c in np.ndindex(extent[0], extent[1], extent[2]):
        i, j, k = first[0] + a, first[1] + b, first[2] + c
        middle = _to_camera(pose, i + 0.5, j + 0.5, k + 0.5, size * BLOCK)
        if not _may_see(view, middle, 0.87 * size * BLOCK):
            continue
        row = find_row(table, i, j, k)
        for n in range(BLOCK**3):
            x, y, z = n // BLOCK**2, n // BLOCK % BLOCK, n % BLOCK
            known = evidence[row, x, y, z] if row >= 0 else 0
            if known < 0:
                continue
            dx = dy = dz = 0.5
            if known > 0:
                dx = (across[row, x, y, z, 0] + 0.5) / SUBDIVISIONS
                dy = (across[row, x, y, z, 1] + 0.5) / SUBDIVISIONS
                dz = (top[row, x, y, z] + 0.5) / SUBDIVISIONS
            vx, vy, vz = i * BLOCK + x, j * BLOCK + y, k * BLOCK + z
            right, down, ahead = _to_camera(pose, vx + dx, vy + dy, vz + dz, size)
            if not 0.01 < ahead <= reach:
                continue
            u, v = math.floor(fx * right / ahead + cx), math.floor(fy * down / ahead + cy)
            limit = 1.01 * ahead + BEHIND_SURFACE if known > 0 else ahead + BEHIND
            if not _lies_behind(depth, u, v, 1 if known > 0 else 0, limit):
                continue
            if known > MISS:
                evidence[row, x, y, z] -= MISS
                last_hit[row, x, y, z] = DOUBTED
                continue
            if row < 0:
                row = add_row(table, keys, used, i, j, k)
            evidence[row, x, y, z] = FREE
            _extend(box, vx, vy, vz)
            if known > 0:
                cleared.extend([vx, vy, vz])
    return np.array(cleared, np.int64).reshape(-1, 3)


@njit(cache=True)
def _hit(layers: _Layers, view: _View, stamp: int, box: Ints) -> None:
    table, keys, used, evidence, across, top, last_hit, size = layers
    depth, m = view.depth, view.pose * (SUBDIVISIONS / size)
    rights = (np.arange(depth.shape[1]) - view.cx) / view.fx
    row = i = j = k = -1
    for v in range(len(depth)):
        down = (v - view.cy) / view.fy
        ax, ay, az = m[0, 1] * down + m[0, 2], m[1, 1] * down + m[1, 2], m[2, 1] * down + m[2, 2]
        for u in range(depth.shape[1]):
            d = depth[v, u]
            if not 0 < d <= view.reach:
                continue
            # Fixed point: the low 8 bits lie within a voxel, and the next 3 within a block.
            fx = math.floor(m[0, 3] + d * (ax + m[0, 0] * rights[u]))
            fy = math.floor(m[1, 3] + d * (ay + m[1, 0] * rights[u]))
            fz = math.floor(m[2, 3] + d * (az + m[2, 0] * rights[u]))
            if row < 0 or fx >> 11 != i or fy >> 11 != j or fz >> 11 != k:
                i, j, k = fx >> 11, fy >> 11, fz >> 11
                row = add_row(table, keys, used, i, j, k)
            x, y, z, rise = fx >> 8 & 7, fy >> 8 & 7, fz >> 8 & 7, fz & 255
            known, before = evidence[row, x, y, z], last_hit[row, x, y, z]
            anew = known <= 0 or before == DOUBTED
            if anew or rise > top[row, x, y, z]:
                _extend(box, fx >> 8, fy >> 8, fz >> 8)
                across[row, x, y, z, 0], across[row, x, y, z, 1] = fx & 255, fy & 255
                top[row, x, y, z] = rise
            if anew or before != stamp:
                last_hit[row, x, y, z] = stamp
                evidence[row, x, y, z] = min(max(known, 0) + HIT, MOST)
