"""When to turn, to see what has not been seen. A turn costs steps, but no metres."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context
from crossnav.policy.motions import look
from crossnav.policy.sight_lines import ray_angles
from crossnav.policy.storey import Storey, best_view

MOST_GLANCES = 4
HALF_VIEW = math.radians(38)
AHEAD = 0.3  # m
HIGH_GAIN = 0.22  # square metres of the strip along a wall, which is one square wide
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
            if context.may_hang_high:
                yield from _glance_up(context)
            yield from _glance_at_stairs(context)


def _glance_at_stairs(context: Context) -> Behaviour[None]:
    """The first risers of a flight show only from in front, to a robot that has gone past."""
    feet, storey = context.pose.feet, context.survey.here
    if storey is None or (stairs := context.stairs_without_foot(storey)) is None:
        return
    is_new = all(math.dist(feet, place) > BETWEEN_LOOKS for place in context.looks_at_stairs)
    near = plan_distance(feet, stairs) < BESIDE_STAIRS
    if is_new and near and not storey.has_wall_between(feet, stairs, 1.0):
        context.looks_at_stairs.append(feet)
        yaw = heading(stairs - feet)
        yield from look(context, Mode.BASIC_EXPLORE, yaw, context.travel_tilt, attend=False)


def _glance_up(context: Context) -> Behaviour[None]:
    """A camera that travels tilted down misses what hangs on the walls that it passes closely."""
    if (storey := context.survey.here) is None or not context.body.tilt_degrees:
        return
    feet, overhead = context.pose.feet, storey.overhead
    yaw, gain = best_view(overhead.gains_by_ray(feet, overhead.worth), HALF_VIEW)
    if gain >= HIGH_GAIN:
        yield from look(context, Mode.BASIC_EXPLORE, yaw, 0.0, attend=True)
        if (storey := context.survey.here) is not None:
            context.survey.write_off(storey.overhead.still_hidden(feet, yaw, HALF_VIEW))
