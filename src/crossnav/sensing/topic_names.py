"""What the name of an image topic says, by the conventions of image_transport and image_proc."""

import re

TRANSPORTS = ("compressed", "compressedDepth")
ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)  # of a topic or a service


def is_compressed(topic: str) -> bool:
    return topic.rpartition("/")[2] in TRANSPORTS


def base_topic(topic: str) -> str:
    """The raw topic of which this may be a compressed copy."""
    return topic.rpartition("/")[0] if is_compressed(topic) else topic


def info_topic(topic: str) -> str:
    """The camera info stands beside the image."""
    folder, slash, _ = base_topic(topic).rpartition("/")
    return f"{folder}{slash}camera_info"


def is_rectified(topic: str) -> bool:
    return not words(topic).isdisjoint({"rect", "rectified", "undistorted"})


def words(topic: str) -> set[str]:
    return set(re.split("[/_]", base_topic(topic).lower()))
