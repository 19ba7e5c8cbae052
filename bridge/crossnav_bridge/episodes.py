"""Reads MFMON, ObjectNav and OneMap episode files.

They are in Habitat axes; an `Episode` is in the map frame.
"""

import hashlib
import json
import math
import re
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.limits import MAX_JSON_BYTES
from crossnav.perception.naming import category_name
from crossnav.user_files import read_bytes, read_json, reading
from crossnav.validation import validate
from crossnav_bridge.episode_fields import EpisodeEntry, EpisodeFile

MAP_FROM_HABITAT = np.array([[0.0, 0.0, -1.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])


@dataclass(frozen=True)
class Episode:
    """A start in a scene and the goals to find from there, in order."""

    id: int
    scene_id: str
    position: Floats  # (3,) at the feet
    yaw: float
    goals: tuple[str, ...]  # as written
    file: Path = Path("episodes.json")
    furniture: Path | None = None
    viewpoints: dict[str, Floats] = field(default_factory=dict)  # the file's own, by category
    centres: dict[str, Floats] = field(default_factory=dict)  # of the file's goals without any
    cross_floor: bool | None = None  # what a list of ids says, if one was given
    absent: bool = False  # the scene is meant to lack the goals

    def __str__(self) -> str:
        return f"{self.file}, episode {self.id}"


def load_episodes(path: Path) -> list[Episode]:
    """The episodes of a file or folder, numbered through its files in case-sensitive order."""
    episodes: list[Episode] = []
    for file in _episode_files(path):
        content = read_json(file, "episode file")
        if not (isinstance(content, dict) and "episodes" in content):
            if file != path and file.suffix == ".json" and "start_position" not in str(content):
                continue  # scenes keep JSON files of their own beside the episodes
            raise CrossNavError(f"{file} is not an episode file: it has no list of `episodes`.")
        episodes += _parse(validate(EpisodeFile, content, str(file)), file, len(episodes))
    if not episodes:
        raise CrossNavError(f"There are no episodes in {path}.")
    return episodes


def fingerprint(episodes: list[Episode]) -> str:
    """A digest of what the episodes ask, whatever their files' names and formatting."""
    digest = hashlib.sha256()
    furniture = {folder: _models(folder) for folder in {one.furniture for one in episodes}}
    for episode in episodes:
        start = [*episode.position.tolist(), episode.yaw]
        asked = [episode.scene_id, start, episode.goals, episode.cross_floor]
        digest.update(json.dumps([*asked, furniture[episode.furniture]]).encode())
        for places in (episode.viewpoints, episode.centres):
            for category, points in sorted(places.items()):
                digest.update(category.encode() + points.tobytes())
    return digest.hexdigest()


def with_cross_floor_ids(episodes: list[Episode], file: Path) -> list[Episode]:
    """The episodes, cross-floor exactly where the file lists their id."""
    with reading(file, "cross-floor ids in"):
        raw = read_bytes(file, MAX_JSON_BYTES)
        text = raw.decode(json.detect_encoding(raw))
    ids = set()
    for number, line in enumerate(text.splitlines(), 1):
        for word in line.partition("#")[0].replace(",", " ").split():
            if not re.fullmatch("[0-9]{1,9}", word) or int(word) >= len(episodes):
                raise CrossNavError(
                    f"{file}, line {number}: {word!r} is not the id of an episode. "
                    f"They run from 0 to {len(episodes) - 1}, over all the files of the set."
                )
            ids.add(int(word))
    return [replace(episode, cross_floor=episode.id in ids) for episode in episodes]


def with_goals(episodes: list[Episode], path: Path) -> list[Episode]:
    """The episodes, with the viewpoints that the ObjectNav files at `path` have for their scene."""
    donors = {Path(one.scene_id).name: one for one in load_episodes(path)}
    completed = []
    for episode in episodes:
        donor = donors.get(Path(episode.scene_id).name)
        if donor is None or not (donor.viewpoints or donor.centres):
            raise CrossNavError(f"{episode}: {path} has no goals for {episode.scene_id}.")
        viewpoints, centres = donor.viewpoints | episode.viewpoints, donor.centres | episode.centres
        completed.append(replace(episode, viewpoints=viewpoints, centres=centres))
    return completed


def from_habitat(points: ArrayLike) -> Floats:
    return np.asarray(points, dtype=float) @ MAP_FROM_HABITAT.T


def to_habitat(points: ArrayLike) -> Floats:
    return np.asarray(points, dtype=float) @ MAP_FROM_HABITAT


def _episode_files(path: Path) -> list[Path]:
    if not path.exists():
        raise CrossNavError(f"There is no episode file or folder at {path}.")
    if not path.is_dir():
        content = path.parent / "content"
        if content.is_dir() and path.name == f"{path.resolve().parent.name}.json.gz":
            return _episode_files(path.parent)  # ObjectNav's file for a split has no episodes
        return [path]
    splits = sorted([*path.glob("content/"), *path.glob("*/content/")])
    if len(splits) > 1:
        names = ", ".join(str(split.parent) for split in splits)
        raise CrossNavError(f"{path} holds several splits. Give one of them: {names}.")
    files = (splits[0] if splits else path).glob("[!.]*")
    wanted = [file for file in files if file.name.lower().endswith((".json", ".json.gz"))]
    wanted += path.glob("[!.]*/[!.]*_episodes.json.gz")  # OneMap has a folder for each scene
    return sorted(set(wanted), key=lambda file: file.parts)


def _models(furniture: Path | None) -> list[tuple[str, int]]:
    """What is in the folder, wherever it lies."""
    files = sorted(furniture.glob("*/*.glb")) if furniture else []
    try:
        return [(f"{f.parent.name}/{f.name}", zlib.crc32(f.read_bytes())) for f in files]
    except OSError as error:
        raise CrossNavError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _parse(content: EpisodeFile, file: Path, first_id: int) -> list[Episode]:
    furniture = (file.parent / content.furniture).resolve() if content.furniture else None
    places: dict[str, tuple[dict[str, Floats], dict[str, Floats]]] = {}
    episodes = []
    for index, raw in enumerate(content.episodes):
        number = first_id + index
        entry = validate(
            EpisodeEntry, raw, f"{file}, episode {number} (entry {index + 1} of the file)"
        )
        if entry.scene_id not in places:
            places[entry.scene_id] = _places(content, entry.scene_id)
        viewpoints, centres = places[entry.scene_id]
        ahead = from_habitat(Rotation.from_quat(entry.start_rotation).apply([0, 0, -1]))
        episode = Episode(
            id=number,
            scene_id=entry.scene_id,
            position=from_habitat(entry.start_position),
            yaw=math.atan2(ahead[1], ahead[0]),
            goals=tuple(entry.object_goals),
            file=file,
            furniture=furniture,
            viewpoints=viewpoints,
            centres=centres,
            absent=entry.absent,
        )
        episodes.append(episode)
    return episodes


def _places(content: EpisodeFile, scene_id: str) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """By category: the viewpoints, and the centres of the goals that have none."""
    prefix = f"{Path(scene_id).name}_"
    viewpoints, centres = {}, {}
    for key, goals in (content.goals_by_category or {}).items():
        if not key.startswith(prefix):
            continue
        category = category_name(key.removeprefix(prefix))
        if points := [view.agent_state.position for g in goals for view in g.view_points or ()]:
            viewpoints[category] = from_habitat(points)
        if points := [goal.position for goal in goals if goal.position and not goal.view_points]:
            centres[category] = from_habitat(points)
    return viewpoints, centres
