"""Masks from depth: the surface inside a box that does not carry on outside it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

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
LEVEL_RISE, LEVEL_GAP = 0.03, 0.6  # m; neighbours within both lie on one level top
MAX_RANGE = 30.0  # m
MIN_SPAN = 0.3  # of the box; when less stands out from a wall, the object is flush with it
SAME_SURFACE = 0.015  # relative depth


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


@dataclass(frozen=True)
class _Samples:
    """The sampled pixels that have depth."""

    points: Floats  # (N, 3) relative to the feet
    depth: Floats  # (N,)
    offsets: Floats  # (N, 2) from the box's middle, in box sizes
    above: Ints  # (N,) the next sample up the image; itself if there is none


def _mask(frame: Frame, box: tuple[int, int, int, int]) -> Bools:
    left, top, right, bottom = box
    height, width = frame.depth.shape
    down, across = _Axis.across(top, bottom, height), _Axis.across(left, right, width)
    rows, columns = np.meshgrid(down.pixels, across.pixels, indexing="ij")
    offsets = np.stack(np.meshgrid(down.offsets, across.offsets, indexing="ij"), axis=-1)
    depth = frame.depth[rows, columns]
    valid = (depth > 0) & (depth < MAX_RANGE)
    above = np.cumsum(valid).reshape(valid.shape) - 1
    above[1:] = np.where(valid[:-1], above[:-1], above[1:])
    points = frame.points(rows[valid], columns[valid]) - frame.pose.feet
    samples = _Samples(points, depth[valid], offsets[valid], above[valid])

    chosen = np.zeros_like(valid)
    chosen[valid] = _object_samples(samples, base_seen=bottom < (1 - SLACK) * height)

    # A pixel joins the mask if its depth is like that of the chosen samples round it.
    near = ndimage.minimum_filter(np.where(chosen, depth, np.inf), 3) * (1 - SAME_SURFACE)
    far = ndimage.maximum_filter(np.where(chosen, depth, 0), 3) * (1 + SAME_SURFACE)
    near, far = (bound[down.nearest][:, across.nearest] for bound in (near, far))
    boxed = frame.depth[top:bottom, left:right]
    mask = np.zeros((height, width), bool)
    mask[top:bottom, left:right] = (near < boxed) & (boxed < far)
    return mask


def _object_samples(samples: _Samples, base_seen: bool) -> Bools:
    """Which samples lie on the boxed object."""
    reach = np.abs(samples.offsets).max(axis=1)
    inside, ring = reach < 0.5, reach > 0.5 + SLACK
    if not inside.any():
        return inside
    raised = ~_on_support(samples.points[:, 2], inside, base_seen)
    walls = _on_walls(samples, ring & raised)
    for candidates in (raised & ~walls, raised):
        body, span = _best_body(samples, candidates & inside, candidates & ring)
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


def _on_walls(samples: _Samples, ring: Bools) -> Bools:
    """The points on up to two upright planes that much of the ring lies on."""
    plan, thickness = samples.points[:, :2], WALL_THICKNESS * (1 + samples.depth[:, None]) / 2
    walls = np.zeros_like(ring)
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


def _best_body(samples: _Samples, inside: Bools, ring: Bools) -> tuple[Bools, float]:
    """The body that is large, central and confined to the box, and the share that it spans."""
    if not inside.any():
        return inside, 0.0
    bodies = _bodies(samples, inside)
    own, offsets = bodies[inside], samples.offsets[inside]
    names, within = np.unique(own, return_counts=True)
    beyond = np.bincount(bodies[ring], minlength=bodies.max() + 1)[names]
    weights = np.bincount(own, np.prod(1 - 3 * offsets**2, axis=1))[names]
    spans = np.ones(len(names))
    for axis in offsets.T:
        spans *= ndimage.maximum(axis, own, names) - ndimage.minimum(axis, own, names) + 1 / SAMPLES
    best = np.argmax(weights * spans * (within / (within + 2 * beyond)) ** 2)

    # Something in front may cut the object into parts, which are then equally far away.
    depth = samples.depth[inside]
    middles, extent = ndimage.mean(depth, own, names), depth[own == names[best]]
    parts = (middles > extent.min()) & (middles < extent.max()) & (beyond < SLACK * within)
    parts[best] = True
    body = inside & np.isin(bodies, names[parts])
    return body, float(np.prod(np.ptp(samples.offsets[body], axis=0)))


def _bodies(samples: _Samples, members: Bools) -> Ints:
    """Numbers the groups of members that touch in plan. Other samples take the group they are in.

    A level top seen at a shallow angle, such as a seat, has wide gaps between its samples, so
    neighbours at one height are joined too.
    """
    cells = np.floor(samples.points[:, :2] / PLAN_CELL).astype(int)
    x, y = (cells - cells.min(axis=0)).T
    plan = np.zeros((x.max() + 1, y.max() + 1), bool)
    plan[x[members], y[members]] = True
    labels, count = ndimage.label(plan, np.ones((3, 3)))
    groups = labels[x, y]

    steps = np.abs(samples.points - samples.points[samples.above])
    level = (steps[:, 2] < LEVEL_RISE) & (np.hypot(steps[:, 0], steps[:, 1]) < LEVEL_GAP)
    joined = level & members & members[samples.above]
    pairs = (groups[joined], groups[samples.above[joined]])
    links = coo_matrix((np.ones(joined.sum()), pairs), (count + 1, count + 1))
    return connected_components(links, directed=False)[1][groups]
