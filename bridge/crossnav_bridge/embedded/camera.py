"""The agent's camera: its intrinsics, its pose and its images."""

from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Observation, TrueLabels
from crossnav_bridge.embedded.clusters import cluster
from crossnav_bridge.embedded.geometry import Geometry
from crossnav_bridge.embedded.materials import Materials, gather_materials
from crossnav_bridge.embedded.raster import first_hits
from crossnav_bridge.embedded.shading import shade
from crossnav_bridge.simulator import Agent

BASE_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


class Camera:
    """Renders one scene. An image depends on the scene and the pose alone."""

    def __init__(self, geometry: Geometry, agent: Agent) -> None:
        self._geometry = geometry
        self._height = agent.camera_height
        self._intrinsics = k = agent.intrinsics
        self._matrix = np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]])
        self._clusters = cluster(geometry.triangles)

    @cached_property
    def _materials(self) -> Materials:
        return gather_materials(self._geometry)

    def capture(
        self, frame_id: int, state: Floats, tilt: float, *, colour: bool, labels: bool
    ) -> Observation:
        """The view from above the feet at `[x, y, z, yaw]`, tilted up by `tilt` radians."""
        k = self._intrinsics
        base = np.eye(4)
        base[:3, :3], base[:3, 3] = Rotation.from_euler("z", state[3]).as_matrix(), state[:3]
        camera = base.copy()
        camera[:3, :3] = Rotation.from_euler("ZY", [state[3], -tilt]).as_matrix()
        camera[:3, :3] = camera[:3, :3] @ BASE_FROM_OPTICAL
        camera[2, 3] += self._height
        projection = self._matrix @ np.linalg.inv(camera)[:3]
        depth, hits = first_hits(self._clusters, projection, k.width, k.height)
        if colour:
            image = shade(self._geometry.triangles, self._materials, depth, hits, k, camera)
        else:
            image = np.zeros((k.height, k.width, 3), dtype=np.uint8)
        truth = None
        if labels:
            truth = TrueLabels(
                _owners_seen(self._geometry.owners, hits, len(self._geometry.instances)),
                self._geometry.categories,
            )
        return Observation(frame_id, image, depth, k, camera, base, truth)


@njit(cache=True)
def _owners_seen(owners: Ints, hits: Ints, nobody: int) -> NDArray[np.uint16]:
    image = np.empty(hits.shape, np.uint16)
    for row in range(hits.shape[0]):
        for column in range(hits.shape[1]):
            hit = hits[row, column]
            image[row, column] = owners[np.uint32(hit)] if hit >= 0 else np.uint16(nobody)
    return image
