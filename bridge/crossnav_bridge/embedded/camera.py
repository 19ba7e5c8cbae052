"""The agent's camera: its intrinsics, its pose and its images."""

import numpy as np
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats
from crossnav.sensing.frame import Observation
from crossnav_bridge.embedded.geometry import Geometry
from crossnav_bridge.embedded.renderer import BASE_FROM_OPTICAL, Renderer
from crossnav_bridge.simulator import Agent


class Camera:
    """Renders one scene. An image depends on the scene and the pose alone."""

    def __init__(self, geometry: Geometry, agent: Agent) -> None:
        self._renderer = Renderer(geometry)
        self._height = agent.camera_height
        self._intrinsics = agent.intrinsics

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
        image, depth, truth = self._renderer.render(k, camera, colour=colour, labels=labels)
        return Observation(frame_id, image, depth, k, camera, base, truth)
