"""Explores a house with true labels, saves its map, and checks it after a restart."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crossnav.messages import Mode, Regions
from crossnav.navigator import Navigator
from crossnav.perception.naming import category_name
from crossnav.settings import Settings
from crossnav_bridge.generation import CATEGORIES
from crossnav_bridge.ground_truth import GroundTruth

ABSENT = "giraffe"  # so that the search goes through the whole house
STRIDE = 8  # pixels
SEEN_SHARE = 0.005  # of one image, that a thing must fill to count as seen
PLANS = 40


@dataclass(frozen=True)
class Explored:
    file: Path
    steps: int
    seen: tuple[str, ...]  # of the goal categories
    is_identical: bool  # whether a restarted navigator gives the same answers


def explore(truth: GroundTruth, settings: Settings, seed: int, file: Path) -> Explored:
    """For as many steps as an episode has, unless nothing is left sooner."""
    simulator, navigator = truth.simulator, Navigator(settings)
    simulator.reset(simulator.random_points(1, seed)[0], 0.0)
    navigator.set_goal(ABSENT)
    seen: set[str] = set()
    for step in range(truth.protocol.max_steps):
        observation = simulator.observe(step, colour=False, labels=True)
        assert observation.labels is not None
        sampled = observation.labels.instances[::STRIDE, ::STRIDE].ravel()
        shown = [
            n
            for n, count in Counter(sampled.tolist()).items()
            if count >= SEEN_SHARE * len(sampled)
        ]
        seen.update(category_name(observation.labels.categories[n]) for n in shown)
        command = navigator.step(observation)
        if navigator.decision is None or navigator.decision.outcome is not None:
            break
        simulator.act(command.action)
    navigator.save_map(file)
    restarted = Navigator(settings)
    restarted.load_map(file)
    places = simulator.random_points(PLANS + 1, seed)
    is_identical = _answers(navigator, places) == _answers(restarted, places)
    known = tuple(name for name in CATEGORIES if category_name(name) in seen)
    return Explored(file, step + 1, known, is_identical)


def _answers(navigator: Navigator, places: np.ndarray) -> list[bytes]:
    """Queries, stair entrances, and the paths and costs from the first place to the others."""
    answers = [part for text in CATEGORIES for part in navigator.memory.similarity_layer(text)]
    answers += navigator.stairs.layers().values()
    start, targets = places[0], places[1:]
    regions = Regions(targets, np.full(PLANS, 0.5), np.full(PLANS, 0.3))
    for mode in (Mode.BASIC_EXPLORE, Mode.POI_NAVIGATION, Mode.STAIR_EXPLORE):
        answers += [navigator.planner.path(start, target, mode) for target in targets]
        answers.append(navigator.planner.travel_costs(start, regions, mode).costs)
    return [answer.tobytes() for answer in answers]
