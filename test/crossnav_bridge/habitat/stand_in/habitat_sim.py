"""Imitates the part of habitat-sim that the worker uses, with the traps seen in the real one.

STAND_IN_VERSION picks the version, STAND_IN_CUDA=1 gives the machine a CUDA device, and
STAND_IN_TRACE names the recorded trace. See `stand_in_worlds` for what the scenes answer.
"""

import math
import os
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation
from stand_in_worlds import load_world

VERSION = tuple(map(int, os.environ["STAND_IN_VERSION"].split(".")))
SensorType = Enum("SensorType", "COLOR DEPTH SEMANTIC")
os.write(1, b"Habitat prints \x80 to standard output\n")


class Vector3:
    """Magnum's: a sequence, and nothing of numpy's."""

    def __init__(self, values):
        self._values = np.array(values, dtype=np.float32)

    def __len__(self):
        return 3

    def __getitem__(self, index):
        return self._values[index]


def _vector(values):
    return Vector3(values) if VERSION >= (0, 3, 3) else np.array(values, dtype=np.float32)


def _floats(values):
    if len(values) != 3 or not all(isinstance(v, (float, np.floating)) for v in values):
        raise TypeError(f"incompatible function arguments: {values}")
    return np.array(values, dtype=float)


@dataclass(slots=True)
class SimulatorConfiguration:
    scene_id: str = ""
    scene_dataset_config_file: str = "default"
    gpu_device_id: int = 0
    allow_sliding: bool = True
    enable_physics: bool = False
    load_semantic_mesh: bool = True
    if VERSION >= (0, 3, 0):
        enable_hbao: bool = False


@dataclass(slots=True)
class CameraSensorSpec:
    uuid: str = "rgba_camera"
    sensor_type: SensorType = SensorType.COLOR
    resolution: tuple = (128, 128)
    position: tuple = (0.0, 1.5, 0.0)
    hfov: float = 90.0


@dataclass(slots=True)
class AgentConfiguration:
    height: float = 1.5
    radius: float = 0.1
    sensor_specifications: tuple = ()
    action_space: dict | None = None


@dataclass(slots=True)
class ActuationSpec:
    amount: float
    constraint: float | None = None


@dataclass(slots=True)
class ActionSpec:
    name: str
    actuation: ActuationSpec


@dataclass(slots=True)
class Configuration:
    sim_cfg: SimulatorConfiguration
    agents: list


@dataclass(slots=True)
class AgentState:
    position: object = (0.0, 0.0, 0.0)
    rotation: object = (0.0, 0.0, 0.0, 1.0)


@dataclass(slots=True)
class NavMeshSettings:
    agent_radius: float = 0.1
    agent_height: float = 1.5
    agent_max_climb: float = 0.2
    agent_max_slope: float = 45.0
    cell_size: float = 0.05
    cell_height: float = 0.2

    def set_defaults(self):
        self.__init__()


class MultiGoalShortestPath:
    __slots__ = ("_used", "geodesic_distance", "requested_ends", "requested_start")


class PathFinder:
    def __init__(self):
        self._ground = None

    @property
    def is_loaded(self):
        return self._ground is not None

    @property
    def num_islands(self):
        return len(self._ground.areas)

    def island_area(self, island_index):
        return self._ground.areas[island_index]

    def get_island(self, point):
        return self._ground.island(_floats(point))

    def seed(self, seed):
        self._random = np.random.default_rng(seed)

    def get_random_navigable_point(self):
        return _vector(self._ground.points[self._random.integers(len(self._ground.points))])

    def snap_point(self, point):
        if not self.is_loaded:
            os.abort()
        return _vector(self._ground.snap(_floats(point)))

    def find_path(self, path):
        assert not hasattr(path, "_used"), "a used path gives wrong distances"
        path._used, start = True, _floats(path.requested_start)
        lengths = [self._ground.distance(start, _floats(end)) for end in path.requested_ends]
        path.geodesic_distance = min(lengths, default=math.inf)
        return math.isfinite(path.geodesic_distance)


