"""Whether the current view proves that the goal has been reached."""

import math

from crossnav.geometry import heading, plan_distance, wrap
from crossnav.messages import Sighting
from crossnav.policy.approach import TALLEST
from crossnav.policy.settings import PolicySettings
from crossnav.sensing.frame import Pose


def passes(sighting: Sighting, pose: Pose, settings: PolicySettings) -> bool:
    off_heading = abs(wrap(heading(sighting.position - pose.camera) - pose.yaw))
    return (
        sighting.score >= settings.found_score
        and sighting.similarity >= settings.found_similarity
        and sighting.mask_fill >= settings.found_mask_fill
        and sighting.image_share >= settings.found_image_share
        and not sighting.at_border
        and off_heading <= math.radians(settings.found_angle_degrees)
        and plan_distance(sighting.nearest, pose.camera) <= settings.found_distance
        and 0 < sighting.position[2] - pose.feet[2] < TALLEST
    )
