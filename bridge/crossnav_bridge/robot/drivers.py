"""What four camera drivers publish by default. The presets in config/cameras play no part here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stream:
    topic: str
    info_topic: str
    frame: str
    encoding: str
    width: int


@dataclass(frozen=True)
class OwnLens:
    """A colour camera to which the depth is not registered. Its images are 16:9."""

    left: float  # metres from the depth camera
    view: float  # the width of what it sees, as a share of what the depth camera sees


@dataclass(frozen=True)
class Driver:
    link: str  # the frame by which it is mounted
    colour: Stream
    depth: Stream
    colour_lens: OwnLens | None = None
    latched: bool = False  # its images are transient-local; all four publish reliably


DRIVERS = {
    "realsense": Driver(
        "camera_link",
        Stream(
            "camera/camera/color/image_raw",
            "camera/camera/color/camera_info",
            "camera_color_optical_frame",
            "rgb8",
            1280,
        ),
        Stream(
            "camera/camera/depth/image_rect_raw",
            "camera/camera/depth/camera_info",
            "camera_depth_optical_frame",
            "16UC1",
            848,
        ),
        OwnLens(left=0.015, view=0.72),
        latched=True,
    ),
    "zed": Driver(
        "zed_camera_link",
        Stream(
            "zed/zed_node/rgb/color/rect/image",
            "zed/zed_node/rgb/color/rect/camera_info",
            "zed_left_camera_frame_optical",
            "bgra8",
            960,
        ),
        Stream(
            "zed/zed_node/depth/depth_registered",
            "zed/zed_node/depth/camera_info",
            "zed_left_camera_frame_optical",
            "32FC1",
            960,
        ),
    ),
    "orbbec": Driver(
        "camera_link",
        Stream(
            "camera/color/image_raw",
            "camera/color/camera_info",
            "camera_color_optical_frame",
            "rgb8",
            1280,
        ),
        Stream(
            "camera/depth/image_raw",
            "camera/depth/camera_info",
            "camera_depth_optical_frame",
            "16UC1",
            848,
        ),
        OwnLens(left=-0.014, view=0.93),
    ),
    "oak": Driver(
        "oak",
        Stream(
            "oak/rgb/image_raw", "oak/rgb/camera_info", "oak_rgb_camera_optical_frame", "bgr8", 1280
        ),
        Stream(
            "oak/stereo/image_raw",
            "oak/stereo/camera_info",
            "oak_rgb_camera_optical_frame",
            "16UC1",
            1280,
        ),
    ),
}
