"""Lines of sight to objects, cast with Embree."""

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.geometry import Geometry, area_vectors


class Sight:
    """Casts two-sided rays into a scene."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._scene = EmbreeScene(robust=True)
        TriangleMesh(self._scene, geometry.triangles)

    def first_triangles(self, origins: Floats, directions: Floats) -> Ints:
        """The triangle that each ray hits first, or -1."""
        return self._scene.run(origins.astype(np.float32), directions.astype(np.float32))

    def visible_shares(self, eyes: Floats, owner: int, rays: int) -> Floats:
        """For each eye, the share of rays aimed at an object's surface that hit it first."""
        directions = (self._surface_points(owner, rays) - eyes[:, None]).reshape(-1, 3)
        hits = self.first_triangles(np.repeat(eyes, rays, axis=0), directions)
        reached = (hits >= 0) & (self._geometry.owners[hits] == owner)
        return reached.reshape(-1, rays).mean(axis=1)

    def _surface_points(self, owner: int, count: int) -> Floats:
        """Points spread evenly by area, the same on every call."""
        triangles = self._geometry.triangles[self._geometry.owners == owner]
        areas = np.cumsum(np.linalg.norm(area_vectors(triangles), axis=1), dtype=float)
        chosen = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
        weights = np.random.default_rng(0).dirichlet(np.ones(3), count)
        return np.einsum("nc,ncx->nx", weights, triangles[chosen])
