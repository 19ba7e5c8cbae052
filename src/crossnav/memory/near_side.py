"""Where an object begins. What stands in front of it and has got into its mask must not make it
seem nearer than it is, or the robot would stop short."""

import numpy as np
from scipy.spatial import KDTree

from crossnav.arrays import Floats
from crossnav.sensing.frame import Frame
from crossnav.sensing.sampling import sample

PLAIN = 0.8  # a similarity
LOPSIDED = 0.25  # m
SLACK, MARGIN = 0.05, 0.25  # shares of the box's size: the ring round it lies between the two
TOUCHING, FEWEST, ABOVE_FLOOR = 0.12, 3, 0.1  # m, points of the ring, m
RING_ACROSS = 24


def near_side(frame: Frame, box: tuple[int, ...], points: Floats, similarity: Floats) -> Floats:
    """One of the mask's points. `similarity` is what the frame's features say of each."""
    ranges = _ranges(frame, points)
    if _runs_on_outside(frame, box, points, float(np.percentile(ranges, 25))):
        return points[np.argsort(ranges)[len(ranges) * 3 // 5]]
    plain = np.flatnonzero(similarity >= min(PLAIN, float(np.median(similarity))))
    order = plain[np.argsort(ranges[plain])]
    # A thing reaches hardly farther before its middle than it does behind it.
    middle, far = ranges[order[np.array([5, 8]) * len(order) // 10]]
    first = int(np.searchsorted(ranges[order], middle - (far - middle) - LOPSIDED))
    return points[order[max(len(order) // 10, first)]]


def _runs_on_outside(frame: Frame, box: tuple[int, ...], points: Floats, near: float) -> bool:
    """Whether the near part of the mask goes on beyond the box, and so is something else."""
    left, top, right, bottom = box
    ring = np.zeros(frame.depth.shape, bool)
    for share in (MARGIN, SLACK):
        across, down = round(share * (right - left)), round(share * (bottom - top))
        rows, columns = (
            slice(max(top - down, 0), bottom + down),
            slice(max(left - across, 0), right + across),
        )
        ring[rows, columns] = share == MARGIN
    around = sample(frame, np.inf, ring, RING_ACROSS).points
    is_raised = around[:, 2] > frame.pose.feet[2] + ABOVE_FLOOR
    around = around[is_raised & (_ranges(frame, around) < near)]
    return len(around) >= FEWEST and (KDTree(points).query(around)[0] < TOUCHING).sum() >= FEWEST


def _ranges(frame: Frame, points: Floats) -> Floats:
    return np.linalg.norm(points[:, :2] - frame.pose.camera[:2], axis=1)
