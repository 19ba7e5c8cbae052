"""Masks from depth: the surface inside a box that does not carry on outside it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from crossnav.arrays import Bools, Floats, Ints
from crossnav.perception.interfaces import Detection
from crossnav.sensing.frame import Frame

SAMPLES = 48  # along each side of a box, at most
SLACK, MARGIN = 0.05, 0.2  # shares of the box's size: the ring round it lies between the two
SUPPORT_THICKNESS = 0.05  # m
FLOOR_TOLERANCE = 0.15  # m above the feet
WALL_THICKNESS = 0.02  # m at 1 m, and half as much again with each further metre
WALL_SHARE = 0.15  # of the ring's points above the floor
WALL_TRIALS = 48
PLAN_CELL = 0.12  # m; points in touching cells of the floor plan are one body
MAX_RANGE = 30.0  # m
MIN_SPAN = 0.3  # of the box; when less stands out from a wall, the object is flush with it
SAME_SURFACE = 0.04  # relative depth between a pixel and its sample


class DepthMasker:
    """Drops the floor and the walls, then takes the body that best fills the box.

    A mask holds only pixels with depth, and is empty if the box has none.
    """

    def masks(self, frame: Frame, detections: list[Detection]) -> list[Bools]:
        return [_mask(frame, detection.box) for detection in detections]


@dataclass(frozen=True)
class _Axis:
    """Evenly spaced samples along one image axis, over a box and its ring."""

    pixels: Ints
    offsets: Floats  # from the box's middle, in box sizes
    nearest: Ints  # for each pixel of the box, its sample

    @staticmethod
    def across(start: int, stop: int, limit: int) -> "_Axis":
        size = stop - start
        stride = -(-size // SAMPLES)
        inside = np.arange(start + stride // 2, stop, stride)
        ring = stride * np.arange(1, int(MARGIN * len(inside)) + 2)
        pixels = np.concatenate([inside[0] - ring[::-1], inside, inside[-1] + ring])
        pixels = pixels[(pixels >= 0) & (pixels < limit)]
        nearest = np.minimum(np.arange(size) // stride, len(inside) - 1) + np.sum(pixels < start)
        return _Axis(pixels, (pixels + 0.5 - start) / size - 0.5, nearest)


def _mask(frame: Frame, box: tuple[int, int, int, int]) -> Bools:
    left, top, right, bottom = box
    height, width = frame.depth.shape
    down, across = _Axis.across(top, bottom, height), _Axis.across(left, right, width)
    rows, columns = np.meshgrid(down.pixels, across.pixels, indexing="ij")
    offsets = np.stack(np.meshgrid(down.offsets, across.offsets, indexing="ij"), axis=-1)
    depth = frame.depth[rows, columns]
    valid = (depth > 0) & (depth < MAX_RANGE)

    chosen = np.zeros_like(valid)
    chosen[valid] = _object_samples(
        frame.points(rows[valid], columns[valid]) - frame.pose.feet,
        depth[valid],
        offsets[valid],
        base_seen=bottom < (1 - SLACK) * height,
    )
    sampled = np.where(chosen, depth, 0)[np.ix_(down.nearest, across.nearest)]
    mask = np.zeros((height, width), bool)
    difference = np.abs(frame.depth[top:bottom, left:right] - sampled)
    mask[top:bottom, left:right] = difference < SAME_SURFACE * sampled
    return mask


def _object_samples(points: Floats, depth: Floats, offsets: Floats, base_seen: bool) -> Bools:
    """Which points, given relative to the feet, lie on the boxed object."""
    reach = np.abs(offsets).max(axis=1)
    inside, ring = reach < 0.5, reach > 0.5 + SLACK
    if not inside.any():
        return inside
    raised = ~_on_support(points[:, 2], inside, base_seen)
    walls = _on_walls(points, depth, ring & raised)
    for candidates in (raised & ~walls, raised):
        body, span = _best_body(points, offsets, candidates & inside, candidates & ring)
        if span >= MIN_SPAN:
            return body
    return body if body.any() else inside  # it lies flat, like a rug


def _on_support(heights: Floats, inside: Bools, base_seen: bool) -> Bools:
    """The lowest level in the box is what the object stands on, unless the image cuts that off."""
    lowest = np.percentile(heights[inside], 3)
    floor = np.abs(heights) < SUPPORT_THICKNESS
    if base_seen or lowest < FLOOR_TOLERANCE:
        return floor | (heights < lowest + SUPPORT_THICKNESS)
    return floor


def _on_walls(points: Floats, depth: Floats, ring: Bools) -> Bools:
    """The points on up to two upright planes that much of the ring lies on."""
    plan, thickness = points[:, :2], WALL_THICKNESS * (1 + depth[:, None]) / 2
    walls = np.zeros(len(points), bool)
    random = np.random.default_rng(0)
    for _ in range(2):
        rest = np.flatnonzero(ring & ~walls)
        if len(rest) < SAMPLES:
            break
        first, second = plan[random.choice(rest, (2, WALL_TRIALS))]
        angles = np.arctan2(*(second - first).T)
        normals = np.stack([np.cos(angles), -np.sin(angles)])
        distances = np.sum(first * normals.T, axis=1)
        votes = np.sum(np.abs(plan[rest] @ normals - distances) < thickness[rest], axis=0)
        best = votes.argmax()
        if votes[best] < WALL_SHARE * ring.sum():
            break
        walls |= np.abs(plan @ normals[:, best] - distances[best]) < thickness[:, 0]
    return walls


def _best_body(points: Floats, offsets: Floats, inside: Bools, ring: Bools) -> tuple[Bools, float]:
    """The body that is large, central and confined to the box, and the share that it spans."""
    if not inside.any():
        return inside, 0.0
    cells = np.floor(points[:, :2] / PLAN_CELL).astype(int)
    cells -= cells.min(axis=0)
    plan = np.zeros(cells.max(axis=0) + 1, bool)
    plan[cells[inside, 0], cells[inside, 1]] = True
    labels, count = ndimage.label(plan, np.ones((3, 3)))
    bodies, names = labels[cells[:, 0], cells[:, 1]], np.arange(1, count + 1)

    within, beyond = (np.bincount(bodies[part], minlength=count + 1)[1:] for part in (inside, ring))
    centrality = np.prod(1 - 3 * offsets[inside] ** 2, axis=1)
    weights = np.bincount(bodies[inside], centrality)[1:]
    spans = np.ones(count)
    for axis in offsets[inside].T:
        high, low = (end(axis, bodies[inside], names) for end in (ndimage.maximum, ndimage.minimum))
        spans *= high - low + 1 / SAMPLES
    best = np.argmax(weights * spans * (within / (within + 2 * beyond)) ** 2)
    return inside & (bodies == names[best]), float(spans[best])
