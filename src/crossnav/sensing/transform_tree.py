"""The TF tree over time. It stands in for tf2_ros, which bags and the ROS wheels lack."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats
from crossnav.sensing.stamps import JUMP_BACK, SECOND, nanoseconds

HISTORY = 10 * SECOND
Sample = tuple[float, ...]  # a translation, then a quaternion in the order x, y, z, w


def frame_name(frame_id: str) -> str:
    """Older drivers put a slash in front."""
    return frame_id.lstrip("/")


@dataclass
class Link:
    """Where a frame has been in its parent. A static link has one sample and no stamps."""

    parent: str
    static: bool
    stamps: list[int] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def add(self, stamp: int, sample: Sample) -> None:
        if self.static:
            self.samples = [sample]
            return
        if self.stamps and stamp < self.stamps[-1] - JUMP_BACK:
            self.clear()
        index = bisect_left(self.stamps, stamp)
        place = slice(index, index + (self.stamps[index : index + 1] == [stamp]))
        self.stamps[place], self.samples[place] = [stamp], [sample]
        old = bisect_left(self.stamps, self.stamps[-1] - HISTORY)
        del self.stamps[:old], self.samples[:old]

    def clear(self) -> None:
        self.stamps, self.samples = [], []

    def at(self, stamp: int) -> Floats | None:
        index = bisect_left(self.stamps, stamp)
        if self.static or self.stamps[index : index + 1] == [stamp]:
            return _matrix(self.samples[index])
        if index in (0, len(self.stamps)):
            return None
        start, end = self.stamps[index - 1 : index + 1]
        before, after = self.samples[index - 1 : index + 1]
        return _matrix(_between(before, after, (stamp - start) / (end - start)))


class TransformTree:
    """Stamps are nanoseconds, and transforms are 4x4 matrices."""

    def __init__(self) -> None:
        self.links: dict[str, Link] = {}  # by the child's name

    def add(self, message: Any, static: bool) -> None:
        """Takes anything shaped like a `tf2_msgs/TFMessage`, less what is no rigid transform."""
        for stamped in message.transforms:
            t, q = stamped.transform.translation, stamped.transform.rotation
            sample = (t.x, t.y, t.z, q.x, q.y, q.z, q.w)
            if not (math.isfinite(sum(sample)) and abs(math.hypot(*sample[3:]) - 1) < 0.1):
                continue
            parent, child = frame_name(stamped.header.frame_id), frame_name(stamped.child_frame_id)
            link = self.links.get(child)
            if link is None or (link.parent, link.static) != (parent, static):
                link = self.links[child] = Link(parent, static)
            link.add(nanoseconds(stamped.header.stamp), sample)

    def forget_after(self, stamp: int) -> None:
        """For a time that jumped back: empties the links that are still ahead of `stamp`."""
        for link in self.links.values():
            if link.stamps and link.stamps[-1] > stamp:
                link.clear()

    def lookup(self, target: str, source: str, stamp: int) -> Floats | None:
        """`target_from_source` at `stamp`, or None if that is not known. It never extrapolates."""
        if (branches := self._branches(target, source)) is None:
            return None
        from_target, from_source = (self._chained(branch, stamp) for branch in branches)
        if from_target is None or from_source is None:
            return None
        return np.linalg.solve(from_target, from_source)

    def newest_stamp(self, target: str, source: str) -> int | None:
        """The last time that every moving link between the two has reached, if any moves."""
        moving = self.moving_links(target, source).values()
        if not moving or not all(link.stamps for link in moving):
            return None
        return min(link.stamps[-1] for link in moving)

    def moving_links(self, target: str, source: str) -> dict[str, Link]:
        """The links between two frames that are not static, by the child's name."""
        up, down = self._branches(target, source) or ([], [])
        return {child: self.links[child] for child in up + down if not self.links[child].static}

    def ancestors(self, frame: str) -> list[str]:
        """The frame itself, its parent, and so on to the root."""
        chain = [frame_name(frame)]
        while chain[-1] in self.links and self.links[chain[-1]].parent not in chain:
            chain.append(self.links[chain[-1]].parent)
        return chain

    def frames(self) -> set[str]:
        return {*self.links, *(link.parent for link in self.links.values())}

    def connects(self, target: str, source: str) -> bool:
        return self._branches(target, source) is not None

    def _branches(self, target: str, source: str) -> tuple[list[str], list[str]] | None:
        """Each frame and its ancestors, short of the first ancestor that the two share."""
        up, down = self.ancestors(target), self.ancestors(source)
        for index, frame in enumerate(down):
            if frame in up:
                return up[: up.index(frame)], down[:index]
        return None

    def _chained(self, branch: list[str], stamp: int) -> Floats | None:
        top_from_start: Floats = np.eye(4)
        for child in branch:
            if (parent_from_child := self.links[child].at(stamp)) is None:
                return None
            top_from_start = parent_from_child @ top_from_start
        return top_from_start


def at_feet(map_from_base: Floats, base_height: float) -> Floats:
    """The base frame's pose, moved down to the ground."""
    lowered = map_from_base.copy()
    lowered[2, 3] -= base_height
    return lowered


def _matrix(sample: Sample) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(sample[3:]).as_matrix(), sample[:3]
    return matrix


def _between(before: Sample, after: Sample, share: float) -> Sample:
    """A steady move and turn. scipy's `Slerp` gives the same at many times the cost."""
    a, b = before[3:], after[3:]
    size_a, size_b = math.hypot(*a), math.hypot(*b)
    cosine = sum(p * q for p, q in zip(a, b, strict=True)) / (size_a * size_b)
    angle = max(math.acos(min(abs(cosine), 1.0)), 1e-9)
    of_a = math.sin((1 - share) * angle) / math.sin(angle) / size_a
    of_b = math.copysign(math.sin(share * angle) / math.sin(angle) / size_b, cosine)
    position = (p + share * (q - p) for p, q in zip(before[:3], after[:3], strict=True))
    return (*position, *(of_a * p + of_b * q for p, q in zip(a, b, strict=True)))
