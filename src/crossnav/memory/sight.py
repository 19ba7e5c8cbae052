"""Whether a depth image shows that a place is empty."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.mapping.grid import BLOCK
from crossnav.mapping.key_index import find_row
from crossnav.sensing.frame import Frame
from crossnav.sensing.settings import SensingSettings

BEHIND = 0.05  # m that the depth must lie behind a place
DEVIATIONS = 3.0
MOST_HOLES = 0.1  # of a place's pixels; more may be a thing that gives no depth
HALF_DIAGONAL = 0.87  # of a cube


def frozen(depth: Floats) -> Floats:
    """A read-only view, as a message's images are, so that the loops compile for one type."""
    view = np.ascontiguousarray(depth).view()
    view.flags.writeable = False
    return view


class Camera(NamedTuple):
    depth: Floats
    fx: float
    fy: float
    cx: float
    cy: float
    pose: Floats  # map from camera

    @classmethod
    def of(cls, frame: Frame) -> "Camera":
        k = frame.intrinsics
        depth = frozen(frame.depth)
        pose = np.array(frame.map_from_camera, np.float64)
        return cls(depth, float(k.fx), float(k.fy), float(k.cx), float(k.cy), pose)


class Noise(NamedTuple):
    """Bounds on the error, in metres: times the range squared, and times the range."""

    along: float
    across: float

    @classmethod
    def of(cls, sensing: SensingSettings) -> "Noise":
        return cls(DEVIATIONS * sensing.depth_noise, DEVIATIONS * sensing.pose_noise / 2)


@njit(cache=True, inline="always")
def seen_as(pose: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """A point of the map along the camera's axes."""
    x, y, z = x - pose[0, 3], y - pose[1, 3], z - pose[2, 3]
    right = pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z
    down = pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z
    return right, down, pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z


@njit(cache=True, inline="always")
def sees_through(
    camera: Camera, noise: Noise, right: float, down: float, ahead: float, radius: float
) -> bool:
    """Whether a ball lies wholly in view, and all that shows round it lies well behind it."""
    radius += noise.across * ahead
    if ahead < 2 * radius + BEHIND:
        return False
    across, below = right / ahead, down / ahead
    u, v = camera.fx * across + camera.cx + 0.5, camera.fy * below + camera.cy + 0.5
    limit = ahead + radius + BEHIND + noise.along * ahead * ahead
    height, width = camera.depth.shape
    if not (0 <= u < width and 0 <= v < height) or camera.depth[int(v), int(u)] < limit:
        return False
    angle = radius / (ahead - radius)
    wide = 1 + camera.fx * angle * math.sqrt(1 + across * across)
    tall = 1 + camera.fy * angle * math.sqrt(1 + below * below)
    return _all_behind(camera.depth, u, v, wide, tall, limit)


@njit(cache=True)
def _all_behind(depth: Floats, u: float, v: float, wide: float, tall: float, limit: float) -> bool:
    if not (wide <= u < depth.shape[1] - wide and tall <= v < len(depth) - tall):
        return False
    holes = MOST_HOLES * 4 * wide * tall
    for row in range(int(v + tall), int(v - tall) - 1, -1):  # upwards: most often it is the floor
        for column in range(int(u - wide), int(u + wide) + 1):
            if depth[row, column] < limit:
                holes -= 1
                if depth[row, column] > 0 or holes < 0:
                    return False
    return True


@njit(cache=True, error_model="numpy")
def rows_seen_empty(
    table: Ints, slots: Ints, size: float, camera: Camera, noise: Noise, reach: float
) -> Ints:
    """The rows of the voxels within reach that the camera sees through. Only the blocks in view
    are read, so the size of the building does not matter."""
    depth, fx, fy, cx, cy, pose = camera
    wide, tall = max(cx, depth.shape[1] - cx) / fx, max(cy, len(depth) - cy) / fy
    side = size * BLOCK
    ball = HALF_DIAGONAL * side
    spread = reach * (wide * np.abs(pose[:3, 0]) + tall * np.abs(pose[:3, 1]))
    far = pose[:3, 3] + reach * pose[:3, 2]
    first = np.floor(np.minimum(far - spread, pose[:3, 3]) / side).astype(np.int64)
    count = np.floor(np.maximum(far + spread, pose[:3, 3]) / side).astype(np.int64) + 1 - first
    beside, over = ball * math.hypot(1, wide), ball * math.hypot(1, tall)
    rows = []
    for a, b, c in np.ndindex(count[0], count[1], count[2]):
        i, j, k = first[0] + a, first[1] + b, first[2] + c
        right, down, ahead = seen_as(pose, (i + 0.5) * side, (j + 0.5) * side, (k + 0.5) * side)
        outside = abs(right) - wide * ahead > beside or abs(down) - tall * ahead > over
        block = -1 if outside or ahead > reach + ball else find_row(table, i, j, k)
        if block < 0:
            continue
        for slot in range(BLOCK**3):
            if slots[block, slot]:
                x = i * side + (slot // BLOCK**2 + 0.5) * size
                y = j * side + (slot // BLOCK % BLOCK + 0.5) * size
                right, down, ahead = seen_as(pose, x, y, k * side + (slot % BLOCK + 0.5) * size)
                if sees_through(camera, noise, right, down, ahead, HALF_DIAGONAL * size):
                    rows.append(slots[block, slot] - 1)
    return np.array(rows, np.int64)
