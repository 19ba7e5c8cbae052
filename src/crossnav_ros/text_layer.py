"""Answers `show_text`, for a live map or a saved one."""

from collections.abc import Callable

import numpy as np
from lifelong_crossnav.srv import ShowText
from rclpy.publisher import Publisher
from std_msgs.msg import Header

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.storage.colours import MATCH
from crossnav_ros.layers import similarity_cloud


def show_text(
    text: str, search: Callable[[str], tuple[Floats, Floats]], layer: Publisher, header: Header
) -> ShowText.Response:
    """Only the matches are drawn, so that the surfaces stay in view."""
    try:
        centres, similarity = search(text) if text else (np.zeros((0, 3)), np.zeros(0))
    except CrossNavError as error:
        return ShowText.Response(refusal=str(error))
    matches = similarity >= MATCH
    layer.publish(similarity_cloud(centres[matches], similarity[matches], header))
    return ShowText.Response(matches=int(matches.sum()))
