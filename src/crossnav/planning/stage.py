"""The planner stage: travel costs, paths, and the next discrete move or velocity."""

from typing import TYPE_CHECKING

from crossnav.actions import Action, Outcome, Velocity
from crossnav.arrays import Floats
from crossnav.driving.driver import Driver
from crossnav.messages import Cells, Command, Decision, Mode, Regions, TravelCosts
from crossnav.planning.routes import NO_PATH, Routes
from crossnav.planning.stepper import Stepper
from crossnav.sensing.frame import Pose
from crossnav.storage.container import Layers

if TYPE_CHECKING:
    from crossnav.settings import Settings


class Planner:
    def __init__(self, settings: "Settings") -> None:
        self._routes = Routes(settings)
        self._driver = Driver(settings, self._routes)
        self._mover = self._driver if settings.robot.continuous else Stepper(settings, self._routes)

    def update(self, cells: Cells) -> None:
        self._routes.update(cells)

    def layers(self) -> Layers:
        return self._routes.layers()

    def restore(self, layers: Layers) -> None:
        self._routes.restore(layers)

    def travel_costs(self, start: Floats, regions: Regions, mode: Mode) -> TravelCosts:
        return self._routes.travel_costs(start, regions, mode)

    def path(self, start: Floats, target: Floats, mode: Mode) -> Floats:
        """The cells' positions from `start` to `target`; none if there is no way."""
        return self._routes.terrain().positions[self._routes.route(start, target, mode, 0.0)[0]]

    def act(self, pose: Pose, decision: Decision) -> Command:
        self._routes.count_step()
        if decision.outcome is None and decision.mode is not Mode.IDLE:
            return Command(decision.frame_id, *self._mover.act(pose, decision))
        self._mover.halt(pose)
        action = Action.FOUND if decision.outcome is Outcome.SUCCESS else Action.STOP
        return Command(decision.frame_id, action, NO_PATH)

    def drive(self, now: float, feet: Floats, yaw: float) -> Velocity | None:
        """For a robot, at its control rate. None once it stands with no fresh plan."""
        return self._driver.drive(now, feet, yaw)

    @property
    def wants_stair_mode(self) -> bool:
        """Send each change to the base, and give its answer to `answer_stair_mode`."""
        return self._driver.stair_mode.wanted

    @property
    def in_stair_mode(self) -> bool:
        return self._driver.stair_mode.granted

    def answer_stair_mode(self, granted: bool) -> None:
        self._driver.stair_mode.answer(granted)