def _state(position, rotation):
    """Its rotation is like numpy-quaternion's: fields, but no sequence."""
    x, y, z, w = rotation.as_quat()
    quaternion = SimpleNamespace(w=w, x=x, y=y, z=z)
    return SimpleNamespace(position=position.astype(np.float32), rotation=quaternion)


class Agent:
    def __init__(self, simulator, config):
        self._simulator, self.agent_config = simulator, config
        self._offsets = {one.uuid: _floats(one.position) for one in config.sensor_specifications}
        self.set_state(AgentState())

    def set_state(self, state):
        self._position, self._tilt = _floats(state.position), 0.0
        if not (np.isfinite(self._position).all() and np.isclose(math.hypot(*state.rotation), 1)):
            raise ValueError(f"not a valid state: {state}")
        self._rotation = Rotation.from_quat(state.rotation)

    def get_state(self):
        state = _state(self._position, self._rotation)
        state.sensor_states = {uuid: _state(*self.sensor_pose(uuid)) for uuid in self._offsets}
        return state

    def sensor_pose(self, uuid):
        tilt = Rotation.from_euler("x", self._tilt, degrees=True)
        return self._position + self._rotation.apply(self._offsets[uuid]), self._rotation * tilt

    def act(self, action_id):
        assert action_id in self.agent_config.action_space, f"No action {action_id} in action space"
        action = self.agent_config.action_space[action_id]
        amount, limit = action.actuation.amount, action.actuation.constraint or math.inf
        if action.name == "move_forward":
            step = self._rotation.apply([0, 0, -amount])
            sliding = self._simulator.config.sim_cfg.allow_sliding
            self._position, collided = self._simulator.world.move(self._position, step, sliding)
            return collided
        turn = {"turn_left": amount, "turn_right": -amount}.get(action.name, 0)
        look = {"look_up": amount, "look_down": -amount}.get(action.name, 0)
        self._rotation *= Rotation.from_euler("y", turn, degrees=True)
        self._tilt = min(max(self._tilt + look, -limit), limit)
        return False


class Simulator:
    def __init__(self, config):
        self.config, backend = config, config.sim_cfg
        cuda = backend.gpu_device_id == 0 and os.environ.get("STAND_IN_CUDA") == "1"
        if not (cuda or (backend.gpu_device_id == -1 and VERSION >= (0, 3, 2))):
            os.write(2, b"WindowlessContext: Unable to create windowless context\n")
            os._exit(1)
        self.world = load_world(backend.scene_id, backend.scene_dataset_config_file)
        self.pathfinder = PathFinder()
        self._agents = [Agent(self, agent) for agent in config.agents]
        objects = [self._object(*box) for box in self.world.objects]
        self.semantic_scene = SimpleNamespace(objects=objects) if objects else None

    def recompute_navmesh(self, pathfinder, settings):
        pathfinder._ground = self.world.navmesh(settings)
        return pathfinder.is_loaded

    def get_agent(self, agent_id):
        return self._agents[agent_id]

    def get_sensor_observations(self, agent_ids=0):
        agent = self._agents[agent_ids]
        sensors = agent.agent_config.sensor_specifications
        return {one.uuid: self._image(one, *agent.sensor_pose(one.uuid)) for one in sensors}

    def _image(self, sensor, position, rotation):
        depth, semantic = self.world.render(position, rotation, *sensor.resolution, sensor.hfov)
        if sensor.sensor_type == SensorType.COLOR:
            return np.where(depth[..., None] > 0, [200, 100, 50, 255], 0).astype(np.uint8)
        if sensor.sensor_type == SensorType.DEPTH:
            return depth.astype(np.float32)
        return semantic.astype(np.uint32)

    def _object(self, number, label, low, high):
        low, high = np.array(low), np.array(high)
        obb = aabb = SimpleNamespace(center=_vector((low + high) / 2), sizes=_vector(high - low))
        if VERSION >= (0, 3, 3):
            low, high = np.minimum(low, 0), np.maximum(high, 0)
            aabb = SimpleNamespace(center=lambda: (low + high) / 2, size=lambda: high - low)
        category = SimpleNamespace(name=lambda: label)
        return SimpleNamespace(
            id=f"{label}_{number}", semantic_id=number, category=category, obb=obb, aabb=aabb
        )
