"""Makes MFMON episodes for scenes."""

import gzip
import json
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from crossnav.errors import CrossNavError
from crossnav_bridge.documents import write_atomically
from crossnav_bridge.episodes import to_habitat
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.progress import ProgressDisplay
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.scene import HOUSE_PREFIX
from crossnav_bridge.scene_loader import SceneLoader

CATEGORIES = ("chair", "bed", "toilet", "plant", "sofa", "tv_monitor")
GOALS = 3
DRAWS_PER_EPISODE = 20
SPARE_DRAWS = 100


def draw_episodes(
    truth: GroundTruth, count: int, seed: int, *, cross_floor: bool = False
) -> list[dict[str, Any]]:
    """Up to `count` starts, each with three distinct categories that can be reached from it."""
    present = [category for category in CATEGORIES if truth.instances(category)]
    if len(present) < GOALS:
        return []
    random = np.random.default_rng(seed)
    episodes: list[dict[str, Any]] = []
    for start in truth.simulator.random_points(count * DRAWS_PER_EPISODE + SPARE_DRAWS, seed):
        goals = tuple(present[index] for index in random.permutation(len(present))[:GOALS])
        yaw = random.uniform(-math.pi, math.pi)
        change = truth.first_floor_change(start, goals)
        if change is None and cross_floor:
            continue
        if change is not None and not all(truth.can_reach(start, g) for g in goals[change - 1 :]):
            continue
        rotation = [0.0, round(math.sin(yaw / 2), 6), 0.0, round(math.cos(yaw / 2), 6)]
        episodes.append(
            {
                "start_position": to_habitat(start).round(4).tolist(),
                "start_rotation": rotation,
                "object_goals": list(goals),
                "cross_floor": change is not None,
                "first_floor_change": change,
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
) -> None:
    """One `<scene>.json.gz` for each scene. Its episodes do not depend on the other scenes."""
    names = [Path(scene).name.replace(":", "_").removesuffix(".glb") for scene in scenes]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise CrossNavError(f"Two of the scenes would both be written as {repeated[0]}.json.gz.")
    furniture = furniture.resolve() if furniture else None
    loader = SceneLoader(Path.cwd(), load_protocol())
    short = []
    with ProgressDisplay("Scenes", len(scenes)) as progress:
        for scene, name in zip(scenes, names, strict=True):
            progress.status(scene)
            scene_seed = zlib.crc32(f"{seed} {name}".encode())
            truth = loader.load(scene, furniture)
            drawn = draw_episodes(truth, count, scene_seed, cross_floor=cross_floor)
            if len(drawn) < count:
                short.append(scene)
                progress.advance(f"{scene}: only {len(drawn)} of {count} episodes; no file")
                continue
            scene_id = scene if scene.startswith(HOUSE_PREFIX) else str(Path(scene).absolute())
            content: dict[str, Any] = {"episodes": [{"scene_id": scene_id, **e} for e in drawn]}
            if furniture:
                content["furniture"] = str(furniture)
            path = out / f"{name}.json.gz"
            write_atomically(path, gzip.compress(json.dumps(content, indent=1).encode(), mtime=0))
            crossing = sum(episode["cross_floor"] for episode in drawn)
            progress.advance(f"{path}: {count} episodes, {crossing} of them cross-floor")
    if short:
        raise CrossNavError(
            f"Too few episodes in {', '.join(short)}. A scene needs reachable objects of three of "
            f"{', '.join(CATEGORIES)}{', one of them missing from a floor' if cross_floor else ''}."
        )
