"""Episodes from a saved map, each with a new navigator: in the same house, and in a changed one."""

import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crossnav.navigator import Navigator
from crossnav.settings import Settings, load_settings
from crossnav_bridge.episode_run import EpisodeRun
from crossnav_bridge.episodes import Episode
from crossnav_bridge.generation import GOALS
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.lifelong.changes import close_routes, move_objects
from crossnav_bridge.lifelong.exploration import Explored, explore
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.runner import play_moves
from crossnav_bridge.scene import HOUSE_PREFIX
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_bridge.scoring import EpisodeResult

PER_HOUSE = 2  # episodes of each of the two kinds
UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Trial:
    change: str
    explored: Explored
    result: EpisodeResult

    def __str__(self) -> str:
        stages = (f"{s.goal} {s.outcome.value} (SPL {s.spl:.2f})" for s in self.result.stages)
        return f"{self.result.scene}, {self.change}: {', '.join(stages)}"


def run_house(seed: int, method: str) -> Iterator[Trial]:
    settings = load_settings(method, overrides={"perception": {"source": "truth"}})
    truth = SceneLoader(None, load_protocol()).load(f"{HOUSE_PREFIX}{seed}", None)
    with tempfile.TemporaryDirectory(prefix="crossnav-") as folder:
        explored = explore(truth, settings, seed, Path(folder, "house.map"))
        for change, world, episode in draw_trials(truth, seed, explored.seen):
            yield Trial(change, explored, restart(explored.file, settings, world, episode))


def draw_trials(
    truth: GroundTruth, seed: int, seen: tuple[str, ...]
) -> Iterator[tuple[str, GroundTruth, Episode]]:
    """From random places, to things that were seen. With no route to close, two are moves."""
    random, scene = np.random.default_rng(seed), f"{HOUSE_PREFIX}{seed}"
    for start in truth.simulator.random_points(PER_HOUSE, seed + 3):
        goals = [seen[n] for n in random.permutation(len(seen)) if truth.can_reach(start, seen[n])]
        yaw = random.uniform(-np.pi, np.pi)
        yield UNCHANGED, truth, Episode(0, scene, start, yaw, tuple(goals[:GOALS]))
    closed = itertools.islice(close_routes(truth, seed, seen), 1)
    for change in itertools.islice(
        itertools.chain(closed, move_objects(truth, seed, seen)), PER_HOUSE
    ):
        yaw = random.uniform(-np.pi, np.pi)
        yield change.what, change.truth, Episode(0, scene, change.start, yaw, (change.goal,))


def restart(file: Path, settings: Settings, truth: GroundTruth, episode: Episode) -> EpisodeResult:
    navigator = Navigator(settings)
    navigator.load_map(file)
    run = EpisodeRun(episode, truth.simulator, truth.protocol, labels=True, truth=truth)
    return play_moves(run, navigator, lambda _: None)


def summarise(trials: list[Trial]) -> dict[str, Any]:
    """A goal that an episode never came to counts as a stage with an SPL of 0."""
    same = [trial.result for trial in trials if trial.change == UNCHANGED]
    changed = [trial.result for trial in trials if trial.change != UNCHANGED]
    maps = {trial.result.scene: trial.explored.is_identical for trial in trials}
    goals = sum(len(result.goals) for result in same)
    return {
        "maps": len(maps),
        "identical_after_loading": sum(maps.values()),
        "unchanged_episodes": len(same),
        "goals": goals,
        "goals_reached": sum(stage.succeeded for result in same for stage in result.stages),
        "mean_stage_spl": round(sum(s.spl for result in same for s in result.stages) / goals, 3),
        "changed_episodes": len(changed),
        "changed_successes": sum(int(result.sr) for result in changed),
        "falls": sum(stage.falls for trial in trials for stage in trial.result.stages),
    }
