"""Makes MFMON episodes for scenes."""

import gzip
import json
import math
import os
import zlib
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.perception.naming import goal_name
from crossnav.settings import Settings
from crossnav_bridge.documents import write_atomically
from crossnav_bridge.episodes import to_habitat
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.progress import ProgressDisplay
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.robot.limits import beyond_limits
from crossnav_bridge.robot.starts import RobotStarts
from crossnav_bridge.scene import HOUSE_PREFIX
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_bridge.simulator import Instance

CATEGORIES = ("chair", "bed", "toilet", "plant", "sofa", "tv_monitor")
GOALS = 3
DRAWS_PER_EPISODE = 20
SPARE_DRAWS = 100


def draw_episodes(
    truth: GroundTruth,
    count: int,
    seed: int,
    *,
    cross_floor: bool = False,
    starts: RobotStarts | None = None,
    categories: Sequence[str] = CATEGORIES,
    absent: bool = False,
) -> list[dict[str, Any]]:
    """Up to `count` starts, each with three distinct categories that can be reached from it, or
    with one that is `absent` from the scene."""
    pool = [category for category in categories if bool(truth.instances(category)) != absent]
    size = 1 if absent else min(GOALS, len(categories))
    if len(pool) < size:
        return []
    random = np.random.default_rng(seed)
    episodes: list[dict[str, Any]] = []
    draw = starts.draw if starts else truth.simulator.random_points
    for start in draw(count * DRAWS_PER_EPISODE + SPARE_DRAWS, seed):
        goals = tuple(pool[index] for index in random.permutation(len(pool))[:size])
        yaw = random.uniform(-math.pi, math.pi)
        change = truth.first_floor_change(start, goals)
        if change is None and cross_floor:
            continue
        if change in (None, 1) and starts and starts.near_stairs:
            continue
        if change is not None and not all(truth.can_reach(start, g) for g in goals[change - 1 :]):
            continue
        episodes.append(
            {
                "start_position": to_habitat(start).round(4).tolist(),
                "start_rotation": _rotation(yaw),
                "object_goals": list(goals),
                "cross_floor": change is not None,
                "first_floor_change": change,
                **({"absent": True} if absent else {}),
            }
        )
        if len(episodes) == count:
            break
    return episodes


def write_episodes(
    scenes: list[str],
    count: int,
    seed: int,
    out: Path,
    furniture: Path | None = None,
    *,
    cross_floor: bool = False,
    habitat: str | None = None,
    robot: Settings | None = None,
    near_stairs: bool = False,
    first: int | None = None,
    categories: Sequence[str] = CATEGORIES,
    absent: bool = False,
) -> None:
    """One `<scene>.json.gz` for each scene. Its episodes do not depend on the other scenes.

    With `first`, only so many scenes get one, and those that have too few episodes are passed over.
    """
    names = [_file_stem(scene) for scene in scenes]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise CrossNavError(f"Two of the scenes would both be written as {repeated[0]}.json.gz.")
    short, written = [], 0
    categories = list(dict.fromkeys(goal_name(clean_goal(name)) for name in categories))
    draw = partial(draw_episodes, cross_floor=cross_floor, categories=categories, absent=absent)
    with (
        closing(SceneLoader(Path.cwd(), load_protocol(), habitat)) as loader,
        ProgressDisplay("Scenes", len(scenes)) as progress,
    ):
        for scene in scenes:
            if written == first:
                return
            progress.status(scene)
            if robot and (excess := beyond_limits(scene, furniture, robot.robot)):
                progress.advance(f"{scene}: skipped, since {excess}")
                continue
            truth = loader.load(scene, furniture)
            starts = None
            if robot:
                starts = RobotStarts(truth, loader.world(scene, furniture), robot, near_stairs)
            drawn = draw(truth, count, scene_seed(scene, seed), starts=starts)
            if len(drawn) < count:
                short.append(scene)
                progress.advance(f"{scene}: only {len(drawn)} of {count} episodes; no file")
            else:
                progress.advance(write_scene(scene, truth, drawn, out, furniture))
                written += 1
    if first and written < first:
        raise CrossNavError(f"Only {written} of the scenes gave episodes, not {first}. Name more.")
    if not (written or short):
        raise CrossNavError("All of the houses are beyond the robot's limits. Name others.")
    if short and not first:
        lacking = ", one of them missing from a floor" if cross_floor or near_stairs else ""
        room = ", and room for the robot at a start" if robot else ""
        some = "three of" if len(categories) > GOALS else "each of"
        needs = "to lack one of" if absent else f"reachable objects of {some}"
        raise CrossNavError(
            f"Too few episodes in {', '.join(short)}. A scene needs {needs} "
            f"{', '.join(categories)}{lacking}{room}."
        )


def scene_seed(scene: str, seed: int) -> int:
    return zlib.crc32(f"{seed} {_file_stem(scene)}".encode())


def write_scene(
    scene: str, truth: GroundTruth, drawn: list[dict[str, Any]], out: Path, furniture: Path | None
) -> str:
    """Write one scene's episodes with their goals, and say so in a line."""
    scene_id = scene if scene.startswith(HOUSE_PREFIX) else _portable(Path(scene), out)
    categories = sorted({goal for episode in drawn for goal in episode["object_goals"]})
    content: dict[str, Any] = {
        "episodes": [{"scene_id": scene_id, **episode} for episode in drawn],
        "goals_by_category": {
            f"{Path(scene_id).name}_{category}": [
                _goal(truth, instance, category) for instance in truth.instances(category)
            ]
            for category in categories
        },
    }
    if furniture:
        content["furniture"] = _portable(furniture, out)
    path = out / f"{_file_stem(scene)}.json.gz"
    write_atomically(path, gzip.compress(json.dumps(content).encode(), 6, mtime=0))
    crossing = sum(episode["cross_floor"] for episode in drawn)
    return f"{path}: {len(drawn)} episodes, {crossing} of them cross-floor"


def _goal(truth: GroundTruth, instance: Instance, category: str) -> dict[str, Any]:
    centre, points = (instance.low + instance.high) / 2, truth.viewpoints(instance)
    yaws = np.arctan2(centre[1] - points[:, 1], centre[0] - points[:, 0])
    return {
        "position": to_habitat(centre).round(4).tolist(),
        "object_name": instance.name,
        "object_category": category,
        "view_points": [
            {"agent_state": {"position": position, "rotation": _rotation(yaw)}}
            for position, yaw in zip(to_habitat(points).round(4).tolist(), yaws, strict=True)
        ],
    }


def _rotation(yaw: float) -> list[float]:
    return [0.0, round(math.sin(yaw / 2), 6), 0.0, round(math.cos(yaw / 2), 6)]


def _file_stem(scene: str) -> str:
    return Path(scene).name.replace(":", "_").removesuffix(".glb").removesuffix(".basis")


def _portable(path: Path, out: Path) -> str:
    """Relative to `out` if a folder holds both, so that they can be moved together."""
    path, out = path.parent.resolve() / path.name, out.resolve()
    return os.path.relpath(path, out) if path.parts[:2] == out.parts[:2] else str(path)
