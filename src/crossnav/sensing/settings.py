"""The settings of RGB-D ingestion."""

from pydantic import Field

from crossnav.settings_base import Section


class SensingSettings(Section):
    max_depth: float = Field(
        default=50.0, gt=0, le=65, description="m; a greater reading is invalid"
    )
