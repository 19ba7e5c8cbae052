"""Draws a scene from any pose, through any pinhole camera."""

from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Intrinsics, TrueLabels
from crossnav_bridge.embedded.clusters import cluster
from crossnav_bridge.embedded.geometry import Geometry
from crossnav_bridge.embedded.materials import Materials, gather_materials
from crossnav_bridge.embedded.raster import first_hits
from crossnav_bridge.embedded.shading import shade

BASE_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
Rendering = tuple[NDArray[np.uint8], Floats, TrueLabels | None]


class Renderer:
    """An image depends on the scene, the intrinsics and the pose alone."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._clusters = cluster(geometry.triangles)

    @cached_property
    def _materials(self) -> Materials:
        return gather_materials(self._geometry)

    def render(
        self, k: Intrinsics, map_from_camera: Floats, *, colour: bool, labels: bool
    ) -> Rendering:
        """Colour (black unless asked for), depth in metres (0 for no hit), and labels."""
        geometry = self._geometry
        matrix = np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]])
        projection = matrix @ np.linalg.inv(map_from_camera)[:3]
        depth, hits = first_hits(self._clusters, projection, k.width, k.height)
        if colour:
            image = shade(geometry.triangles, self._materials, depth, hits, k, map_from_camera)
        else:
            image = np.zeros((k.height, k.width, 3), dtype=np.uint8)
        if not labels:
            return image, depth, None
        owners = _owners_seen(geometry.owners, hits, len(geometry.instances))
        return image, depth, TrueLabels(owners, geometry.categories)


@njit(cache=True)
def _owners_seen(owners: Ints, hits: Ints, nobody: int) -> NDArray[np.uint16]:
    image = np.empty(hits.shape, np.uint16)
    for row in range(hits.shape[0]):
        for column in range(hits.shape[1]):
            hit = hits[row, column]
            image[row, column] = owners[np.uint32(hit)] if hit >= 0 else np.uint16(nobody)
    return image
