"""The settings of the planner."""

from pydantic import Field

from crossnav.settings_base import Section


class PlanningSettings(Section):
    stair_penalty: float = Field(default=4.0, ge=0, description="voxel lengths for entering STAIR")
    expanded_penalty: float = Field(default=5.0, ge=0, description="the same for STAIR_EXPANDED")
    fake_stair_penalty: float = Field(default=10.0, ge=0, description="the same for FAKE_STAIR")
    lookahead: float = Field(
        default=2.0, gt=0, le=10, description="m along the path that steering aims"
    )
    refusal_steps: int = Field(
        default=150, ge=1, description="steps to avoid a spot that stopped the robot"
    )
