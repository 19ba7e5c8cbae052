"""Places to look round from, spread over all floors of a loaded map."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from crossnav.arrays import Floats
from crossnav.messages import VoxelState
from crossnav.walk_graph import OPEN, WalkGraph

SPACING = 2.5  # m of walking, so that a room behind a wall gets a post of its own
ROOM = 0.1  # m to spare round the body
MOST_POSTS = 400


def spread_posts(graph: WalkGraph, inflation: float) -> Floats:
    """The roomiest places first."""
    count = graph.count
    positions, room = graph.positions[:count], graph.distances[:count].min(axis=1)
    is_floor = graph.states[:count] == VoxelState.OCCUPIED
    cell, way = np.nonzero((graph.sides[:count] == OPEN) & is_floor[:, None])
    link = graph.links[cell, way]
    lengths = np.linalg.norm(positions[cell] - positions[link], axis=1).astype(float)
    steps = csr_matrix((lengths, (cell, link)), shape=(count, count))
    is_left = is_floor & (room >= inflation + ROOM)
    posts: list[int] = []
    while is_left.any() and len(posts) < MOST_POSTS:
        posts.append(post := int(np.argmax(np.where(is_left, room, 0))))
        is_left &= np.isinf(dijkstra(steps, indices=post, limit=SPACING))
    return positions[np.array(posts, int)]
