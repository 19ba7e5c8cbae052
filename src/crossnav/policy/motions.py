"""The small behaviours that the others are made of."""

import math

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading, plan_distance, wrap
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context, Move

PROGRESS = 0.6  # m from where the robot last was that count as getting somewhere
BETWEEN_VIEWS = math.radians(25)  # a turn waits for slow models, so that they miss no side
LONGEST_LOOK, AT_REST = 24, 5  # steps


class Progress:
    """Notices a robot that is not getting anywhere, or that wanders for too long."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # On a flight a long body may have to back up and look again, and there is no other way.
        manoeuvres = context.flight is not None and context.body.length
        self._patience = context.settings.patience * (3 if manoeuvres else 1)
        self._places = [context.pose.feet]
        self._idle = 0

    def stalled(self) -> bool:
        feet = self._context.pose.feet
        self._idle += 1
        if all(math.dist(feet, place) >= PROGRESS for place in self._places):
            self._places.append(feet)
            self._idle = 0
        return self._idle > self._patience


class Motion:
    """Notices a driven robot that has come to rest, as where its body has no room to turn."""

    def __init__(self, context: Context) -> None:
        self._context, self._pose, self._still = context, context.pose, 0

    def has_ceased(self) -> bool:
        now, then = self._context.pose, self._pose
        if plan_distance(now.feet, then.feet) > 0.06 or abs(wrap(now.yaw - then.yaw)) > 0.1:
            self._pose, self._still = now, 0
        self._still += 1
        return self._context.drives and self._still > AT_REST


def is_at(context: Context, place: Floats, radius: float) -> bool:
    """A long body is there when its front half is."""
    feet, length = context.pose.feet, context.body.length
    near = plan_distance(feet, place) <= radius + 0.35 * length
    return near and abs(feet[2] - place[2]) < 0.4


def look(
    context: Context, mode: Mode, yaw: float, tilt: float, attend: bool, at: Floats | None = None
) -> Behaviour[None]:
    """Turns and tilts. With `attend`, the models run on the last view. A robot whose camera is
    fixed steps back if it must, to see the ground `at` a point."""
    body, at = context.body, at if context.drives else None
    motion = Motion(context)
    # The bound is for a base that does not turn as told; the stuck check takes it from there.
    for _ in range(LONGEST_LOOK):
        pose = context.pose
        yaw = yaw if at is None else heading(at - pose.feet)
        turns, tilts = body.turns(yaw - pose.yaw), body.looks(tilt - pose.tilt)
        too_near = at is not None and plan_distance(at, pose.feet) < pose.blind_radius
        if not (turns or tilts or too_near) or motion.has_ceased():
            break
        yield Move(mode, tilt, at, yaw, attend=attend and abs(turns) + abs(tilts) == 1)
    if attend and context.drives:
        yield from _wait_for_models(context, mode, context.update.frame_id + 1, attend)


def _wait_for_models(context: Context, mode: Mode, frame_id: int, attend: bool) -> Behaviour[None]:
    """On a robot their answer to a frame takes a while."""
    for _ in range(LONGEST_LOOK):
        if context.evidence.frame_id >= frame_id:
            return
        yield Move(mode, context.pose.tilt, yaw=context.pose.yaw, attend=attend)


def turn_round(context: Context, mode: Mode, tilt: float) -> Behaviour[None]:
    """Looks all the way round. The view is wide enough to leave out the last turn."""
    yield from look(context, mode, context.pose.yaw, tilt, attend=False)
    turn, motion = math.radians(context.body.turn_degrees), Motion(context)
    left, since, frame_id = math.tau - 1.5 * turn, context.pose, context.update.frame_id
    for _ in range(4 * math.ceil(math.tau / turn)):
        if left <= 0 or motion.has_ceased():
            return
        yaw = context.pose.yaw
        yield Move(mode, tilt, yaw=yaw + max(turn, math.pi / 2))
        left -= wrap(context.pose.yaw - yaw)
        if context.drives and abs(wrap(context.pose.yaw - since.yaw)) > BETWEEN_VIEWS:
            yield from _wait_for_models(context, mode, frame_id, attend=False)
            since, frame_id, motion = context.pose, context.update.frame_id, Motion(context)


def scan(context: Context) -> Behaviour[None]:
    """Shows the ground under the robot, and then all that is around it."""
    yield from look(context, Mode.BASIC_EXPLORE, context.pose.yaw, STEEP, attend=False)
    yield from turn_round(context, Mode.BASIC_EXPLORE, context.travel_tilt)
    if context.settings.level_scans:
        yield from turn_round(context, Mode.BASIC_EXPLORE, 0.0)
