"""What to evaluate: the options of `crossnav eval`, and the arguments of habitat.launch.yaml."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from crossnav.errors import CrossNavError
from crossnav.settings_base import Section
from crossnav.validation import validate

HABITAT_VARIABLE = "CROSSNAV_HABITAT_PYTHON"


class Job(Section):
    """Each field is a launch argument of the same name, where "" stands for its default."""

    episodes: Path = Field(description="An episode file, or a folder of them.")
    out: Path = Field(description="The folder for the results.")
    scenes: Path | None = Field(default=None, description="By default, the episodes' folder.")
    sim: Literal["embedded", "habitat"] = "embedded"
    habitat_python: str | None = Field(
        default=None, description="An interpreter that has habitat-sim."
    )
    cross_floor_ids: Path | None = Field(
        default=None, description="A text file with the ids of the cross-floor episodes."
    )
    goals: Path | None = Field(
        default=None, description="ObjectNav files with the viewpoints that the episodes lack."
    )
    method: str = "default"
    perception: Literal["neural", "truth"] | None = Field(
        default=None, description="perception.source"
    )
    models: str | None = Field(default=None, description="perception.models")
    protocol: str = "mfmon"
    config: Path | None = Field(
        default=None, description="A YAML file of settings, over the method's."
    )
    limit: int | None = Field(
        default=None, ge=1, description="Run only the first so many episodes."
    )
    record: bool = Field(
        default=False, description="Leave an animation and a picture of each episode."
    )

    @field_validator("episodes", "out", "scenes", "cross_floor_ids", "goals", "config")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        """A shell leaves the tilde of `out:=~/runs` alone."""
        return path and Path(os.path.expanduser(path))

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "Job":
        """From options or ROS parameters, typed or as text. Raises CrossNavError."""
        given = {name: value for name, value in arguments.items() if value not in ("", None)}
        return validate(cls, given, "Wrong option")

    def to_arguments(self) -> dict[str, str]:
        """For `launch`. Fields at their defaults are left out."""
        given = self.model_dump(mode="json", exclude_defaults=True)
        return {name: "true" if value is True else str(value) for name, value in given.items()}

    @property
    def scene_folder(self) -> Path:
        return self.scenes or (self.episodes if self.episodes.is_dir() else self.episodes.parent)

    @property
    def habitat(self) -> str | None:
        """Habitat's interpreter, or None for the embedded simulator."""
        if self.sim == "embedded":
            if self.habitat_python:
                raise CrossNavError("--habitat-python goes with --sim habitat.")
            return None
        if not (python := self.habitat_python or os.environ.get(HABITAT_VARIABLE)):
            raise CrossNavError(
                "--sim habitat needs an interpreter that has habitat-sim. "
                f"Name it with --habitat-python or {HABITAT_VARIABLE}."
            )
        # Not resolved: an environment's interpreter is a link to one outside it.
        return os.path.abspath(os.path.expanduser(python)) if os.sep in python else python
