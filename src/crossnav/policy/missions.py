"""The policy, with the two things that overrule a search: a place to go to, and a wrong map."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from crossnav.actions import Outcome
from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.messages import Candidate, Decision, MapUpdate, MemoryReport, Mode, StairReport
from crossnav.policy.context import Behaviour, Context, TravelCostService
from crossnav.policy.errand import go_to
from crossnav.policy.stage import NavigationPolicy
from crossnav.sensing.frame import Pose
from crossnav.storage.fit import CONTRADICTION
from crossnav.storage.limits import MAX_DISTANCE

if TYPE_CHECKING:
    from crossnav.settings import Settings

Mission = str | Floats  # a goal's text, or a point
REASONS = {
    Outcome.UNREACHABLE: "No known way leads there.",
    Outcome.STUCK: "The robot has long come no nearer.",
}


def clean_place(point: Floats) -> Floats:
    place = np.array(point, float)
    if place.shape != (3,) or not (np.abs(place) <= MAX_DISTANCE).all():
        raise CrossNavError(f"A place is x, y and z, each within {MAX_DISTANCE:,} m, not {point}.")
    return place


class MissionPolicy(NavigationPolicy):
    def __init__(self, settings: "Settings") -> None:
        super().__init__(settings)
        self.mission: Mission | None = None  # the one in force
        self._errand_context = Context(settings)
        self._errand: Behaviour[Outcome] | None = None
        self._flight: Candidate | None = None
        self._has_travelled = False

    def take(self, mission: Mission | None) -> None:
        if mission is None:
            self.cancel()
        elif isinstance(mission, str):
            self.set_goal(mission)
        else:
            place = clean_place(mission)
            self.set_goal("a place")  # which takes a flight to its end
            self.mission, self._errand = (
                place,
                go_to(self._errand_context, place, not self._has_travelled),
            )

    def set_goal(self, text: str) -> None:
        super().set_goal(text)
        self.mission, self._errand = text, None

    def cancel(self) -> None:
        super().cancel()
        self.mission = self._errand = None

    def refuse(self, frame_id: int) -> Decision:
        """In the place of `decide`, while the camera contradicts the map."""
        self.cancel()
        decision = Decision(frame_id, Mode.IDLE, flight=self._flight, reason=CONTRADICTION)
        return replace(decision, outcome=Outcome.NOT_LOCALISED)

    def decide(
        self,
        pose: Pose,
        update: MapUpdate,
        stairs: StairReport,
        evidence: MemoryReport,
        travel_costs: TravelCostService,
    ) -> Decision:
        if self._errand is not None:
            evidence = MemoryReport(evidence.frame_id, (), ())  # it is about an earlier goal
        if self._errand is None or self._flight is not None:
            decision = super().decide(pose, update, stairs, evidence, travel_costs)
        else:
            context = self._errand_context
            context.pose, context.update, context.stairs = pose, update, stairs
            context.evidence, context.travel_costs = evidence, travel_costs
            decision = self._run(self._errand, update.frame_id, pose)
        self._flight = decision.flight
        self._has_travelled |= decision.target is not None
        if decision.outcome is not None:
            self.cancel()
        return decision

    def _run(self, errand: Behaviour[Outcome], frame_id: int, pose: Pose) -> Decision:
        try:
            return Decision(frame_id, **vars(next(errand)))
        except StopIteration as end:
            found = np.array(pose.feet) if end.value is Outcome.SUCCESS else None
            reason = REASONS.get(end.value, "")
            return Decision(frame_id, Mode.IDLE, outcome=end.value, found=found, reason=reason)
