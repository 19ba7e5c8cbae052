"""Shortest walks: a search over the grid in 16 directions, then pulled straight."""

import numpy as np
from numba import njit

from crossnav.arrays import Bools, Floats, Ints
from crossnav_bridge.embedded.ground import Ground
from crossnav_bridge.embedded.solids import CELL

CLIMB_COST = 0.35  # what a metre of height adds to the length of an ordinary flight
STRIDE = 2  # the straightened path may bend at every so many nodes of the grid's path
MISSES = 12  # straightening stops looking further back after so many blocked lines in a row


class Geodesics:
    """Answers path queries on one ground."""

    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        walkable = np.append(ground.regions >= 0, False)  # the last entry answers for -1
        self._links = np.where(walkable[ground.neighbours], ground.neighbours, np.int32(-1))

    def length(self, start: Floats, ends: Floats) -> float:
        """The 3D length of the shortest path to any of the ends, or inf."""
        ground = self._ground
        (source,), (start_spot,) = ground.snap(start)
        targets, end_spots = ground.snap(ends)
        reachable = (targets >= 0) & (ground.regions[targets] == ground.regions[source])
        if source < 0 or not reachable.any():
            return float("inf")
        is_target = np.zeros(len(ground.heights), dtype=bool)
        is_target[targets[reachable]] = True
        path = _search(self._links, ground.heights, source, is_target)
        path = np.append(path[:1], np.append(path[1:-1:STRIDE], path[-1]))
        points = ground.positions(path)
        points[0], points[-1] = end_spots[np.argmax(targets == path[0])], start_spot
        return float(_straightened_length(self._links, ground.cells, path, points))


@njit(cache=True)
def _search(links: Ints, heights: Floats, source: int, is_target: Bools) -> Ints:
    """The path from the cheapest target back to the source, by Dijkstra's with buckets.

    A bucket is as wide as the shortest step, so the order within one does not matter.
    """
    costs = np.full(len(links), np.inf, np.float32)  # in cells
    parents = np.full(len(links), -1, np.int32)
    done = np.zeros(len(links), np.bool_)
    ring = int((heights.max() - heights.min()) * CLIMB_COST / CELL) + 5
    buckets = [[np.int32(source)][:0] for _ in range(ring)]
    buckets[0].append(np.int32(source))
    costs[source] = 0
    turn, best = 0, -1
    while best < 0:
        bucket = buckets[turn % ring]
        for waiting in bucket:
            node = int(waiting)
            if done[node]:
                continue
            done[node] = True
            if is_target[node] and (best < 0 or costs[node] < costs[best]):
                best = node
            for side in range(4):
                turned = (side + 1) & 3
                ahead = links[node, side]
                if ahead < 0:
                    continue
                across = links[ahead, turned]
                steps = (
                    (ahead, 1.0),
                    (across, 2**0.5),
                    (links[across, side] if across >= 0 else np.int32(-1), 5**0.5),
                    (links[across, turned] if across >= 0 else np.int32(-1), 5**0.5),
                )
                for other, length in steps:
                    if other < 0 or done[other]:
                        continue
                    rise = abs(heights[other] - heights[node])
                    cost = np.float32(costs[node] + length + rise * (CLIMB_COST / CELL))
                    if cost < costs[other]:
                        if costs[other] >= int(cost) + 1:
                            buckets[int(cost) % ring].append(other)
                        costs[other], parents[other] = cost, node
        bucket.clear()
        turn += 1
    path = [best]
    while path[-1] != source:
        path.append(parents[path[-1]])
    return np.array(path)


@njit(cache=True)
def _straightened_length(links: Ints, cells: Ints, path: Ints, points: Floats) -> float:
    """The shortest chain of walkable straight lines between nodes of a path."""
    lengths = np.zeros(len(path))
    for b in range(1, len(path)):
        lengths[b], misses = np.inf, 0
        for a in range(b - 1, -1, -1):
            if a < b - 1 and not _is_straight(links, cells, path[a], path[b]):
                misses += 1
                if misses == MISSES:
                    break
                continue
            misses, squared = 0, 0.0
            for axis in range(3):
                squared += (points[b, axis] - points[a, axis]) ** 2
            lengths[b] = min(lengths[b], lengths[a] + np.sqrt(squared))
    return lengths[-1]


@njit(cache=True)
def _is_straight(links: Ints, cells: Ints, node: int, end: int) -> bool:
    """Whether walking straight at `end` arrives there, on its level."""
    di, dj = cells[end, 0] - cells[node, 0], cells[end, 1] - cells[node, 1]
    along_i, along_j = (0 if di > 0 else 2), (1 if dj > 0 else 3)
    error = abs(di) - abs(dj)
    for _ in range(abs(di) + abs(dj)):
        if error > 0:
            node, error = links[node, along_i], error - 2 * abs(dj)
        else:
            node, error = links[node, along_j], error + 2 * abs(di)
        if node < 0:
            return False
    return node == end
