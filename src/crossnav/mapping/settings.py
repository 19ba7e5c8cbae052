"""The settings of voxel mapping."""

from pydantic import Field

from crossnav.settings_base import Section


class MappingSettings(Section):
    voxel_size: float = Field(default=0.1, ge=0.05, le=0.15, description="m")
    max_range: float = Field(default=5.0, ge=1, le=10, description="m of depth that is mapped")
    support_search: float = Field(
        default=0.4, ge=0.1, le=1, description="m that air looks down for support"
    )
    long_link: float = Field(
        default=1.0, ge=0, le=2, description="m; the reach of links over unseen treads"
    )
    frontier_radius: float = Field(
        default=1.0, gt=0, le=10, description="m; longer frontiers are cut up"
    )
