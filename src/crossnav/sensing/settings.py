"""The settings of RGB-D ingestion."""

from typing import Annotated

from pydantic import AfterValidator, Field

from crossnav.sensing.topic_names import ROS_NAME
from crossnav.settings_base import Section


def _check_topic(name: str) -> str:
    if name and not ROS_NAME.fullmatch(name):
        raise ValueError("a topic's name has only letters, digits and _ between its slashes")
    return name


Topic = Annotated[str, AfterValidator(_check_topic)]


class SensingSettings(Section):
    max_depth: float = Field(
        default=50.0, gt=0, le=65, description="m; a greater reading is invalid"
    )
    depth_noise: float = Field(
        default=0.0, ge=0, le=0.02, description="m of deviation at 1 m; it grows with range squared"
    )
    pose_noise: float = Field(
        default=0.0, ge=0, le=0.05, description="m by which the pose misplaces a point 2 m away"
    )
    tf_topic: Topic = Field(
        default="tf", min_length=1, description="under the namespace; /tf for the global one"
    )


class CameraSettings(Section):
    """Where a driver publishes. A camera preset gives the values."""

    colour_topic: Topic = Field(
        default="camera/color/image_raw", min_length=1, description="raw or compressed"
    )
    depth_topic: Topic = Field(
        default="camera/depth/image_raw", min_length=1, description="raw or compressedDepth"
    )
    colour_info_topic: Topic = Field(default="", description="if not camera_info beside the image")
    depth_info_topic: Topic = Field(default="", description="the same for depth")
