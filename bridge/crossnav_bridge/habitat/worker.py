"""The script that runs in Habitat's interpreter: `python worker.py REQUESTS_FD REPLIES_FD`.

It must run on Python 3.9 with only numpy and habitat-sim 0.2.4 to 0.3.x. Everything here is in
Habitat's axes, and quaternions are `[x, y, z, w]`. A process opens one scene and no other, since
Habitat keeps stale state across scenes and aborts when two simulators share a process.
"""

from __future__ import annotations

import importlib
import os
import pickle
import sys
from typing import IO, Any

import numpy as np

CELL_SIZE, CELL_HEIGHT = 0.03, 0.05  # metres, of the navmesh
PROBE_PIXELS, PROBE_DEGREES = 128, 90.0
# Habitat renders all the sensors of an agent at once. So each sensor that is not wanted on every
# step has an agent of its own, which is put where it should look.
BODY, COLOUR, SEMANTIC, PROBE = range(4)


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        """Arrays travel as bytes, because numpy 1 cannot read the pickles of numpy 2."""
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, value.tobytes()
        return None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, saved: Any) -> Any:
        dtype, shape, data = saved
        return np.frombuffer(data, dtype).reshape(shape).copy()


def send(pipe: IO[bytes], message: Any) -> None:
    _Pickler(pipe, protocol=4).dump(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return _Unpickler(pipe).load()


class Scene:
    """Its public methods are the requests."""

    def open(self, configuration: dict, agent: dict, annotated: bool) -> None:
        """`configuration` has fields of SimulatorConfiguration, and `agent` those of `Agent`."""
        self._habitat = habitat = importlib.import_module("habitat_sim")
        backend = habitat.SimulatorConfiguration()
        backend.enable_physics = False
        backend.allow_sliding = agent["sliding"]
        backend.load_semantic_mesh = annotated
        if hasattr(backend, "enable_hbao"):  # ambient occlusion, from 0.3.0; a scan has its own
            backend.enable_hbao = not annotated
        for name, value in configuration.items():
            setattr(backend, name, value)

        camera = agent["height"], agent["width"], agent["hfov_degrees"]
        agents = [self._agent("DEPTH", *camera, agent["camera_height"])]
        agents.append(self._agent("COLOR", *camera))
        if annotated:
            agents.append(self._agent("SEMANTIC", *camera))
            agents.append(self._agent("SEMANTIC", PROBE_PIXELS, PROBE_PIXELS, PROBE_DEGREES))
        body = agents[BODY]
        body.radius, body.height = agent["body_radius"], agent["body_height"]
        body.action_space = self._actions(agent)
        self._sim = habitat.Simulator(habitat.Configuration(backend, agents))
        self._build_navmesh(agent)

    def objects(self) -> list[tuple[int, str, str, np.ndarray, np.ndarray]]:
        """The number, name, label, centre and size of each annotated object."""
        scene = self._sim.semantic_scene
        # `aabb` changes type at 0.3.3 and from then on takes in the origin. `obb` is axis-aligned.
        return [
            (one.semantic_id, one.id, one.category.name(), *_points(one.obb.center, one.obb.sizes))
            for one in (scene.objects if scene is not None else ())
            if one is not None and one.category is not None
        ]

    def place(self, position: np.ndarray, rotation: np.ndarray) -> tuple:
        """Set the body down, which levels its camera. Gives the pose."""
        self._put(BODY, position, rotation)
        return self._pose()

    def act(self, action: str) -> tuple[bool, tuple]:
        """Whether the body collided, and its pose. Unlike `Simulator.step`, it renders nothing."""
        return bool(self._sim.get_agent(BODY).act(action)), self._pose()

    def render(self, colour: bool, semantic: bool) -> tuple:
        """The camera's depth, RGB and semantic images; None for one that is not wanted."""
        camera = self._pose()[1]
        return (
            self._sim.get_sensor_observations(BODY)["image"],
            self._look(COLOUR, *camera)[..., :3] if colour else None,
            self._look(SEMANTIC, *camera) if semantic else None,
        )

    def shows(self, number: int, eye: np.ndarray, rotations: np.ndarray, share: float) -> bool:
        """Whether an object's shares of these views add up to more than `share`."""
        total = 0.0
        for rotation in rotations:
            total += np.mean(self._look(PROBE, eye, rotation) == number)
            if total > share:
                return True
        return False

    def snap(self, points: np.ndarray) -> np.ndarray:
        """The nearest point of the navmesh to each, or three NaNs."""
        return _points(*(self._sim.pathfinder.snap_point(p) for p in points.astype(np.float32)))

    def islands(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The island of each point of the navmesh, and the area of every island."""
        pathfinder = self._sim.pathfinder
        areas = [pathfinder.island_area(index) for index in range(pathfinder.num_islands)]
        islands = [pathfinder.get_island(point) for point in points.astype(np.float32)]
        return np.array(islands, dtype=int), np.array(areas)

    def random_points(self, count: int, seed: int) -> np.ndarray:
        self._sim.pathfinder.seed(seed)
        return _points(*(self._sim.pathfinder.get_random_navigable_point() for _ in range(count)))

    def distance(self, start: np.ndarray, ends: np.ndarray) -> float:
        """From a point of the navmesh to the nearest of others; inf if there is no path."""
        path = self._habitat.MultiGoalShortestPath()  # a used one remembers its last goals
        path.requested_start = start.astype(np.float32)
        path.requested_ends = ends.astype(np.float32)
        self._sim.pathfinder.find_path(path)
        return float(path.geodesic_distance)

    def _agent(self, kind: str, height: int, width: int, hfov: float, above: float = 0.0) -> Any:
        sensor = self._habitat.CameraSensorSpec()
        sensor.uuid = "image"
        sensor.sensor_type = getattr(self._habitat.SensorType, kind)
        sensor.resolution = [height, width]
        sensor.hfov = float(hfov)
        sensor.position = [0.0, float(above), 0.0]  # an int is a TypeError
        agent = self._habitat.AgentConfiguration()
        agent.sensor_specifications = [sensor]
        return agent

    def _actions(self, agent: dict) -> dict:
        amount = self._habitat.ActuationSpec
        turn, tilt = amount(agent["turn_degrees"]), amount(agent["tilt_degrees"], constraint=90.0)
        amounts = {
            "move_forward": amount(agent["forward_step"]),
            "turn_left": turn,
            "turn_right": turn,
            "look_up": tilt,
            "look_down": tilt,
        }
        return {name: self._habitat.ActionSpec(name, amounts[name]) for name in amounts}

    def _build_navmesh(self, agent: dict) -> None:
        """Always, since a navmesh beside the scene was made for another body."""
        settings = self._habitat.NavMeshSettings()
        settings.set_defaults()
        settings.agent_radius, settings.agent_height = agent["body_radius"], agent["body_height"]
        settings.agent_max_climb = agent["max_climb"]
        settings.agent_max_slope = agent["max_slope_degrees"]
        settings.cell_size, settings.cell_height = CELL_SIZE, CELL_HEIGHT
        built = self._sim.recompute_navmesh(self._sim.pathfinder, settings)
        if not (built and self._sim.pathfinder.is_loaded):  # else a query would crash the process
            raise ValueError("The scene has no ground to walk on. It must be in metres, upright.")

    def _put(self, agent: int, position: np.ndarray, rotation: np.ndarray) -> None:
        state = self._habitat.AgentState()
        state.position = position.astype(np.float32)
        state.rotation = rotation / np.linalg.norm(rotation)
        self._sim.get_agent(agent).set_state(state)

    def _look(self, agent: int, position: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        self._put(agent, position, rotation)
        return self._sim.get_sensor_observations(agent)["image"]

    def _pose(self) -> tuple:
        """The position and rotation of the body, and those of its camera."""
        body = self._sim.get_agent(BODY).get_state()
        return tuple(
            (np.array(part.position, float), np.array([getattr(part.rotation, c) for c in "xyzw"]))
            for part in (body, body.sensor_states["image"])
        )


def _points(*vectors: Any) -> np.ndarray:
    """(N, 3) from numpy or Magnum vectors; which of them Habitat gives depends on its version."""
    return np.array([np.array(vector) for vector in vectors], dtype=float).reshape(-1, 3)


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer each `(name, arguments)` with `(result, None)` or `(None, the error's text)`."""
    scene = Scene()
    while True:
        try:
            name, arguments = receive(requests)
        except EOFError:
            return
        try:
            result = getattr(scene, name)(*arguments)
        except Exception as error:
            send(replies, (None, f"{type(error).__name__}: {error}"))
        else:
            send(replies, (result, None))


if __name__ == "__main__":
    serve(os.fdopen(int(sys.argv[1]), "rb"), os.fdopen(int(sys.argv[2]), "wb"))
