"""The small behaviours that the others are made of."""

import math
from collections.abc import Callable

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import plan_distance
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context, Move

PROGRESS = 0.6  # m from where the robot last was that count as getting somewhere


class Progress:
    """Notices a robot that is not getting anywhere, or that wanders for too long."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._places = [context.pose.feet]
        self._idle = 0

    def stalled(self) -> bool:
        feet = self._context.pose.feet
        self._idle += 1
        if all(math.dist(feet, place) >= PROGRESS for place in self._places):
            self._places.append(feet)
            self._idle = 0
        return self._idle > self._context.settings.patience


def is_at(context: Context, place: Floats, radius: float) -> bool:
    feet = context.pose.feet
    return plan_distance(feet, place) <= radius and abs(feet[2] - place[2]) < 0.4


def look(context: Context, mode: Mode, yaw: float, tilt: float, attend: bool) -> Behaviour[None]:
    """Turns and tilts. With `attend`, the models run on the last view."""
    body = context.body
    # The bound is for a base that does not turn as told; the stuck check takes it from there.
    for _ in range(2 * round(180 / body.turn_degrees + 180 / body.tilt_degrees)):
        turns = body.turns(yaw - context.pose.yaw)
        tilts = body.looks(tilt - context.pose.tilt)
        if not turns and not tilts:
            return
        yield Move(mode, tilt, yaw=yaw, attend=attend and abs(turns) + abs(tilts) == 1)


def turn_round(
    context: Context, mode: Mode, tilt: float, until: Callable[[], bool] = lambda: False
) -> Behaviour[None]:
    """Looks all the way round. The view is wide enough to leave out the last turn."""
    yield from look(context, mode, context.pose.yaw, tilt, attend=False)
    turn = context.body.turn_degrees
    for _ in range(math.ceil(360 / turn) - 1):
        if until():
            return
        yield Move(mode, tilt, yaw=context.pose.yaw + math.radians(turn))


def scan(context: Context) -> Behaviour[None]:
    """Shows the ground under the robot, and then all that is around it."""
    yield from look(context, Mode.BASIC_EXPLORE, context.pose.yaw, STEEP, attend=False)
    yield from turn_round(context, Mode.BASIC_EXPLORE, context.travel_tilt)
    if context.settings.level_scans:
        yield from turn_round(context, Mode.BASIC_EXPLORE, 0.0)
