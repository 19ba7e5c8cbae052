"""One scene of real habitat-sim with one agent in it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from crossnav.actions import Action
from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.sensing.frame import Observation
from crossnav_bridge.episodes import to_habitat
from crossnav_bridge.habitat import axes, hm3d
from crossnav_bridge.habitat.gltf import GltfScene
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Agent, Instance, Motion

ACTIONS = {
    Action.FORWARD: "move_forward",
    Action.TURN_LEFT: "turn_left",
    Action.TURN_RIGHT: "turn_right",
    Action.LOOK_UP: "look_up",
    Action.LOOK_DOWN: "look_down",
}


class HabitatSimulator:
    """Implements `Simulator` through a worker in `python`, an interpreter that has habitat-sim.

    `scene_id` is an HM3D scan (`<name>.basis.glb`), or anything that `load_scene` takes.
    """

    def __init__(
        self,
        python: str,
        scene_id: str,
        scenes: Path | None = None,
        furniture: Path | None = None,
        agent: Agent = Agent(),  # noqa: B008
    ) -> None:
        self._python = python
        self._intrinsics = agent.intrinsics
        self._scene: hm3d.Hm3dScene | GltfScene
        if scene_id.endswith(hm3d.SUFFIX):
            self._scene = hm3d.Hm3dScene((scenes or Path()) / scene_id, agent)
        else:
            self._scene = GltfScene(load_scene(scene_id, scenes, furniture), agent)
        self._habitat = self._scene.connect(python)
        self.instances = self._scene.instances
        self.reset(self.random_points(1, seed=0)[0], 0.0)

    @property
    def state(self) -> Floats:
        """`[x, y, z, yaw]` at the feet, with yaw in -pi to pi."""
        base = axes.map_from_base(self._body)
        return np.append(base[:3, 3], math.atan2(base[1, 0], base[0, 0]))

    def reset(self, position: Floats, yaw: float) -> None:
        """It also replaces a worker that has died, so that a crash costs one episode only."""
        if not self._habitat.worker.alive:
            self._habitat = self._scene.connect(self._python)
        (feet,) = self._habitat.snap(position)
        if math.isnan(feet[0]):
            place = ", ".join(f"{value:.2f}" for value in position)
            raise CrossNavError(f"Habitat's navmesh has no ground near ({place}).")
        if not math.isfinite(yaw):
            raise CrossNavError(f"The agent's yaw must be a finite number, not {yaw}.")
        pose = self._habitat.worker.call("place", to_habitat(feet), axes.quaternion(yaw))
        self._body, self._sensor = pose

    def observe(self, frame_id: int, *, colour: bool = True, labels: bool = False) -> Observation:
        depth, image, semantic = self._habitat.worker.call(
            "render", colour, labels and self._scene.annotated
        )
        if image is None:
            image = np.zeros((*depth.shape, 3), dtype=np.uint8)
        camera, base = axes.map_from_camera(self._sensor), axes.map_from_base(self._body)
        seen = Observation(frame_id, image, depth, self._intrinsics, camera, base)
        return replace(seen, labels=self._scene.labels(seen, semantic)) if labels else seen

    def act(self, action: Action) -> Motion:
        if action not in ACTIONS:
            return Motion()
        fell = action == Action.FORWARD and self._scene.falls(self.state)
        collided, (self._body, self._sensor) = self._habitat.worker.call("act", ACTIONS[action])
        return Motion(collided, fell)

    def shortest_path(self, start: Floats, ends: Floats) -> float:
        return self._habitat.shortest_path(start, ends)

    def viewpoints(self, instance: Instance) -> Floats:
        return self._scene.viewpoints(instance)

    def in_sight(self, instance: Instance) -> bool:
        return self._scene.in_sight(instance, self.state)

    def random_points(self, count: int, seed: int) -> Floats:
        return self._scene.floor_points(count, seed)

    def close(self) -> None:
        """End the worker now. It also ends once nothing refers to this simulator."""
        self._habitat.worker.close()
