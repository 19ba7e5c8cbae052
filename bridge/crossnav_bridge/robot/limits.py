"""Which generated houses are within a robot's limits."""

import math
from pathlib import Path

from crossnav.driving.settings import RobotSettings
from crossnav_bridge.houses.stair_mesh import Stair
from crossnav_bridge.scene import HOUSE_PREFIX, load_house

POSTS = 0.06  # metres of a flight's width that the railings on its two sides take
WINDER = math.radians(30)


def beyond_limits(scene_id: str, furniture: Path | None, robot: RobotSettings) -> str:
    """Why a robot that takes stairs could not take all of a generated house's; else nothing."""
    if not (robot.stairs and scene_id.startswith(HOUSE_PREFIX)):
        return ""
    excesses = (stair_excess(stair, robot) for stair in load_house(scene_id, furniture).stairs)
    return next(filter(None, excesses), "")


def stair_excess(stair: Stair, robot: RobotSettings) -> str:
    run = min(stair.run, WINDER * stair.width / 2) if stair.kind == "winding" else stair.run
    degrees, width = math.degrees(math.atan2(stair.riser, run)), stair.width - POSTS
    if stair.riser > robot.max_riser:
        return f"a stair has risers of {stair.riser:.3f} m, over the limit of {robot.max_riser:g}"
    if degrees > robot.max_stair_degrees:
        return (
            f"a stair rises at {degrees:.1f} degrees, over the limit of {robot.max_stair_degrees:g}"
        )
    if width < robot.min_stair_width:
        return f"a stair is {width:.3f} m wide, under the limit of {robot.min_stair_width:g}"
    return ""
