"""The settings of the navigation policy."""

from pydantic import Field

from crossnav.settings_base import Section


class PolicySettings(Section):
    use_stairs: bool = Field(default=True, description="false keeps the robot on its floor")
    shortest_search: bool = Field(
        default=False, description="weigh chances against travel, in place of fixed priorities"
    )
    knowledge: bool = Field(default=True, description="in that, use what rooms and floors suggest")
    least_gain: float = Field(
        default=0.6, gt=0, description="square metres of unseen space that are worth going to see"
    )
    glance_gain: float = Field(
        default=1.0, gt=0, description="and that are worth a turn on the way"
    )
    travel_tilt_degrees: float = Field(
        default=-30.0, ge=-60, le=0, description="of the camera, under way"
    )
    level_scans: bool = Field(
        default=True, description="a scan turns once more with the camera level"
    )
    frontier_cells: int = Field(default=5, ge=2, description="a smaller frontier is a last resort")
    turn_cost: float = Field(
        default=0.0, ge=0, le=5, description="m per radian, in choosing a frontier"
    )
    size_bonus: float = Field(
        default=0.0, ge=0, le=1, description="m per cell, in choosing a frontier"
    )
    same_target: float = Field(
        default=0.5, gt=0, le=2, description="m that a locked target may shift"
    )
    grace_steps: int = Field(
        default=3, ge=0, description="steps before a nearer frontier may take over"
    )
    arrival: float = Field(
        default=0.4, ge=0.25, le=1, description="m from a frontier that count as there"
    )
    patience: int = Field(
        default=30, ge=15, description="steps without progress that give a target up"
    )
    viewing_distance: float = Field(
        default=0.9, gt=0, le=3, description="m from a POI to its viewing spot"
    )
    found_score: float = Field(default=0.7, ge=0, le=1, description="the least score of a find")
    found_belief: float = Field(
        default=0.0, ge=0, le=0.85, description="in the object; above 0.63 it takes a second look"
    )
    found_at_once: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="the least score times similarity of a find before its viewing spot is reached",
    )
    found_distance: float = Field(
        default=1.3, gt=0, le=5, description="m to the object's near side"
    )
    found_angle_degrees: float = Field(
        default=30.0, gt=0, le=90, description="off the camera's heading"
    )
    found_image_share: float = Field(
        default=1 / 64, ge=0, le=1, description="that its box must cover"
    )
    found_mask_fill: float = Field(
        default=0.05, ge=0, le=1, description="of its box that the mask covers"
    )
    found_similarity: float = Field(
        default=0.6, ge=0, le=1, description="of the map under the mask"
    )
