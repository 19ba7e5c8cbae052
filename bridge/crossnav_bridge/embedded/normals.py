"""Smooth shading normals that keep a mesh's creases."""

import numpy as np
import trimesh
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.geometry import area_vectors

CREASE = np.cos(np.radians(40))
MOST_FACES = 256  # at one vertex; the middle of a larger fan stays flat, to bound the work


def corner_normals(mesh: trimesh.Trimesh) -> Floats:
    """Unscaled normals, (F, 3, 3): the mean by area of the faces at a corner that bend little."""
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    rounded = np.round(vertices / (np.ptp(vertices) + 1e-12) * 1e6).astype(np.int64)
    places = (rounded[:, 0] + (rounded[:, 1] << 21) + (rounded[:, 2] << 42))[faces].ravel()
    order = np.argsort(places, kind="stable")
    starts = np.flatnonzero(np.diff(places[order])) + 1
    vectors = area_vectors(vertices[faces])
    units = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)
    return _smooth(vectors, units, order, np.concatenate([[0], starts, [len(order)]]))


@njit(cache=True)
def _smooth(vectors: Floats, units: Floats, corners: Ints, starts: Ints) -> Floats:
    normals = np.zeros((len(vectors), 3, 3))
    for place in range(len(starts) - 1):
        first, end = starts[place], starts[place + 1]
        for a in range(first, end):
            face, corner = divmod(corners[a], 3)
            for b in range(first, end) if end - first <= MOST_FACES else range(a, a + 1):
                other, cosine = corners[b] // 3, 0.0
                for axis in range(3):
                    cosine += units[face, axis] * units[other, axis]
                if abs(cosine) >= CREASE:  # a negative cosine is a face wound the other way
                    for axis in range(3):
                        normals[face, corner, axis] += np.sign(cosine) * vectors[other, axis]
    return normals
