"""An HM3D scan: its files, its annotated objects, and the floors of its navmesh."""

import math
from functools import cached_property
from pathlib import Path

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.sensing.frame import Observation, TrueLabels
from crossnav_bridge.embedded.floors import MAIN_SHARE, SMALLEST_FLOOR, VIEW_RANGE
from crossnav_bridge.episodes import from_habitat, to_habitat
from crossnav_bridge.habitat.axes import quaternion
from crossnav_bridge.habitat.connection import Connection
from crossnav_bridge.habitat.labels import category_of
from crossnav_bridge.simulator import Agent, Instance

SUFFIX = ".basis.glb"
DATASET_CONFIG = "hm3d_annotated_basis.scene_dataset_config.json"
VIEW_SPACING = 0.1  # metres
VIEW_TILTS = (0.0, -math.pi / 6, math.pi / 6)
VIEW_SHARE = 0.05  # of the image, summed over the tilts
# Snapping takes the nearest surface, which for a wall TV may be the storey above. So the ground
# is sought from these depths, in metres under the object's centre.
SEARCH_DEPTHS = (0.0, 1.0, 2.0)
ALL_ROUND = [(turn * math.pi / 2, 0.0) for turn in range(4)]
ALL_ROUND += [(0.0, math.pi / 2), (0.0, -math.pi / 2)]
SURVEY_POINTS = 5000
LEVEL = 0.1  # metres above or below a point within which the ground is level with it


class Hm3dScene:
    """What Habitat's semantic mesh and navmesh say about a scan."""

    annotated = True

    def __init__(self, path: Path, agent: Agent) -> None:
        self._path, self._agent = path.absolute(), agent
        if not path.is_file():
            raise CrossNavError(f"Scene file {path} does not exist.")
        for suffix in (".semantic.glb", ".semantic.txt"):
            if not (needed := path.with_name(path.name.removesuffix(SUFFIX) + suffix)).is_file():
                raise CrossNavError(f"{needed} is missing. Download HM3D's semantic annotations.")
        configs = (above / DATASET_CONFIG for above in self._path.parents)
        self._dataset = next((config for config in configs if config.is_file()), None)
        if self._dataset is None:
            raise CrossNavError(
                f"No folder above {path} has {DATASET_CONFIG}. Download HM3D's semantic configs."
            )

    def connect(self, python: str) -> Connection:
        files = {"scene_id": str(self._path), "scene_dataset_config_file": str(self._dataset)}
        self._habitat = Connection(python, files, self._agent, annotated=True)
        self._read_objects()
        return self._habitat

    def labels(self, observation: Observation, semantic: Ints | None) -> TrueLabels:
        assert semantic is not None
        categories = (*(instance.category for instance in self.instances), "")
        return TrueLabels(self._owners.take(semantic, mode="clip"), categories)

    def falls(self, state: Floats) -> bool:
        """Never known: to a navmesh the edge of a drop is a wall, and scans have holes."""
        return False

    def viewpoints(self, instance: Instance) -> Floats:
        centre = (instance.low + instance.high) / 2
        points = self._ground_around(instance)
        headings = np.arctan2(centre[1] - points[:, 1], centre[0] - points[:, 0])
        visible = [
            self._shows(instance, feet, [(yaw, tilt) for tilt in VIEW_TILTS], VIEW_SHARE)
            for feet, yaw in zip(points, headings, strict=True)
        ]
        return points[np.array(visible, dtype=bool)]

    def in_sight(self, instance: Instance, state: Floats) -> bool:
        return self._shows(instance, state[:3], ALL_ROUND, 0.0)

    def floor_points(self, count: int, seed: int) -> Floats:
        return np.random.default_rng(seed).choice(self._floors, count)

    @cached_property
    def _floors(self) -> Floats:
        """Points of the main islands, at heights that have a floor's worth of ground."""
        points = from_habitat(self._habitat.worker.call("random_points", SURVEY_POINTS, 0))
        points = points[np.isfinite(points[:, 0])]
        areas, largest = self._habitat.island_areas(points)
        points = points[areas >= MAIN_SHARE * largest]
        area_per_point = largest / np.count_nonzero(areas == largest)
        heights = np.sort(points[:, 2])
        below, above = np.searchsorted(heights, [points[:, 2] - LEVEL, points[:, 2] + LEVEL])
        level_areas = (above - below) * area_per_point
        return points[level_areas >= min(SMALLEST_FLOOR, level_areas.max())]

    def _read_objects(self) -> None:
        instances, self._numbers = [], {}
        for number, name, label, centre, size in self._habitat.worker.call("objects"):
            if number > 0 and size.any():  # neither the placeholder nor an object with no surface
                centre, half = from_habitat(centre), np.abs(from_habitat(size)) / 2
                instances.append(Instance(name, category_of(label), centre - half, centre + half))
                self._numbers[name] = number
        if not instances:
            raise CrossNavError(
                f"Habitat found no annotated object in {self._path} with {self._dataset}."
            )
        self.instances = tuple(instances)
        numbers = list(self._numbers.values())
        self._owners = np.full(max(numbers) + 2, len(instances), dtype=np.uint16)
        self._owners[numbers] = range(len(instances))

    def _ground_around(self, instance: Instance) -> Floats:
        """Points of a grid near the box, each on the highest floor that is not above the object."""
        first = np.ceil((instance.low[:2] - VIEW_RANGE) / VIEW_SPACING)
        last = np.floor((instance.high[:2] + VIEW_RANGE) / VIEW_SPACING)
        grid = np.mgrid[first[0] : last[0] + 1, first[1] : last[1] + 1].reshape(2, -1).T
        grid *= VIEW_SPACING
        outside = grid - np.clip(grid, instance.low[:2], instance.high[:2])
        grid = grid[np.linalg.norm(outside, axis=1) <= VIEW_RANGE]
        middle = (instance.low[2] + instance.high[2]) / 2
        heights = np.full(len(grid), -np.inf)
        for depth in SEARCH_DEPTHS:
            snapped = self._habitat.snap(np.insert(grid, 2, middle - depth, axis=1))
            under = np.linalg.norm(snapped[:, :2] - grid, axis=1) < VIEW_SPACING / 10
            under &= snapped[:, 2] <= middle + LEVEL
            areas, largest = self._habitat.island_areas(snapped[under])
            under[under] = areas >= min(SMALLEST_FLOOR, largest)
            heights[under] = np.maximum(heights[under], snapped[under, 2])
        return np.column_stack([grid, heights])[np.isfinite(heights)]

    def _shows(
        self, instance: Instance, feet: Floats, views: list[tuple[float, float]], share: float
    ) -> bool:
        eye = to_habitat(feet + np.array([0.0, 0.0, self._agent.camera_height]))
        rotations = np.array([quaternion(yaw, tilt) for yaw, tilt in views])
        number = self._numbers[instance.name]
        return self._habitat.worker.call("shows", number, eye, rotations, share)
