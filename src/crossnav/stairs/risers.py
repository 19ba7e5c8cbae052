"""Cuts the walkable cells near a point into level patches, and finds the risers between them."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.walk_graph import COMPASS, WalkGraph

LEVEL = 0.04  # m from its patch's mean height that a cell may lie
LONGEST_SHADOW = 0.32  # m of unseen tread that a riser may hide
FACE, FACE_RISER = 0.03, 0.25  # m from both treads, and between them
HEIGHT_BAND = 2.5  # m above and below the point
STRAIGHTNESS = 0.3  # the least length of its links' mean direction; round a box they cancel


@dataclass(frozen=True)
class Riser:
    """A step between two patches, as met by someone going one way. Pairs are (near, far)."""

    patches: tuple[int, int]
    heights: tuple[float, float]
    areas: tuple[float, float]
    cells: Ints  # on both sides of it
    edge: Floats  # (N, 3), the nosing
    direction: Floats  # (2,) across it
    width: float

    @property
    def rise(self) -> float:
        """Negative for a step down."""
        return self.heights[1] - self.heights[0]

    def reversed(self) -> "Riser":
        pairs = (self.patches[::-1], self.heights[::-1], self.areas[::-1])
        return Riser(*pairs, self.cells, self.edge, -self.direction, self.width)

    def run_from(self, other: "Riser") -> float:
        """The mean depth of the tread between the two."""
        return min(_mean_gap(self.edge, other.edge), _mean_gap(other.edge, self.edge))


def find_risers(
    graph: WalkGraph,
    centre: Floats,
    radius: float,
    rises: tuple[float, float],
    narrowest: float,
    voxel: float,
) -> list[Riser]:
    """Each riser whose height lies in that range, as a step up."""
    positions, states = graph.positions[: graph.count], graph.states[: graph.count]
    centre = np.array(centre, float)
    patch, sizes, contacts = _contacts(positions, states, graph.links, centre, radius, *rises)
    pairs = patch[contacts[:, 0]] * len(sizes) + patch[contacts[:, 1]]
    order = np.argsort(pairs, kind="stable")
    contacts = contacts[order]
    bounds = np.flatnonzero(np.diff(pairs[order], prepend=-1, append=-2))
    shapes = _shapes(positions, contacts, bounds)
    risers = []
    for n in np.flatnonzero(shapes[:, 4] + voxel >= narrowest - 1e-3):
        lower, upper, _ = contacts[bounds[n] : bounds[n + 1]].T
        below, above = patch[lower[0]], patch[upper[0]]
        risers.append(
            Riser(
                (below, above),
                (shapes[n, 0], shapes[n, 1]),
                (sizes[below] * voxel**2, sizes[above] * voxel**2),
                np.concatenate([lower, upper]),
                positions[sorted(set(upper.tolist()))].astype(np.float64),
                shapes[n, 2:4],
                shapes[n, 4] + voxel + 1e-3,
            )
        )
    return risers


@njit(cache=True)
def _contacts(
    p: Floats,
    states: Ints,
    links: Ints,
    centre: Floats,
    radius: float,
    lowest: float,
    highest: float,
) -> tuple[Ints, Ints, Ints]:
    """Each cell's patch, each patch's size, and rows of lower cell, upper cell and direction."""
    near, cells = np.zeros(len(p), np.bool_), []
    for n in range(len(p)):  # the only loop over the whole building
        is_near = (p[n, 0] - centre[0]) ** 2 + (p[n, 1] - centre[1]) ** 2 < radius**2
        if is_near and states[n] and abs(p[n, 2] - centre[2]) < HEIGHT_BAND:
            near[n] = True
            cells.append(n)
    face = np.zeros(len(p), np.bool_)  # noise puts a column part of the way up a riser
    for n in cells:
        for d in range(8):
            above, below = links[n, d], links[n, (d + 4) % 8]
            if min(above, below) >= 0 and p[above, 2] - p[below, 2] <= min(highest, FACE_RISER):
                face[n] |= min(p[above, 2] - p[n, 2], p[n, 2] - p[below, 2]) > FACE
    patch = np.full(len(p), -1, np.int32)
    sizes, contacts = [0 for _ in range(0)], []
    for seed in cells:
        if face[seed] or patch[seed] >= 0:
            continue
        patch[seed], members, total = len(sizes), [seed], float(p[seed, 2])
        for cell in members:  # grows as it is walked
            for d in range(8):
                link = np.int64(links[cell, d])
                link = np.int64(links[link, d]) if link >= 0 and face[link] else link
                if link < 0 or not near[link] or face[link]:
                    continue
                gap = (p[link, 0] - p[cell, 0]) ** 2 + (p[link, 1] - p[cell, 1]) ** 2
                if gap > LONGEST_SHADOW**2:
                    continue
                if lowest <= p[link, 2] - p[cell, 2] <= highest:
                    contacts.extend([cell, link, d])
                elif patch[link] < 0 and abs(p[link, 2] - total / len(members)) <= LEVEL:
                    patch[link], total = len(sizes), total + p[link, 2]
                    members.append(int(link))
        sizes.append(len(members))
    return patch, np.array(sizes, np.int64), np.array(contacts, np.int64).reshape(-1, 3)


@njit(cache=True)
def _shapes(p: Floats, contacts: Ints, bounds: Ints) -> Floats:
    """For each run of contacts: the two heights, the direction, and the span across it."""
    shapes = np.zeros((max(len(bounds) - 1, 0), 5))
    for n in range(len(shapes)):
        group = contacts[bounds[n] : bounds[n + 1]]
        low = high = x = y = 0.0
        for lower, upper, d in group:
            low, high = low + p[lower, 2], high + p[upper, 2]
            x, y = x + COMPASS[d, 0], y + COMPASS[d, 1]
        length = math.hypot(x, y)
        if length >= STRAIGHTNESS * len(group):
            x, y = x / length, y / length
            across = [p[upper, 1] * x - p[upper, 0] * y for upper in group[:, 1]]
            shapes[n] = low / len(group), high / len(group), x, y, max(across) - min(across)
    return shapes


@njit(cache=True)
def _mean_gap(points: Floats, others: Floats) -> float:
    total = 0.0
    for point in points:
        least = np.inf
        for other in others:
            least = min(least, (point[0] - other[0]) ** 2 + (point[1] - other[1]) ** 2)
        total += math.sqrt(least)
    return total / len(points)
