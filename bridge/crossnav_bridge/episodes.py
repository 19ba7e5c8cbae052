"""Reads MFMON episode files. They are in Habitat axes; an `Episode` is in the map frame."""

import gzip
import hashlib
import json
import math
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, FiniteFloat, StringConstraints, field_validator
from scipy.spatial.transform import Rotation

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.perception.naming import category_name
from crossnav_bridge.documents import validate

Point = Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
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

    def __str__(self) -> str:
        return f"{self.file}, episode {self.id}"


class _Entry(BaseModel):
    scene_id: Text
    start_position: Point
    start_rotation: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)]
    object_goals: Annotated[list[Text], Field(min_length=1)]

    @field_validator("start_rotation")
    @classmethod
    def _check_upright(cls, rotation: list[float]) -> list[float]:
        if abs(math.hypot(*rotation) - 1) > 0.05:
            raise ValueError("must be a unit quaternion [x, y, z, w]")
        if math.hypot(rotation[0], rotation[2]) > 0.05:
            raise ValueError("must be a turn about the y axis, as a quaternion [x, y, z, w]")
        return rotation


class _State(BaseModel):
    position: Point


class _Viewpoint(BaseModel):
    agent_state: _State


class _Goal(BaseModel):
    view_points: list[_Viewpoint] | None = None


class _File(BaseModel):
    episodes: list[Any]
    goals_by_category: dict[str, list[_Goal]] | None = None
    furniture: Text | None = None


def load_episodes(path: Path) -> list[Episode]:
    """The episodes of a file or folder, numbered through its files in case-sensitive order."""
    episodes: list[Episode] = []
    for file in _episode_files(path):
        content = _read(file)
        if not (isinstance(content, dict) and "episodes" in content):
            if file != path and file.suffix == ".json" and "object_goals" not in str(content):
                continue  # scenes keep JSON files of their own beside the episodes
            raise CrossNavError(f"{file} is not an episode file: it has no list of `episodes`.")
        episodes += _parse(validate(_File, content, str(file)), file, len(episodes))
    if not episodes:
        raise CrossNavError(f"There are no episodes in {path}.")
    return episodes


def fingerprint(episodes: list[Episode]) -> str:
    """A digest of what the episodes ask, whatever their files' names and formatting."""
    digest = hashlib.sha256()
    for episode in episodes:
        start = [*episode.position.tolist(), episode.yaw]
        furniture = str(episode.furniture)
        digest.update(json.dumps([episode.scene_id, start, episode.goals, furniture]).encode())
        for category, points in sorted(episode.viewpoints.items()):
            digest.update(category.encode() + points.tobytes())
    return digest.hexdigest()


def from_habitat(points: ArrayLike) -> Floats:
    return np.asarray(points, dtype=float) @ MAP_FROM_HABITAT.T


def to_habitat(points: ArrayLike) -> Floats:
    return np.asarray(points, dtype=float) @ MAP_FROM_HABITAT


def _episode_files(path: Path) -> list[Path]:
    if not path.exists():
        raise CrossNavError(f"There is no episode file or folder at {path}.")
    if not path.is_dir():
        return [path]
    splits = sorted([*path.glob("content/"), *path.glob("*/content/")])
    if len(splits) > 1:
        names = ", ".join(str(split.parent) for split in splits)
        raise CrossNavError(f"{path} holds several splits. Give one of them: {names}.")
    files = (splits[0] if splits else path).glob("[!.]*")
    wanted = (file for file in files if file.name.lower().endswith((".json", ".json.gz")))
    return sorted(wanted, key=lambda file: file.name)


def _read(file: Path) -> Any:
    try:
        raw = file.read_bytes()
        return json.loads(gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise CrossNavError(f"Cannot read {file} as JSON or gzipped JSON: {error}.") from error


def _parse(content: _File, file: Path, first_id: int) -> list[Episode]:
    furniture = (file.parent / content.furniture).resolve() if content.furniture else None
    viewpoints: dict[str, dict[str, Floats]] = {}
    episodes = []
    for index, raw in enumerate(content.episodes):
        number = first_id + index
        entry = validate(_Entry, raw, f"{file}, episode {number} (entry {index + 1} of the file)")
        if entry.scene_id not in viewpoints:
            viewpoints[entry.scene_id] = _viewpoints(content, entry.scene_id)
        ahead = from_habitat(Rotation.from_quat(entry.start_rotation).apply([0, 0, -1]))
        episode = Episode(
            id=number,
            scene_id=entry.scene_id,
            position=from_habitat(entry.start_position),
            yaw=math.atan2(ahead[1], ahead[0]),
            goals=tuple(entry.object_goals),
            file=file,
            furniture=furniture,
            viewpoints=viewpoints[entry.scene_id],
        )
        episodes.append(episode)
    return episodes


def _viewpoints(content: _File, scene_id: str) -> dict[str, Floats]:
    prefix = f"{Path(scene_id).name}_"
    found = {}
    for key, goals in (content.goals_by_category or {}).items():
        points = [view.agent_state.position for goal in goals for view in goal.view_points or ()]
        if key.startswith(prefix) and points:
            found[category_name(key.removeprefix(prefix))] = from_habitat(points)
    return found
