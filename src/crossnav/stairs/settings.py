"""The settings of stair perception."""

from pydantic import Field

from crossnav.settings_base import Section


class StairSettings(Section):
    min_riser: float = Field(default=0.06, gt=0, le=0.3, description="m")
    max_riser: float = Field(
        default=0.28, gt=0, le=0.4, description="m; the body's limit holds too"
    )
    min_rise: float = Field(
        default=0.2, ge=0, le=2, description="m seen of a flight before it counts"
    )
    min_width_up: float = Field(default=0.45, gt=0, le=2, description="m")
    min_width_down: float = Field(default=0.3, gt=0, le=2, description="m")
    min_flight_rise: float = Field(
        default=0.65, ge=0, le=3, description="m; a lower flight is rejected"
    )
    cue_probability: float = Field(
        default=0.5, gt=0, lt=1, description="above it a pixel shows stairs"
    )
    cue_share: float = Field(
        default=0.3, gt=0, le=1, description="of a flight's edges under the mask"
    )
    risers_without_cue: int = Field(
        default=0, ge=0, le=20, description="this many even risers need no stair mask; 0 for never"
    )
    lone_steps: bool = Field(default=False, description="take one step between two broad floors")
