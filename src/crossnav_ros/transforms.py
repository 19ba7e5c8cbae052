"""The TF tree over time. It stands in for tf2_ros, which the ROS wheels lack."""

from bisect import bisect_left, insort
from operator import itemgetter

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from crossnav.arrays import Floats

HISTORY = 10 * 10**9  # nanoseconds
STAMP = itemgetter(0)


class TransformTree:
    """Stamps are nanoseconds, and transforms are 4x4 matrices."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._static: dict[str, Floats] = {}
        self._samples: dict[str, list[tuple[int, Floats]]] = {}

    def add(self, parent: str, child: str, parent_from_child: Floats, stamp: int | None) -> None:
        """A transform with no stamp holds for all time."""
        if self._parents.get(child) != parent:
            self._samples[child] = []
        self._parents[child] = parent
        if stamp is None:
            self._static[child] = parent_from_child
            return
        self._static.pop(child, None)
        samples = self._samples[child]
        insort(samples, (stamp, parent_from_child), key=STAMP)
        del samples[: bisect_left(samples, samples[-1][0] - HISTORY, key=STAMP)]

    def lookup(self, target: str, source: str, stamp: int) -> Floats | None:
        """`target_from_source` at `stamp`, or None if that is not known. It never extrapolates."""
        from_source, from_target = self._ancestors(source, stamp), self._ancestors(target, stamp)
        for frame, frame_from_source in from_source.items():
            if frame in from_target:
                return np.linalg.solve(from_target[frame], frame_from_source)
        return None

    def _ancestors(self, start: str, stamp: int) -> dict[str, Floats]:
        """`ancestor_from_start` for each ancestor that is known at `stamp`, nearest first."""
        chain: dict[str, Floats] = {start: np.eye(4)}
        frame = start
        while frame in self._parents and self._parents[frame] not in chain:
            parent_from_frame = self._at(frame, stamp)
            if parent_from_frame is None:
                break
            chain[self._parents[frame]] = parent_from_frame @ chain[frame]
            frame = self._parents[frame]
        return chain

    def _at(self, child: str, stamp: int) -> Floats | None:
        if child in self._static:
            return self._static[child]
        samples = self._samples[child]
        index = bisect_left(samples, stamp, key=STAMP)
        if index < len(samples) and samples[index][0] == stamp:
            return samples[index][1]
        if index in (0, len(samples)):
            return None
        (start, before), (end, after) = samples[index - 1 : index + 1]
        share = (stamp - start) / (end - start)
        between = before + share * (after - before)
        turn = Slerp([0, 1], Rotation.from_matrix([before[:3, :3], after[:3, :3]]))
        between[:3, :3] = turn(share).as_matrix()
        return between
