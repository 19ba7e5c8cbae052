"""Closures: ground that was open, and whose loss has cut known places off from each other."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from crossnav.arrays import Bools, Floats, Ints
from crossnav.mapping.key_index import grown
from crossnav.messages import Cells
from crossnav.walk_graph import OBSTACLE, UNSEEN, WalkGraph

# Frames between two surveys: the least, and one for so many cells, since each reads them all.
PERIOD, CELLS_A_FRAME = 15, 1500
LEAST_AREA = 0.5  # m² of open ground, for a side to be worth a way to it
FLATTEN = np.array([1.0, 1.0, 0.4])  # so that the cells on both sides of a riser touch
TOUCHING = 1.7  # voxels


class ClosureRecord:
    def __init__(self, graph: WalkGraph, voxel_size: float, inflation: float) -> None:
        self._graph, self._size, self._inflation = graph, voxel_size, inflation
        self._was_open = np.zeros(0, np.bool_)
        self._places = np.zeros((0, 3), np.float32)
        self._is_stale, self._wait = False, 0

    def was_open(self) -> Bools:
        return grown(self._was_open, self._graph.count)[: self._graph.count].copy()

    def restore(self, was_open: Bools) -> None:
        self._was_open, self._is_stale = was_open.copy(), True
        self._note(np.arange(self._graph.count))

    def update(self, changed: Cells, voxels: Ints) -> Floats:
        """One place for each closure. `voxels` are those of all cells, also of the ones gone."""
        self._note(changed.ids)
        self._wait -= 1
        if self._is_stale and self._wait <= 0:
            self._places = self._survey(voxels)
            self._is_stale = len(self._places) > 0
            self._wait = max(PERIOD, self._graph.count // CELLS_A_FRAME)
        return self._places

    def _note(self, ids: Ints) -> None:
        graph = self._graph
        self._was_open = grown(self._was_open, graph.count)
        self._is_stale |= bool((self._was_open[ids] & (graph.states[ids] == 0)).any())
        # Next to unseen ground there may be a wall that has been there all along.
        is_sure = graph.distances[ids, UNSEEN] >= self._inflation
        self._was_open[ids] |= self._is_open(ids) & is_sure

    def _is_open(self, ids: Ints | slice) -> Bools:
        graph = self._graph
        return (graph.states[ids] > 0) & (graph.distances[ids, OBSTACLE] >= self._inflation)

    def _survey(self, voxels: Ints) -> Floats:
        count, size = self._graph.count, self._size
        is_open = self._is_open(slice(count))
        closed = (voxels[:count][self._was_open[:count] & ~is_open] + 0.5) * size
        ids = np.flatnonzero(is_open)
        links = self._graph.links[ids, :4]
        at, way = np.nonzero((links >= 0) & is_open[links])
        region = _groups(np.column_stack([ids[at], links[at, way]]), count)
        ids = ids[np.bincount(region)[region[ids]] * size**2 >= LEAST_AREA]
        if len(np.unique(region[ids])) < 2 or not len(closed):
            return np.zeros((0, 3), np.float32)

        tree, reach = KDTree(closed * FLATTEN), TOUCHING * size
        patch = _groups(tree.query_pairs(reach, output_type="ndarray"), len(closed))
        ids = ids[self._graph.distances[ids, OBSTACLE] < self._inflation + 2 * reach]
        apart, nearest = tree.query((voxels[ids] + 0.5) * size * FLATTEN, 1, 0, 2, reach)
        ids, touched = ids[np.isfinite(apart)], patch[nearest[np.isfinite(apart)]]
        sides = np.unique(np.column_stack([touched, region[ids]]), axis=0)
        rims = (ids[touched == n] for n in np.flatnonzero(np.bincount(sides[:, 0]) > 1))
        places = [_narrowest((voxels[rim] + 0.5) * size, region[rim], size) for rim in rims]
        return np.array(places, np.float32).reshape(-1, 3)


def _narrowest(rim: Floats, regions: Ints, slack: float) -> Floats:
    """Where the regions round a closed patch come nearest to each other."""
    is_main = regions == np.bincount(regions).argmax()
    here, there = rim[is_main], rim[~is_main]
    apart, nearest = KDTree(here).query(there)
    return ((here[nearest] + there) / 2)[apart <= apart.min() + slack].mean(axis=0)


def _groups(pairs: Ints, count: int) -> Ints:
    """The number of each one's connected group."""
    edges = coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return connected_components(edges, directed=False)[1]
