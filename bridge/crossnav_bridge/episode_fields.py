"""What an episode file may hold. Fields that are not declared here are ignored."""

import math
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    FiniteFloat,
    StringConstraints,
    field_validator,
    model_validator,
)

from crossnav.goals import clean_goal
from crossnav.limits import MAX_POSE_DISTANCE
from crossnav.user_files import UNPRINTABLE
from crossnav.validation import as_fault

Metres = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_POSE_DISTANCE, le=MAX_POSE_DISTANCE)]
Point = Annotated[list[Metres], Field(min_length=3, max_length=3)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _file_name(path: str) -> str:
    """A path that was written on Windows works too."""
    path = path.replace("\\", "/")
    too_long = len(path) > 1000 or any(len(part.encode()) > 255 for part in path.split("/"))
    if too_long or UNPRINTABLE.search(path):
        raise ValueError("no file can have this name. In JSON, write / and not \\")
    return path


FileName = Annotated[Text, AfterValidator(_file_name)]


class EpisodeEntry(BaseModel):
    scene_id: FileName
    start_position: Point
    start_rotation: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)]
    object_goals: Annotated[list[Text], Field(min_length=1)]
    absent: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read_objectnav(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and "object_category" in entry:
            return {"object_goals": [entry["object_category"]], **entry}
        return entry

    @field_validator("object_goals")
    @classmethod
    def _check_goals(cls, goals: list[str]) -> list[str]:
        with as_fault():
            for goal in goals:
                clean_goal(goal)
        return goals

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
    position: Point | None = None
    view_points: list[_Viewpoint] | None = None


class EpisodeFile(BaseModel):
    episodes: list[Any]
    goals_by_category: dict[str, list[_Goal]] | None = None
    furniture: FileName | None = None
