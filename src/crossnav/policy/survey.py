"""The plans of all the floors that the robot has been on."""

from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import FloorPlan
from crossnav.policy.storey import Storey, is_storey
from crossnav.policy.walls import Views

if TYPE_CHECKING:
    from crossnav.settings import Settings

SAME_LEVEL = 0.12  # m; less than a riser
LEAST_AREA = 6.0  # square metres of floor; more than a landing
# A level that is this many metres from all known floors is no landing, and needs less to be seen.
ABOVE_LANDINGS, HEAD_OF_STAIRS = 2.3, 1.5
LOWEST_STOREY, HIGHEST_STOREY = 1.8, 4.5  # m
ON_FLIGHT = 0.5  # m from any floor
MOST_HIDDEN = 20_000


class Survey:
    def __init__(self, settings: "Settings") -> None:
        self._eye, self._reach = settings.body.camera_height, settings.mapping.max_range - 0.4
        self._hidden = np.zeros((0, 3))
        self.views = Views()
        self.storeys: list[Storey] = []
        self.here: Storey | None = None  # none between floors

    def take(self, plan: FloorPlan | None) -> None:
        self.here = None
        if plan is None:
            return
        others = [s for s in self.storeys if abs(s.height - plan.corner[2]) > SAME_LEVEL]
        is_known = len(others) < len(self.storeys)
        is_far = all(abs(s.height - plan.corner[2]) > ABOVE_LANDINGS for s in others)
        if is_known or not others or is_storey(plan, HEAD_OF_STAIRS if is_far else LEAST_AREA):
            self.here = Storey(plan, self._eye, self._reach, self._hidden)
            self.storeys = [*others, self.here]

    def storey_of(self, point: Floats) -> Storey | None:
        """The floor that something stands on, or hangs above."""
        below = [s for s in self.storeys if -0.15 < point[2] - s.height < 2.2]
        return max(below, key=lambda storey: storey.height, default=None)

    def knows_floor(self, height: float, way: int) -> bool:
        """Whether the robot has been on the next floor up (1) or down (-1)."""
        rises = ((storey.height - height) * way for storey in self.storeys)
        return any(LOWEST_STOREY < rise < HIGHEST_STOREY for rise in rises)

    def is_between_floors(self, height: float) -> bool:
        """Whether it is the height of a flight that joins two known floors."""
        rises = np.array([storey.height - height for storey in self.storeys])
        above, below = (rises[way * rises > 0] for way in (1, -1))
        if not (len(above) and len(below)) or np.abs(rises).min() < ON_FLIGHT:
            return False
        return bool(above.min() - below.max() < HIGHEST_STOREY)

    def floors_with(self, storey: Storey) -> list[Storey]:
        """That one and the others, from the lowest, without such levels as a sunken room."""
        floors = [storey]
        for other in sorted(self.storeys, key=lambda other: -other.area):
            if all(abs(other.height - floor.height) > LOWEST_STOREY for floor in floors):
                floors.append(other)
        return sorted(floors, key=lambda floor: floor.height)

    def write_off(self, points: Floats) -> None:
        """Makes less of unseen squares that a look has failed to show, such as behind glass."""
        self._hidden = np.vstack([self._hidden, points])[-MOST_HIDDEN:]
        if self.here is not None:
            self.take(self.here.plan)
