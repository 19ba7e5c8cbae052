"""When to turn, to see what has not been seen. A turn costs steps, but no metres."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context
from crossnav.policy.motions import look
from crossnav.policy.sight_lines import RAYS, ray_angles
from crossnav.policy.storey import Storey, best_view
from crossnav.policy.walls import Unfaced

MOST_GLANCES = 4
HALF_VIEW = math.radians(38)
AHEAD, IN_FRONT = 0.3, 0.5  # m
BESIDE_STAIRS, BETWEEN_LOOKS = 2.8, 1.0  # m


def glance(context: Context, least: float, passing: bool = False) -> Behaviour[None]:
    """Turns to each side that has so much unseen space in plain view."""
    for _ in range(MOST_GLANCES):
        storey, pose = context.survey.here, context.pose
        if storey is None:
            return
        worth = storey.worth
        gains = storey.gains_by_ray(pose.feet, worth)
        gains[np.cos(ray_angles() - pose.yaw) > math.cos(HALF_VIEW)] = 0
        yaw, gain = best_view(gains, HALF_VIEW)
        if gain < least or (passing and _is_better_ahead(storey, worth, context, yaw, gain)):
            return
        yield from look(context, Mode.BASIC_EXPLORE, yaw, context.travel_tilt, attend=False)
        if (storey := context.survey.here) is not None:
            context.survey.write_off(storey.still_hidden(context.pose.feet, yaw, HALF_VIEW))
        context.looks, passing = context.looks + 1, False


def _is_better_ahead(
    storey: Storey, worth: Floats, context: Context, yaw: float, gain: float
) -> bool:
    """As before a doorway, which shows the most from squarely beside it."""
    pose = context.pose
    ahead = pose.feet + AHEAD * np.array([math.cos(pose.yaw), math.sin(pose.yaw), 0.0])
    that_side = np.cos(ray_angles() - yaw) > math.cos(1.5 * HALF_VIEW)
    return bool(storey.gains_by_ray(ahead, worth)[that_side].sum() > 1.1 * gain)


def glancing(context: Context, moves: Behaviour[None]) -> Behaviour[None]:
    """The moves, with a glance at what comes into plain view beside the way."""
    last = context.pose.feet
    for move in moves:
        yield move
        travels = move.yaw is None and context.flight is None
        if travels and plan_distance(context.pose.feet, last) > 0.2:
            last = context.pose.feet
            yield from glance(context, context.settings.glance_gain, passing=True)
            yield from face_walls(context, context.least_wall)
            yield from glance_at_ramps(context, IN_FRONT)
            yield from _glance_at_stairs(context)


def glance_at_ramps(context: Context, radius: float) -> Behaviour[None]:
    """At those whose front is so near."""
    feet, storey = context.pose.feet, context.survey.here
    for ramp in context.open_ramps(storey) if storey else ():
        if plan_distance(feet, ramp.front) < radius:
            context.ramps_seen.append(ramp.foot)
            yaw, tilt = heading(ramp.foot + AHEAD * ramp.direction - feet), context.travel_tilt
            yield from look(context, Mode.BASIC_EXPLORE, yaw, tilt, attend=True, at=ramp.foot)
            context.looks += 1


def _glance_at_stairs(context: Context) -> Behaviour[None]:
    """The first risers of a flight show only from in front, to a robot that has gone past."""
    feet, storey = context.pose.feet, context.survey.here
    if storey is None or any(math.dist(feet, p) <= BETWEEN_LOOKS for p in context.looks_at_stairs):
        return
    for stairs in context.stairs_without_foot(storey):
        near = plan_distance(feet, stairs) < BESIDE_STAIRS
        if near and not storey.has_wall_between(feet, stairs, 1.0):
            context.looks_at_stairs.append(feet)
            yaw = heading(stairs - feet)
            yield from look(context, Mode.BASIC_EXPLORE, yaw, context.travel_tilt, attend=False)
            return


def face_walls(context: Context, least: float, most_looks: int = 1) -> Behaviour[None]:
    """Looks level at each side that has so many metres of wall that the camera has not faced."""
    for _ in range(most_looks if least < math.inf else 0):
        if (storey := context.survey.here) is None:
            return
        feet = context.pose.feet
        east, north = (Unfaced(storey.plan, context.survey.views, feet).points - feet[:2]).T
        rays = (np.arctan2(north, east) / math.tau * RAYS % RAYS).astype(int) % RAYS
        yaw, gain = best_view(np.bincount(rays, minlength=RAYS) * storey.plan.square, HALF_VIEW)
        if gain < least:
            return
        yield from look(context, Mode.BASIC_EXPLORE, yaw, 0.0, attend=True)
        context.looks += 1
