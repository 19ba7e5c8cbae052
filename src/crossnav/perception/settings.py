"""Which models see for the robot, and what they may use."""

from typing import Literal

from pydantic import Field

from crossnav.settings_base import Section


class PerceptionSettings(Section):
    """The source of features, boxes and masks."""

    source: Literal["neural", "truth"] = Field(
        default="neural", description="Neural models, or a simulator's true labels in their place."
    )
    models: str = Field(
        default="default",
        min_length=1,
        description="A model set: the name of a file in config/models, or a path to such a file.",
    )
    threads: int = Field(default=2, ge=1, le=256, description="CPU threads that the models use.")
