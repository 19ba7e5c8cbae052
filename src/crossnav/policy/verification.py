"""Whether what has been seen proves that the goal has been reached."""

import math
from collections import deque
from collections.abc import Sequence

from crossnav.arrays import Floats
from crossnav.geometry import heading, plan_distance, wrap
from crossnav.messages import MemoryReport, Sighting
from crossnav.policy.approach import ONE_OBJECT, TALLEST
from crossnav.policy.context import View
from crossnav.policy.settings import PolicySettings
from crossnav.sensing.frame import Pose

GLIMPSES = 60  # the latest that are kept
SAME_OBJECT, SAME_ROOM = 0.6, 4.0  # m
LARGE = 0.15  # of the image; the sightings of such a thing lie far apart
TOUCHING = 0.35  # m; what is nearer than that is too blurred to be told from the goal behind it
ON_SIGHT_LINE = math.radians(30)  # only there is it known that no wall is in between
IN_FULL_VIEW = 0.7  # of the angle to the view's upper edge


class Verifier:
    """The current view must show the goal, unless a fixed camera cannot look up to it from near.
    Then two views from farther back along the same line do."""

    def __init__(self, settings: PolicySettings, fixed_camera: bool) -> None:
        self._settings = settings
        self._sightings: tuple[Sighting, ...] = ()
        self._glimpses: deque[tuple[Sighting, Floats]] = deque(maxlen=GLIMPSES * fixed_camera)
        self._certain: deque[Sighting] = deque(maxlen=GLIMPSES // 5)

    def restart(self) -> None:
        self._certain.clear()
        self._glimpses.clear()

    def take(self, evidence: MemoryReport, pose: Pose) -> None:
        self._sightings = evidence.sightings
        self._certain.extend(filter(self._is_certain, evidence.sightings))
        self._glimpses.extend((s, pose.camera) for s in evidence.sightings if self._is_sure(s))

    def proofs(self, pose: Pose, views: Sequence[View] = ()) -> list[Sighting]:
        """`views` are those of this goal's POIs."""
        in_view = [s for s in self._sightings if self._is_sure(s) and self._is_plain(s)]
        above = [s for s, camera in self._glimpses if _is_above_view(s, camera, pose)]
        agreed = [s for s in above if sum(_is_same(s, other) for other, _ in self._glimpses) > 1]
        at_hand = [s for s in (*in_view, *agreed) if self._is_at_hand(s, pose)]
        return [s for s in at_hand if self._is_certain(s) or self._has_no_better(s, views)]

    def _is_certain(self, sighting: Sighting) -> bool:
        return sighting.score * sighting.similarity >= self._settings.found_at_once

    def _has_no_better(self, sighting: Sighting, views: Sequence[View]) -> bool:
        """Look-alikes fool the models less from near, and often stand beside the real thing."""
        is_viewed = any(v.close and math.dist(sighting.position, v.poi) < ONE_OBJECT for v in views)
        apart = (math.dist(sighting.position, other.position) for other in self._certain)
        is_outdone = sighting.image_share < LARGE and any(
            SAME_OBJECT < d < SAME_ROOM for d in apart
        )
        return is_viewed and not is_outdone

    def _is_sure(self, sighting: Sighting) -> bool:
        s = self._settings
        return (
            sighting.score >= s.found_score
            and sighting.similarity >= s.found_similarity
            and sighting.mask_fill >= s.found_mask_fill
        )

    def _is_plain(self, sighting: Sighting) -> bool:
        s = self._settings
        large = sighting.image_share >= s.found_image_share
        return large and not sighting.at_border and sighting.belief >= s.found_belief

    def _is_at_hand(self, sighting: Sighting, pose: Pose) -> bool:
        off_heading = abs(wrap(heading(sighting.position - pose.camera) - pose.yaw))
        apart = plan_distance(sighting.nearest, pose.feet)
        if apart < TOUCHING:
            apart = plan_distance(sighting.position, pose.feet)
        return (
            off_heading <= math.radians(self._settings.found_angle_degrees)
            and apart <= self._settings.found_distance
            and 0 < sighting.position[2] - pose.feet[2] < TALLEST
        )


def _is_above_view(sighting: Sighting, seen_from: Floats, pose: Pose) -> bool:
    offset = sighting.position - pose.camera
    elevation = math.atan2(offset[2], math.hypot(offset[0], offset[1]))
    off_line = abs(wrap(heading(offset) - heading(sighting.position - seen_from)))
    same_floor = abs(seen_from[2] - pose.camera[2]) < 0.5
    above = elevation > pose.tilt + IN_FULL_VIEW * pose.half_view
    return above and same_floor and off_line < ON_SIGHT_LINE


def _is_same(a: Sighting, b: Sighting) -> bool:
    return math.dist(a.position, b.position) < SAME_OBJECT
