"""The settings of a robot that drives by velocity commands. A profile gives them their values."""

from typing import Literal

from pydantic import Field

from crossnav.settings_base import Section


class RobotSettings(Section):
    continuous: bool = Field(
        default=False, description="velocities instead of discrete moves; any profile sets it"
    )
    map_frame: str = Field(default="map", min_length=1, description="the TF frame of the map")
    base_frame: str = Field(
        default="base_footprint", min_length=1, description="over the middle of the footprint"
    )
    base_height: float = Field(default=0.0, ge=0, le=2, description="m from the ground to it")
    velocity_type: Literal["twist", "twist_stamped"] = Field(
        default="twist", description="the message on `cmd_vel`: twist or twist_stamped"
    )
    stop_turn_rate: float = Field(
        default=0.0, ge=0, le=0.001, description="rad/s in a stop, for a base that discards zeros"
    )
    max_speed: float = Field(default=0.25, gt=0, le=1.5, description="m/s forwards")
    max_side_speed: float = Field(default=0.0, ge=0, le=1, description="m/s sideways; 0 for wheels")
    max_reverse_speed: float = Field(default=0.1, ge=0, le=1, description="m/s backwards")
    max_turn_rate: float = Field(default=0.8, gt=0, le=3, description="rad/s")
    max_acceleration: float = Field(default=0.5, gt=0, le=5, description="m/s², also in braking")
    max_turn_acceleration: float = Field(default=1.5, gt=0, le=10, description="rad/s²")
    careful_speed: float = Field(
        default=0.15, gt=0, le=1, description="m/s near a drop and on stairs"
    )
    stairs: bool = Field(default=False, description="whether the robot may take stairs at all")
    max_riser: float = Field(default=0.15, gt=0, le=0.28, description="m; the highest it climbs")
    max_stair_degrees: float = Field(default=35.0, gt=0, le=60, description="the steepest flight")
    min_stair_width: float = Field(default=0.9, gt=0, le=3, description="m; the narrowest flight")
    control_rate: float = Field(default=20.0, ge=10, le=100, description="Hz of `cmd_vel`")
    decision_period: float = Field(
        default=0.4, ge=0.1, le=1, description="s; one step of the policy"
    )
    stale_after: float = Field(
        default=0.35, gt=0, le=2, description="s without depth, pose or a heartbeat that stop it"
    )


class MountSettings(Section):
    """The camera that the simulator gives a profile. A real one is known by TF and its info."""

    forward: float = Field(default=0.0, ge=-1, le=1, description="m ahead of the base frame")
    pitch_degrees: float = Field(default=0.0, ge=-60, le=30, description="up is positive")
    horizontal_degrees: float = Field(default=87.0, ge=30, le=140, description="field of view")
    vertical_degrees: float = Field(default=58.0, ge=30, le=140, description="field of view")
    min_range: float = Field(default=0.3, ge=0, le=1, description="m; nearer things give no depth")
