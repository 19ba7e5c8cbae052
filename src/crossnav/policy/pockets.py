"""How much of the building lies unseen behind each opening.

A glimpse through a door shows little, yet a whole room is there if the walls seen so far leave a
gap for one. A wide opening leads nowhere if the building ends just beyond it.
"""

import heapq
from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy import ndimage
from scipy.spatial.distance import cdist

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.floor_plan import TALL, UNSEEN
from crossnav.messages import FloorPlan
from crossnav.policy.storey import Storey

SMALL_BUILDING = 70.0  # square metres; an outline that is smaller is likely to grow
GROWTH = (6.0, 0.5)  # m that the building goes on beyond an outline of no area, and of that area
WING = 0.02  # the chance of a wing, however far beyond the outline
DEPTH = 8.0  # m that an opening leads into unseen space, on average
SHOWN = 0.15  # the chance of coming into view from which a square is a view's own
AT_OPENING = 0.8  # m
HOPELESS = 3.0  # a cost at which the flood ends
NOBODY = -1


def pockets(
    storey: Storey, building: Sequence[Storey], views: Floats, openings: Floats
) -> tuple[Ints, Floats]:
    """For each square, the way that leads to it or NOBODY, and the square metres to expect there.

    The ways are the `views`, best first, each as the chance that it shows each square; and then
    the `openings`, which are points. An edge that has no way takes its share too.
    """
    tops = storey.plan.tops
    edges = (tops == UNSEEN) & ndimage.binary_dilation(tops < TALL)
    shown, apart = views[:, edges], cdist(openings[:, :2], _points(storey.plan, edges))
    plainest, nearest = shown.max(axis=0, initial=0), apart.min(axis=0, initial=AT_OPENING)
    claims = np.vstack([(shown > plainest / 2) & (plainest > SHOWN), apart <= nearest])
    owners = np.full(tops.shape, NOBODY)
    owners[edges] = np.where(claims.any(axis=0), claims.argmax(axis=0), NOBODY)
    side = storey.plan.square
    steps = side / DEPTH - np.log1p(-storey.sight.walls)  # minus the log of the chance to pass
    costs = _flood(owners, edges, np.where(tops == UNSEEN, steps, np.inf))
    areas, reached = np.zeros(tops.shape), owners != NOBODY
    plans = [other.plan for other in building]
    indoors = _indoors(_points(storey.plan, reached), plans, storey.axes)
    areas[reached] = indoors * np.exp(-costs[reached]) * side**2
    return owners, areas * storey.worth


def _indoors(points: Floats, plans: Sequence[FloorPlan], axes: Floats) -> Floats:
    """Floors lie on each other, and buildings tend to fill the rectangle round them."""
    seen = np.vstack([_points(plan, plan.tops < UNSEEN) for plan in plans]) @ axes
    if not len(seen):
        return np.ones(len(points))
    low, high, points = seen.min(axis=0), seen.max(axis=0), points @ axes
    beyond = np.linalg.norm(points - points.clip(low, high), axis=1)
    growth = np.interp((high - low).prod(), (0, SMALL_BUILDING), GROWTH)
    return np.maximum(np.exp(-beyond / growth), WING)


def _points(plan: FloorPlan, squares: Bools) -> Floats:
    return (np.argwhere(squares) + 0.5) * plan.square + plan.corner[:2]


@njit(cache=True)
def _flood(owners: Ints, edges: Bools, steps: Floats) -> Floats:
    """Spreads the owners from all edges at once, the cheapest way first, and gives the costs."""
    costs = np.where(edges, steps, np.inf)
    waiting = [(costs[i, j], i, j) for i, j in np.argwhere(edges)]
    heapq.heapify(waiting)
    while waiting:
        cost, i, j = heapq.heappop(waiting)
        for x, y in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            is_inside = 0 <= x < len(edges) and 0 <= y < edges.shape[1]
            if is_inside and costs[x, y] == np.inf and cost + steps[x, y] < HOPELESS:
                owners[x, y], costs[x, y] = owners[i, j], cost + steps[x, y]
                heapq.heappush(waiting, (costs[x, y], x, y))
    return costs
