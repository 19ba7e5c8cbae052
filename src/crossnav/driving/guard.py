"""The motion guard's own check of a velocity against depth. It knows nothing of the map."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numba import njit

from crossnav.actions import Velocity
from crossnav.arrays import Bools, Floats
from crossnav.driving.braking import way_to_stop
from crossnav.driving.footprint import Footprint, gap
from crossnav.sensing.frame import Frame

if TYPE_CHECKING:
    from crossnav.settings import Settings

SAMPLES_ACROSS = 100
REACH = 1.2  # m beyond the outline in which points are kept
NOISE = 0.04  # m on top of the body's step
SEEN_WELL = 2.5  # m of depth
OBSTACLE_MARGIN, DROP_MARGIN = 0.0, 0.03  # m; less than the planner's, so the two do not fight
FEWEST = 3  # points in the way; one or two may be noise
MOST_KEPT = 6000
FLOOR_SEEN = 0.1  # the least share of the rays at the floor ahead that must return
X, Y, Z, IS_DROP = range(4)


class DepthGuard:
    """Remembers what has passed out of view, since the camera cannot see the nearest ground."""

    def __init__(self, settings: "Settings") -> None:
        self._body, self._robot = settings.body, settings.robot
        self._footprint = Footprint.of(settings.body)
        self._step = settings.body.max_step + NOISE
        self._points = np.zeros((0, 4))
        self._blind = False

    def see(self, frame: Frame) -> None:
        k, pose = frame.intrinsics, frame.pose
        stride = max(1, k.width // SAMPLES_ACROSS)
        lens = (float(k.fx), float(k.fy), float(k.cx), float(k.cy))
        reach = self._body.turning_radius + REACH
        ground = (*map(float, pose.feet), pose.yaw, self._step, self._body.radius, reach)
        fresh, seen = _hazards(frame.depth, stride, lens, frame.map_from_camera, ground)
        old = self._points[np.linalg.norm(self._points[:, :2] - pose.feet[:2], axis=1) < reach]
        hidden = _out_of_sight(old, frame.depth, lens, frame.map_from_camera)
        self._points, self._blind = np.vstack([fresh, old[hidden]])[:MOST_KEPT], seen < FLOOR_SEEN

    def limit(
        self, velocity: Velocity, feet: Floats, yaw: float, in_stair_mode: bool
    ) -> tuple[Velocity, str]:
        """The velocity, or a stop and its cause."""
        if self._blind and velocity.forward > 0.01:
            return Velocity(), "the camera sees no ground ahead"
        start = np.array([feet[0], feet[1], yaw])
        poses = way_to_stop(start, velocity, self._robot)
        robot, slope = self._robot, math.tan(math.radians(self._robot.max_stair_degrees))
        heights = (robot.max_riser + self._step, slope) if in_stair_mode else (self._step, 0.0)
        ground = (float(feet[2]), *heights, self._body.height)
        obstacles, drops = _in_the_way(self._points, self._footprint, poses, *ground)
        if obstacles >= FEWEST:
            return Velocity(), "an obstacle is in the way"
        if drops >= FEWEST and not in_stair_mode:
            return Velocity(), "the ground ends ahead"
        return velocity, ""


@njit(cache=True)
def _hazards(
    depth: Floats, stride: int, lens: tuple, camera: Floats, ground: tuple
) -> tuple[Floats, float]:
    """Points above the floor, and the places where a ray went down through it; and the share of
    the rays at the floor straight ahead that returned."""
    (fx, fy, cx, cy), (x0, y0, floor, yaw, step, half_width, reach) = lens, ground
    points, ahead, returned = [], 0, 0
    for v in range(stride // 2, depth.shape[0], stride):
        for u in range(stride // 2, depth.shape[1], stride):
            right, down, d = (u - cx) / fx, (v - cy) / fy, float(depth[v, u])
            east = camera[0, 0] * right + camera[0, 1] * down + camera[0, 2]
            north = camera[1, 0] * right + camera[1, 1] * down + camera[1, 2]
            up = camera[2, 0] * right + camera[2, 1] * down + camera[2, 2]
            to_floor = (floor - camera[2, 3]) / up if up < 0 else math.inf
            x, y = camera[0, 3] + to_floor * east - x0, camera[1, 3] + to_floor * north - y0
            near = up < 0 and x * x + y * y < reach**2
            if near and abs(math.cos(yaw) * y - math.sin(yaw) * x) < half_width:
                ahead, returned = ahead + 1, returned + (d > 0)
            z = camera[2, 3] + d * up
            if d > 0 and near and z < floor - step - 0.01 * d:
                points.extend([x + x0, y + y0, floor, 1.0])
            x, y = camera[0, 3] + d * east, camera[1, 3] + d * north
            if 0 < d < SEEN_WELL and z > floor + step and math.hypot(x - x0, y - y0) < reach:
                points.extend([x, y, z, 0.0])
    return np.array(points).reshape(-1, 4), returned / ahead if ahead else 1.0


@njit(cache=True)
def _out_of_sight(points: Floats, depth: Floats, lens: tuple, camera: Floats) -> Bools:
    """Whether each point lies where this frame says nothing: outside it, or too near for it."""
    fx, fy, cx, cy = lens
    hidden = np.ones(len(points), np.bool_)
    for n in range(len(points)):
        x, y, z = (
            points[n, X] - camera[0, 3],
            points[n, Y] - camera[1, 3],
            points[n, Z] - camera[2, 3],
        )
        ahead = camera[0, 2] * x + camera[1, 2] * y + camera[2, 2] * z
        if ahead < 0.05:
            continue
        u = round(fx * (camera[0, 0] * x + camera[1, 0] * y + camera[2, 0] * z) / ahead + cx)
        v = round(fy * (camera[0, 1] * x + camera[1, 1] * y + camera[2, 1] * z) / ahead + cy)
        if 0 <= u < depth.shape[1] and 0 <= v < depth.shape[0]:
            hidden[n] = depth[v, u] == 0 and ahead < 0.6
    return hidden


@njit(cache=True)
def _in_the_way(
    points: Floats,
    footprint: Footprint,
    poses: Floats,
    floor: float,
    step: float,
    slope: float,
    height: float,
) -> tuple[int, int]:
    """How many obstacle and drop points the poses come too near, and nearer than the first is."""
    obstacles = drops = 0
    cos, sin = np.cos(poses[:, 2]), np.sin(poses[:, 2])
    for x, y, z, is_drop in points:
        east, north = x - poses[0, 0], y - poses[0, 1]
        rise = z - floor - slope * math.sqrt(east * east + north * north)
        if not (abs(z - floor) < step if is_drop else step < rise < height):
            continue
        now = gap(footprint, east, north, cos[0], sin[0])
        least = min(DROP_MARGIN if is_drop else OBSTACLE_MARGIN, now - 0.005)
        if now < -0.05:  # the body stands there, so that was not real or has gone
            continue
        for n in range(1, len(poses)):
            if gap(footprint, x - poses[n, 0], y - poses[n, 1], cos[n], sin[n]) < least:
                obstacles, drops = obstacles + int(not is_drop), drops + int(is_drop)
                break
    return obstacles, drops
