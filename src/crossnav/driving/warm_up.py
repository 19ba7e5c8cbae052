"""Compiles or loads the numba loops before the robot moves, so that none stalls it under way."""

from dataclasses import replace

import numpy as np

from crossnav.actions import Velocity
from crossnav.driving.guard import DepthGuard
from crossnav.mapping.stage import VoxelMapping
from crossnav.messages import Decision, Mode, Regions
from crossnav.planning.stage import Planner
from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings
from crossnav.stairs.stage import StairPerception

SIZE, HEIGHT, RISER = 96, 2.0, 0.15


def warm_up(settings: Settings) -> None:
    """Runs throwaway stages on a view from above of a floor with two steps."""
    depth = np.full((SIZE, SIZE), HEIGHT, np.float32)
    depth[:, -18:], depth[:, -10:] = HEIGHT - RISER, HEIGHT - 2 * RISER
    camera = np.diag([1.0, -1.0, -1.0, 1.0])
    camera[2, 3] = HEIGHT
    lens = Intrinsics(SIZE, SIZE, SIZE / 2, SIZE / 2, SIZE / 2, SIZE / 2)
    seen = Observation(0, np.zeros((0, 0, 3), np.uint8), depth, lens, camera, np.eye(4))
    frame = Ingest(settings).process(seen)
    pose, target = frame.pose, np.array([0.5, 0.0, 0.0])
    guard, planner, stairs = DepthGuard(settings), Planner(settings), StairPerception(settings)
    guard.see(frame)
    guard.limit(Velocity(0.1), pose.feet, pose.yaw, False)

    cells = VoxelMapping(settings).integrate(frame).cells
    stairs.update(cells)
    stairs.report(0, pose, None)
    planner.update(cells)
    planner.travel_costs(pose.feet, Regions(target[None], np.ones(1), np.ones(1)), Mode.IDLE)
    decision = Decision(0, Mode.STAIR_EXPLORE, target)
    for now, each in enumerate((decision, replace(decision, yaw=1.0))):
        planner.act(pose, each)
        planner.drive(float(now), pose.feet, pose.yaw)
