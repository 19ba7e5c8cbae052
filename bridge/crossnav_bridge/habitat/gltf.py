"""A plain glTF scene or a generated house, whose objects Habitat does not know."""

import json
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import trimesh

from crossnav.actions import Action
from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.sensing.frame import Observation, TrueLabels
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.camera import Camera
from crossnav_bridge.embedded.geometry import flatten
from crossnav_bridge.habitat.connection import Connection
from crossnav_bridge.habitat.lighting import painted_scene
from crossnav_bridge.simulator import Agent, Instance

# Without `up` and `front`, Habitat takes a .glb to be z up.
STAGE = {"render_asset": "scene.glb", "up": [0, 1, 0], "front": [0, 0, -1], "shader_type": "flat"}
SAME_GROUND = 0.2  # metres between a point of the embedded ground and its like on the navmesh


class GltfScene:
    """Habitat renders it and moves the agent. The embedded simulator says what is where."""

    annotated = False

    def __init__(self, scene: trimesh.Scene, agent: Agent) -> None:
        self._geometry, self._agent = flatten(scene), agent
        self._twin = EmbeddedSimulator(scene, agent)
        self.instances = self._twin.instances

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self._geometry, self._agent)

    def connect(self, python: str) -> Connection:
        with tempfile.TemporaryDirectory(prefix="crossnav_habitat_") as folder:
            painted_scene(self._geometry).export(Path(folder, "scene.glb"))
            stage = Path(folder, "scene.stage_config.json")
            stage.write_text(json.dumps(STAGE))
            self._habitat = Connection(
                python, {"scene_id": str(stage)}, self._agent, annotated=False
            )
        return self._habitat

    def labels(self, observation: Observation, semantic: Ints | None) -> TrueLabels:
        """The embedded camera's labels from the same pose: both draw the same triangles."""
        pose = observation.pose
        state = np.append(pose.feet, pose.yaw)
        own = self._camera.capture(observation.id, state, pose.tilt, colour=False, labels=True)
        assert own.labels is not None
        return own.labels

    def falls(self, state: Floats) -> bool:
        """Whether a step forward from here is a fall in the embedded simulator."""
        self._twin.reset(state[:3], state[3])
        return self._twin.act(Action.FORWARD).fell

    def viewpoints(self, instance: Instance) -> Floats:
        return self._on_navmesh(self._twin.viewpoints(instance))

    def in_sight(self, instance: Instance, state: Floats) -> bool:
        self._twin.reset(state[:3], state[3])
        return self._twin.in_sight(instance)

    def floor_points(self, count: int, seed: int) -> Floats:
        points = self._on_navmesh(self._twin.random_points(2 * count + 100, seed))
        if len(points) == 0:
            raise CrossNavError("Habitat's navmesh does not cover the floors of the scene.")
        return np.resize(points, (count, 3))

    def _on_navmesh(self, points: Floats) -> Floats:
        snapped = self._habitat.snap(points)
        return snapped[np.linalg.norm(snapped - points, axis=1) <= SAME_GROUND]
