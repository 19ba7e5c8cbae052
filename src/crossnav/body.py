"""The robot's size, limits and moves."""

import math

from pydantic import Field

from crossnav.arrays import Bools, Floats
from crossnav.geometry import wrap
from crossnav.settings_base import Section

STEEP = math.radians(-60)  # the tilt that shows the feet, and the treads of a way down


class Body(Section):
    radius: float = Field(default=0.1, gt=0, le=1, description="m; obstacles are inflated by it")
    length: float = Field(
        default=0.0, ge=0, le=2, description="m of an oblong body, two radii wide; 0 if round"
    )
    stance: float = Field(
        default=1.0, ge=0.5, le=1, description="the share of the outline that wheels or feet span"
    )
    height: float = Field(default=1.5, ge=0.2, le=2.5, description="m of headroom needed")
    max_step: float = Field(
        default=0.08, ge=0, le=0.3, description="m taken in stride, outside stairs"
    )
    max_climb: float = Field(default=0.3, ge=0, le=0.4, description="m; the highest riser")
    max_slope_degrees: float = Field(default=60.0, gt=0, lt=90, description="the steepest flight")
    camera_height: float = Field(default=0.88, gt=0, le=2.5, description="m above the feet")
    forward_step: float = Field(default=0.25, gt=0, le=1, description="m in one forward action")
    turn_degrees: float = Field(default=30.0, ge=1, le=90, description="in one turn action")
    tilt_degrees: float = Field(default=30.0, ge=0, le=60, description="in one look; 0 if fixed")

    @property
    def turning_radius(self) -> float:
        return math.hypot(self.length / 2, self.radius)

    def covers(self, ahead: Floats, left: Floats) -> Bools:
        """Whether points, in the body's axes, lie under it."""
        if self.length:
            return (abs(ahead) <= self.length / 2) & (abs(left) <= self.radius)
        return ahead**2 + left**2 <= self.radius**2

    def turns(self, angle: float) -> int:
        """The left turns, negative for right, that come nearest to a change of yaw."""
        return round(math.degrees(wrap(angle)) / self.turn_degrees)

    def looks(self, angle: float) -> int:
        """The looks up, negative for down, that come nearest to a change of tilt."""
        return round(math.degrees(angle) / self.tilt_degrees) if self.tilt_degrees else 0
