"""Whether the robot is localised in a loaded map, judged by what its camera sees."""

import math
from enum import IntEnum
from typing import TYPE_CHECKING

from crossnav.arrays import Ints
from crossnav.errors import CrossNavError
from crossnav.geometry import wrap
from crossnav.sensing.frame import Frame, Pose
from crossnav.storage.comparison import NO_MATCH, Comparison, Match
from crossnav.storage.container import Layers

if TYPE_CHECKING:
    from crossnav.settings import Settings

# Shares of the judged surface that is disputed. Furniture and doors move, but walls do not.
CONTRADICTING, CONFIRMING, CLEAN, OFF_LEVEL = 0.5, 0.3, 0.15, 0.6
DISPUTED_AREA, AGREED_AREA, CLEAN_AREA = 3.0, 15.0, 1.0  # m², the least for each of these
SMALL_MAP = 0.3  # of its upright surface confirms a map that has little
NEW_VIEW = (0.3, math.radians(20))  # m and radians from the view before
JUMP = (1.0, math.radians(75))  # from one frame to the next

CONTRADICTION = (
    "What the camera sees contradicts the loaded map, so the robot is probably not localised in "
    "it. It will not move, and the map will not be saved. Set its pose in the localisation. If "
    "that is right and the room has changed, turn it by hand towards a part that has not."
)


class Fit(IntEnum):
    SOUND = 0  # made in this run, or confirmed
    UNCONFIRMED = 1  # loaded, and too little of it has been seen since
    CONTRADICTED = 2
    RELOCALISED = 3  # it must be loaded again, to drop what was seen from a wrong pose

    @property
    def holds_still(self) -> bool:
        return self >= Fit.CONTRADICTED

    def check_saving(self) -> None:
        if self.holds_still:
            raise CrossNavError(CONTRADICTION)


class FitCheck:
    """Each view counts once, as its last frame shows it, so a passer-by adds up to nothing."""

    def __init__(self, geometry: Layers, settings: "Settings") -> None:
        size = settings.mapping.voxel_size
        self._comparison = Comparison(geometry, size, settings.sensing)
        self._area = size**2  # of a voxel's face
        self._enough = min(AGREED_AREA, SMALL_MAP * self._area * self._comparison.upright_voxels)
        self._earlier = self._view = NO_MATCH
        self._poses: tuple[Pose, Pose] | None = None  # at the view's first frame, and its last
        self._has_moved = False  # since the contradiction
        self.fit = Fit.UNCONFIRMED

    def see(self, frame: Frame) -> None:
        if self.fit in (Fit.SOUND, Fit.RELOCALISED):
            return
        pose = frame.pose
        first, last = self._poses or (pose, pose)
        if _differ(first, pose, *NEW_VIEW):
            first, self._earlier = pose, self._earlier.joined(self._view)
            self._has_moved = self.fit is Fit.CONTRADICTED
        self._poses, self._view = (first, pose), self._comparison.match(frame)
        whole = self._earlier.joined(self._view)
        if self.fit is Fit.CONTRADICTED:
            has_changed = self._has_moved or not self._contradicts(whole)
            if has_changed and self._agrees(self._view, min(CLEAN_AREA, self._enough), CLEAN):
                self.fit = Fit.RELOCALISED
        elif _differ(last, pose, *JUMP):
            self.fit = Fit.RELOCALISED
        elif self._contradicts(whole):
            self.fit = Fit.CONTRADICTED
        elif self._agrees(whole, self._enough, CONFIRMING):
            self.fit = Fit.SOUND

    def _contradicts(self, match: Match) -> bool:
        return any(
            len(disputed) * self._area >= DISPUTED_AREA and _share(agreed, disputed) > share
            for (agreed, disputed), share in ((match[:2], CONTRADICTING), (match[2:], OFF_LEVEL))
        )

    def _agrees(self, match: Match, area: float, share: float) -> bool:
        is_level = _share(*match[2:]) < OFF_LEVEL
        return len(match.agreed) * self._area >= area and _share(*match[:2]) < share and is_level


def _share(agreed: Ints, disputed: Ints) -> float:
    return len(disputed) / max(len(agreed) + len(disputed), 1)


def _differ(a: Pose, b: Pose, metres: float, radians: float) -> bool:
    turn = max(abs(wrap(a.yaw - b.yaw)), abs(a.tilt - b.tilt))
    return math.dist(a.feet, b.feet) > metres or turn > radians
