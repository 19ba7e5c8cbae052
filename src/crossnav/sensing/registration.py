"""Gives a colour image its depth, and stands it upright for the models."""

import math
from dataclasses import astuple, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Floats
from crossnav.sensing.frame import Frame, Intrinsics

SPREAD = 0.6  # pixels to each side that a depth pixel covers: a little overlap leaves no cracks
MAX_SPREAD = 16.0  # pixels of the colour image
# The old optical axes from the new, when the image is turned a quarter anticlockwise.
QUARTER_TURN = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def register(source: Frame, k: Intrinsics, map_from_camera: Floats) -> NDArray[np.float32]:
    """The depth of `source` as another camera sees it. The nearer of two surfaces hides the other,
    and what `source` did not see is 0."""
    depth = np.zeros((k.height, k.width), np.float32)
    here_from_source = np.ascontiguousarray(
        np.linalg.solve(map_from_camera, source.map_from_camera)
    )
    old, new = (np.array(astuple(each)[2:], np.float64) for each in (source.intrinsics, k))
    _project(source.depth, here_from_source, old, new, depth)
    return depth


def upright(frame: Frame) -> Frame:
    """The same view, turned by quarters until the robot's up is nearest to the image's top."""
    right, down, _ = frame.map_from_base[:3, 2] @ frame.map_from_camera[:3, :3]
    for _ in range(round(math.atan2(right, -down) / (math.pi / 2)) % 4):
        k, labels = frame.intrinsics, frame.labels
        frame = replace(
            frame,
            colour=np.rot90(frame.colour).copy(),
            depth=np.rot90(frame.depth).copy(),
            intrinsics=Intrinsics(k.height, k.width, k.fy, k.fx, k.cy, k.width - 1 - k.cx),
            map_from_camera=frame.map_from_camera @ QUARTER_TURN,
            labels=labels and replace(labels, instances=np.rot90(labels.instances).copy()),
        )
    return frame


@njit(cache=True)
def _project(source: Floats, m: Floats, old: Floats, new: Floats, depth: Floats) -> None:
    """`old` and `new` hold fx, fy, cx and cy."""
    height, width = depth.shape
    rights = (np.arange(source.shape[1]) - old[2]) / old[0]
    spread = SPREAD * max(new[0], new[1]) / min(old[0], old[1])
    for v in range(len(source)):
        down = (v - old[3]) / old[1]
        ax, ay, az = m[0, 1] * down + m[0, 2], m[1, 1] * down + m[1, 2], m[2, 1] * down + m[2, 2]
        for u in range(source.shape[1]):
            d = source[v, u]
            z = m[2, 3] + d * (az + m[2, 0] * rights[u])
            if d <= 0 or z < 0.01:
                continue
            x = (m[0, 3] + d * (ax + m[0, 0] * rights[u])) / z * new[0] + new[2]
            y = (m[1, 3] + d * (ay + m[1, 0] * rights[u])) / z * new[1] + new[3]
            half = min(spread * d / z, MAX_SPREAD)
            if not (-half < x < width + half and -half < y < height + half):
                continue
            left, right = max(math.ceil(x - half), 0), min(math.floor(x + half) + 1, width)
            for row in range(max(math.ceil(y - half), 0), min(math.floor(y + half) + 1, height)):
                for column in range(left, right):
                    if depth[row, column] == 0 or z < depth[row, column]:
                        depth[row, column] = z
