"""Goes back to a door or a stair that was found closed, to see whether it has opened."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Mode
from crossnav.policy.approach import open_pois
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, look

MODE = Mode.POI_NAVIGATION
BESIDE, LEVEL = 1.2, 0.8  # m from a closure, across and up or down, to a place before it
STANDOFFS = (1.3, 3.0)  # m, the least and the most from a closure to the place of the look
ABOVE_BODY = 0.25  # m of a door that the look must take in
SAME = 0.7  # m
LIKELY = 0.5  # the least strength of a POI that is worth going back for
VIEWS = 4  # of each part; three undo a surface


class Closures:
    def __init__(self) -> None:
        self._done: list[Floats] = []

    def restart(self) -> None:
        self._done.clear()

    def next_visit(self, context: Context) -> Behaviour[None] | None:
        """To the nearest one that has not been looked at since `restart`."""
        left = [place for place in context.update.closures if not _is_near(place, self._done)]
        reach = context.reach(left, BESIDE, LEVEL, MODE)
        if not reach.reachable.any():
            return None
        best = int(np.argmin(reach.costs))
        self._done.append(left[best])
        return _examine(context, left[best].astype(float), reach.places[best])


def is_cut_off(context: Context) -> bool:
    """Whether the goal is remembered, but only where a closure may bar the way."""
    if not len(context.update.closures):
        return False
    likely = [poi for poi in context.evidence.pois if poi.strength > LIKELY]
    is_open = any(spot.close and poi.strength > LIKELY for poi, spot in open_pois(context))
    return any(poi not in context.rejected for poi in likely) and not is_open


def _is_near(place: Floats, others: list[Floats] | Floats) -> bool:
    return any(math.dist(place, other) < SAME for other in others)


def _examine(context: Context, closure: Floats, before: Floats) -> Behaviour[None]:
    standoff = _standoff(context)
    back = standoff / max(plan_distance(before, closure), 0.05) * (before - closure)
    reach = context.reach([np.append(closure[:2] + back[:2], before[2])], standoff, LEVEL, MODE)
    spot, progress = reach.places[0] if reach.reachable[0] else before, Progress(context)
    while not is_at(context, spot, 0.25) and not progress.stalled():
        if not _is_near(closure, context.update.closures):
            return
        yield Move(MODE, context.travel_tilt, target=spot)
    yaw = heading(closure - context.pose.feet)
    tilts = [0.0, context.travel_tilt]
    if abs(rise := closure[2] - context.pose.feet[2]) > context.body.max_climb:  # on a flight
        tilts.append(-context.travel_tilt if rise > 0 else STEEP)
    for tilt in tilts * VIEWS:
        yield from look(context, MODE, yaw, tilt, attend=False, at=closure)
        if context.drives:  # its camera is fixed, so it only waits
            yield Move(MODE, tilt, yaw=yaw)


def _standoff(context: Context) -> float:
    """A fixed camera that looks down sees the top of a door only from afar, and that alone would
    keep the door shut in the map."""
    pose, body = context.pose, context.body
    upper_edge = pose.half_view + (0.0 if body.tilt_degrees else pose.tilt)
    needed = (body.height + ABOVE_BODY - body.camera_height) / math.tan(max(upper_edge, 0.05))
    return float(np.clip(needed + plan_distance(pose.camera, pose.feet), *STANDOFFS))
