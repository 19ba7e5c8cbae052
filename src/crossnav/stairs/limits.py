"""Whether a robot may take a flight, and if not, why."""

import math
from itertools import pairwise

import numpy as np

from crossnav.driving.settings import RobotSettings
from crossnav.geometry import heading, wrap
from crossnav.sensing.frame import Pose
from crossnav.stairs.flights import DEEPEST_TREAD
from crossnav.stairs.risers import Riser

# How well the map measures a flight. Only what is beyond a limit by more is refused.
RISER_ERROR, SLOPE_ERROR, WIDTH_ERROR = 0.01, 5.0, 0.2  # m, degrees, m
IN_FRONT = math.radians(20)
LEAST_VIEW_DOWN = 45.0  # degrees; stairs fall at up to about 40


def beyond_limits(risers: tuple[Riser, ...], pose: Pose, robot: RobotSettings) -> str:
    """Empty for a flight that may be taken. The benchmark's agent takes any."""
    if not robot.continuous:
        return ""
    if not robot.stairs:
        return "This robot's profile forbids stairs."
    riser = float(np.mean([abs(riser.rise) for riser in risers]))
    if riser > robot.max_riser + RISER_ERROR:
        return f"The stairs have risers of {riser:.2f} m; robot.max_riser is {robot.max_riser:g}."
    runs = [run for a, b in pairwise(risers) if (run := b.run_from(a)) <= DEEPEST_TREAD]
    slope = math.degrees(math.atan2(riser, np.mean(runs))) if len(runs) > 1 else 0.0
    if slope > (limit := robot.max_stair_degrees) + SLOPE_ERROR:
        return f"The stairs rise at {slope:.0f} degrees; robot.max_stair_degrees is {limit:g}."
    width = max(riser.width for riser in risers)
    if width < (limit := robot.min_stair_width) - WIDTH_ERROR and _is_in_front(risers[0], pose):
        return f"The stairs are {width:.1f} m wide; robot.min_stair_width is {limit:g}."
    return ""


def _is_in_front(riser: Riser, pose: Pose) -> bool:
    """From anywhere else a wall or a railing hides part of the width."""
    ahead = riser.edge.mean(axis=0) - pose.feet
    angles = (heading(ahead) - heading(riser.direction), heading(ahead) - pose.yaw)
    return all(abs(wrap(angle)) < IN_FRONT for angle in angles)


def blind_descent(pose: Pose, robot: RobotSettings) -> str:
    """Empty if a camera that is fixed as in this level pose shows the treads of a way down."""
    down = math.degrees(pose.half_view - pose.tilt)
    if not (robot.continuous and robot.stairs) or down >= LEAST_VIEW_DOWN:
        return ""
    return (
        f"The camera sees only {down:.0f} degrees down, too little for stairs that descend. "
        f"Pitch it until it sees {LEAST_VIEW_DOWN:.0f}."
    )
