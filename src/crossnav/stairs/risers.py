"""Cuts the walkable cells near a point into level patches, and finds the risers between them."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.walk_graph import COMPASS, WalkGraph

LEVEL = 0.04  # m from its patch's mean height that a cell may lie
LONGEST_SHADOW = 0.32  # m of unseen tread that a riser may hide
HEIGHT_BAND = 2.5  # m above and below the point
FEWEST_CONTACTS = 4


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
        offsets = self.edge[:, None, :2] - other.edge[None, :, :2]
        apart = np.hypot(offsets[..., 0], offsets[..., 1])
        return float(min(apart.min(axis=0).mean(), apart.min(axis=1).mean()))


def find_risers(
    graph: WalkGraph, centre: Floats, radius: float, rises: tuple[float, float], voxel: float
) -> list[Riser]:
    """Each riser whose height lies in that range, as a step up."""
    n = graph.count
    columns = (graph.positions[:n], graph.states[:n], graph.links[:n])
    patch, sizes, contacts = _contacts(*columns, np.array(centre, float), radius, *rises)
    pairs = patch[contacts[:, 0]] * len(sizes) + patch[contacts[:, 1]]
    names, counts = np.unique(pairs, return_counts=True)
    risers = []
    for name in names[counts >= FEWEST_CONTACTS]:
        lower, upper, compass = contacts[pairs == name].T
        direction = COMPASS[compass].mean(axis=0)
        if (length := float(np.hypot(*direction))) < 0.3:  # it goes all round: a box or a pit
            continue
        direction /= length
        edge = graph.positions[np.unique(upper)].astype(np.float64)
        below, above = divmod(int(name), len(sizes))
        risers.append(
            Riser(
                (below, above),
                (float(graph.positions[lower, 2].mean()), float(edge[:, 2].mean())),
                (sizes[below] * voxel**2, sizes[above] * voxel**2),
                np.union1d(lower, upper),
                edge,
                direction,
                float(np.ptp(edge[:, :2] @ [-direction[1], direction[0]])) + voxel,
            )
        )
    return risers


@njit(cache=True)
def _contacts(
    positions: Floats, states: Ints, links: Ints,
    centre: Floats, radius: float, lowest: float, highest: float,
) -> tuple[Ints, Ints, Ints]:  # fmt: skip
    """Each cell's patch, each patch's size, and rows of lower cell, upper cell and direction."""
    p = positions
    near = (states > 0) & (np.abs(p[:, 2] - centre[2]) < HEIGHT_BAND)
    near &= (p[:, 0] - centre[0]) ** 2 + (p[:, 1] - centre[1]) ** 2 < radius**2
    patch = np.full(len(p), -1, np.int64)
    sizes, contacts = [0 for _ in range(0)], []
    for seed in np.flatnonzero(near):
        if patch[seed] >= 0:
            continue
        patch[seed], members, total = len(sizes), [seed], float(p[seed, 2])
        for cell in members:  # grows as it is walked
            for d in range(8):
                link = np.int64(links[cell, d])
                if link < 0 or not near[link]:
                    continue
                if np.hypot(p[link, 0] - p[cell, 0], p[link, 1] - p[cell, 1]) > LONGEST_SHADOW:
                    continue
                if lowest <= p[link, 2] - p[cell, 2] <= highest:
                    contacts.extend([cell, link, d])
                elif patch[link] < 0 and abs(p[link, 2] - total / len(members)) <= LEVEL:
                    patch[link], total = len(sizes), total + p[link, 2]
                    members.append(link)
        sizes.append(len(members))
    return patch, np.array(sizes, np.int64), np.array(contacts, np.int64).reshape(-1, 3)
