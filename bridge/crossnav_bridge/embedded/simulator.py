"""One scene with one agent in it."""

import math
from functools import cached_property

import numpy as np
import trimesh

from crossnav.actions import Action
from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.sensing.frame import Observation
from crossnav_bridge.embedded.camera import Camera
from crossnav_bridge.embedded.floors import Floors
from crossnav_bridge.embedded.geodesics import Geodesics
from crossnav_bridge.embedded.geometry import flatten
from crossnav_bridge.embedded.ground import SNAP, build_ground
from crossnav_bridge.embedded.motion import move
from crossnav_bridge.embedded.sight import Sight
from crossnav_bridge.embedded.solids import CELL
from crossnav_bridge.simulator import Agent, Instance, Motion

VIEWPOINT_RAYS = 32
VIEWPOINT_SHARE = 0.1  # of those rays must reach the object
SIGHT_RAYS = 1024
SHORTFALL = 1e-4  # metres; a step this much too short has collided


class EmbeddedSimulator:
    """Implements `Simulator` for a scene in glTF axes. Each part is built when first needed."""

    def __init__(self, scene: trimesh.Scene, agent: Agent = Agent()) -> None:  # noqa: B008
        self._agent = agent
        self.geometry = flatten(scene)
        self._ground = build_ground(self.geometry.triangles, agent)
        self.instances = self.geometry.instances
        self._owners = {instance.name: i for i, instance in enumerate(self.instances)}
        self._viewpoints: dict[str, Floats] = {}
        self.reset(self._ground.positions(int(np.argmax(self._ground.regions >= 0))), 0.0)

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self.geometry, self._agent)

    @cached_property
    def _floors(self) -> Floors:
        return Floors(self._ground, self.geometry)

    @cached_property
    def _geodesics(self) -> Geodesics:
        return Geodesics(self._ground)

    @cached_property
    def _sight(self) -> Sight:
        return Sight(self.geometry)

    @property
    def state(self) -> Floats:
        """`[x, y, z, yaw]` at the feet, with yaw in -pi to pi."""
        return np.append(self._feet, math.remainder(self._yaw, math.tau))

    def reset(self, position: Floats, yaw: float) -> None:
        (node,), (feet,) = self._ground.snap(position)
        if node < 0:
            place = ", ".join(f"{value:.2f}" for value in position)
            raise CrossNavError(f"There is no walkable ground within {SNAP:g} m of ({place}).")
        if not math.isfinite(yaw):
            raise CrossNavError(f"The agent's yaw must be a finite number, not {yaw}.")
        self._node, self._feet, self._yaw = int(node), feet, float(yaw)
        self._tilt_degrees = 0.0

    def observe(self, frame_id: int, *, colour: bool = True, labels: bool = False) -> Observation:
        tilt = math.radians(self._tilt_degrees)
        return self._camera.capture(frame_id, self.state, tilt, colour=colour, labels=labels)

    def act(self, action: Action) -> Motion:
        if action == Action.FORWARD:
            return self._step_forward()
        turn = {Action.TURN_LEFT: 1, Action.TURN_RIGHT: -1}.get(action, 0)
        look = {Action.LOOK_UP: 1, Action.LOOK_DOWN: -1}.get(action, 0)
        self._yaw += turn * math.radians(self._agent.turn_degrees)
        self._tilt_degrees = min(max(self._tilt_degrees + look * self._agent.tilt_degrees, -90), 90)
        return Motion()

    def shortest_path(self, start: Floats, ends: Floats) -> float:
        return self._geodesics.length(start, ends)

    def viewpoints(self, instance: Instance) -> Floats:
        if instance.name not in self._viewpoints:
            points = self._floors.around(instance)
            points = points[self._visible(points, instance, VIEWPOINT_RAYS) >= VIEWPOINT_SHARE]
            self._viewpoints[instance.name] = points
        return self._viewpoints[instance.name].copy()

    def in_sight(self, instance: Instance) -> bool:
        return bool(self._visible(self._feet[None], instance, SIGHT_RAYS)[0] > 0)

    def random_points(self, count: int, seed: int) -> Floats:
        nodes = self._floors.main_nodes
        if len(nodes) == 0:
            raise CrossNavError("The scene has no floor, only stairs, roofs or ceilings.")
        return self._ground.positions(np.random.default_rng(seed).choice(nodes, count))

    def _visible(self, feet: Floats, instance: Instance, rays: int) -> Floats:
        eyes = feet + np.array([0.0, 0.0, self._agent.camera_height])
        return self._sight.visible_shares(eyes, self._owners[instance.name], rays)

    def _step_forward(self) -> Motion:
        agent, ground, before = self._agent, self._ground, self._feet
        x, y = (before[:2] - ground.origin) / CELL
        length, radius = agent.forward_step / CELL, agent.body_radius / CELL
        dx, dy = length * math.cos(self._yaw), length * math.sin(self._yaw)
        self._node, x, y, drop = move(ground, self._node, x, y, dx, dy, radius, agent.sliding)
        self._feet = np.append(ground.origin + np.array([x, y]) * CELL, ground.heights[self._node])
        collided = math.dist(self._feet[:2], before[:2]) < agent.forward_step - SHORTFALL
        return Motion(collided, fell=drop > agent.max_climb)
