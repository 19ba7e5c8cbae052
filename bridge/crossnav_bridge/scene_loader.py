"""Keeps the scene of the current episode loaded."""

from pathlib import Path

from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.episodes import Episode
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.scene import load_scene

SceneKey = tuple[str, Path | None]  # the scene_id and its furniture


class SceneLoader:
    """Holds one scene at a time, so go through the episodes scene by scene."""

    def __init__(self, folder: Path | None, protocol: Protocol) -> None:
        self._folder, self._protocol = folder, protocol
        self._loaded: dict[SceneKey, GroundTruth] = {}

    def load(self, scene_id: str, furniture: Path | None) -> GroundTruth:
        key = (scene_id, furniture)
        if key not in self._loaded:
            self._loaded.clear()
            scene = load_scene(scene_id, self._folder, furniture)
            simulator = EmbeddedSimulator(scene, self._protocol.agent)
            self._loaded[key] = GroundTruth(simulator, self._protocol)
        return self._loaded[key]


def group_by_scene(episodes: list[Episode]) -> list[list[Episode]]:
    groups: dict[SceneKey, list[Episode]] = {}
    for episode in episodes:
        groups.setdefault((episode.scene_id, episode.furniture), []).append(episode)
    return list(groups.values())
