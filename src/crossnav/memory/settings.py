"""The settings of the semantic memory."""

from pydantic import Field

from crossnav.settings_base import Section


class MemorySettings(Section):
    new_surface: float = Field(
        default=0.0,
        ge=0,
        le=10,
        description="square metres; the models skip a view that shows less that is new to them",
    )
    view_lifetime: int = Field(
        default=2000, ge=1, description="frames after which a surface is new to them again"
    )
    object_memory: bool = Field(
        default=False, description="keep objects of every class, with evidence from all views"
    )
    sighting_range: float = Field(default=7.0, gt=0, le=20, description="m")
    live_score: float = Field(
        default=0.5, ge=0, le=1, description="the least score of a Live POI; a lower one is a miss"
    )
    live_similarity: float = Field(
        default=0.3, ge=0, le=1, description="the least similarity of the map under a Live POI"
    )
    live_merge_radius: float = Field(default=0.5, gt=0, le=3, description="m")
    live_steps: int = Field(default=20, ge=1, description="steps that an unseen Live POI lasts")
    open_similarity: float = Field(
        default=0.8, gt=0, lt=1, description="the similarity that outlines a goal that has no class"
    )
    outline_missed: bool = Field(
        default=False, description="also outline a goal that the detector misses"
    )
    detector_hint: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="the detector runs only if some patch has this similarity",
    )
    history_pois: int = Field(default=4, ge=0, le=64, description="how many; 0 turns them off")
    history_peak_percentile: float = Field(
        default=95.0, ge=0, le=100, description="of similarity, that seeds a History POI"
    )
    history_grow_percentile: float = Field(
        default=90.0, ge=0, le=100, description="of similarity, down to which it grows"
    )
    history_similarity: float = Field(
        default=0.3, ge=0, le=1, description="the least peak, so that a goal never seen has no POI"
    )
    history_voxels: int = Field(default=3, ge=1, description="the fewest in a History POI")
