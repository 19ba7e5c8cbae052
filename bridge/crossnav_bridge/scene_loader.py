"""Keeps the scene of the current episode loaded."""

import os
from pathlib import Path

from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.episodes import Episode
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.habitat import HabitatSimulator
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.robot.world import World
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Simulator

SceneKey = tuple[str, Path | None]  # the scene_id and its furniture
HABITAT_PREFIX = "data/scene_datasets/"


class SceneLoader:
    """Holds one scene at a time, so go through the episodes scene by scene.

    With `habitat`, an interpreter that has habitat-sim, scenes open there.
    """

    def __init__(self, folder: Path | None, protocol: Protocol, habitat: str | None = None) -> None:
        self._folder, self._protocol, self._habitat = folder, protocol, habitat
        self._loaded: dict[SceneKey, GroundTruth] = {}
        self._world: World | None = None

    def load(self, scene_id: str, furniture: Path | None) -> GroundTruth:
        key = (scene_id, furniture)
        if key not in self._loaded:
            self.close()
            simulator = self._open(self._locate(scene_id), furniture)
            self._loaded[key] = GroundTruth(simulator, self._protocol)
        return self._loaded[key]

    def world(self, scene_id: str, furniture: Path | None) -> World:
        """The scene for a simulated robot. Habitat has none."""
        simulator = self.load(scene_id, furniture).simulator
        assert isinstance(simulator, EmbeddedSimulator)
        self._world = self._world or World(simulator.geometry)
        return self._world

    def close(self) -> None:
        """Drop the scene, and end Habitat's process. A later `load` opens it again."""
        for truth in self._loaded.values():
            if isinstance(truth.simulator, HabitatSimulator):
                truth.simulator.close()
        self._loaded.clear()
        self._world = None

    def _open(self, scene_id: str, furniture: Path | None) -> Simulator:
        agent = self._protocol.agent
        if self._habitat:
            return HabitatSimulator(self._habitat, scene_id, self._folder, furniture, agent)
        return EmbeddedSimulator(load_scene(scene_id, self._folder, furniture), agent)

    def _locate(self, scene_id: str) -> str:
        """Habitat's prefix and a way out of the episodes' folder give way to the scenes' folder."""
        parts = Path(scene_id).parts
        shortened = [scene_id, scene_id.removeprefix("./").removeprefix(HABITAT_PREFIX)]
        if parts[:1] == ("..",):
            shortened += [str(Path(*parts[first:])) for first in range(1, len(parts))]
        folder = self._folder or Path()
        return next((name for name in shortened if os.path.isfile(folder / name)), scene_id)


def group_by_scene(episodes: list[Episode]) -> list[list[Episode]]:
    groups: dict[SceneKey, list[Episode]] = {}
    for episode in episodes:
        groups.setdefault((episode.scene_id, episode.furniture), []).append(episode)
    return list(groups.values())
