"""The navigation policy stage: the priorities between the three modes."""

import math
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

from crossnav.actions import Outcome
from crossnav.arrays import Floats
from crossnav.goals import clean_goal
from crossnav.messages import Decision, MapUpdate, MemoryReport, Mode, StairReport
from crossnav.policy.approach import NO_POI
from crossnav.policy.climbing import enter_flight
from crossnav.policy.closures import Closures, is_cut_off
from crossnav.policy.context import Context, Move, TravelCostService
from crossnav.policy.exploration import open_frontiers
from crossnav.policy.motions import scan
from crossnav.policy.orders import Priorities, ShortestSearch, Task
from crossnav.policy.reasons import after_full_search, so_far, when_stuck
from crossnav.policy.rounds import Rounds
from crossnav.policy.verification import Verifier
from crossnav.sensing.frame import Pose

if TYPE_CHECKING:
    from crossnav.settings import Settings

STUCK_STEPS, STUCK_DISTANCE = 90, 0.05
LEVEL_FRAMES = 3
LEANING = math.radians(12)


class NavigationPolicy:
    def __init__(self, settings: "Settings") -> None:
        self._context = Context(settings)
        self._goal: str | None = None
        self._task: Task | None = None
        self._order = Priorities(self._context, "")
        self._trail: deque[Floats] = deque(maxlen=STUCK_STEPS)
        self._travels: deque[bool] = deque(maxlen=STUCK_STEPS)  # whether each move was no look
        self._rounds, self._closures = Rounds(), Closures()
        self._verifier = Verifier(settings.policy, fixed_camera=not settings.body.tilt_degrees)
        self._level_tilt: float | None = None  # as at the start
        self._scanned = False
        self._retries = 0

    def set_goal(self, text: str) -> None:
        self._goal = clean_goal(text)
        order = ShortestSearch if self._context.settings.shortest_search else Priorities
        self._order = order(self._context, self._goal)
        self._context.rejected.clear()
        self._context.views.clear()
        self._context.postponed.clear()
        self._trail.clear()
        self._rounds.restart()
        self._closures.restart()
        self._verifier.restart()
        self._retries = 3 if self._context.drives and self._context.body.length else 1
        if self._context.flight is None:  # a flight is always taken to its end
            self._task = None

    def cancel(self) -> None:
        self._goal = None

    def decide(
        self,
        pose: Pose,
        update: MapUpdate,
        stairs: StairReport,
        evidence: MemoryReport,
        travel_costs: TravelCostService,
    ) -> Decision:
        context, frame_id = self._context, update.frame_id
        context.pose, context.update, context.stairs = pose, update, stairs
        context.evidence, context.travel_costs = evidence, travel_costs
        context.survey.take(update.plan if context.flight is None else None)
        if context.survey.here is not None and context.body.tilt_degrees:
            context.survey.views.add(pose)
        if self._goal is None:
            return Decision(frame_id, Mode.IDLE, flight=context.flight)
        self._trail.append(pose.feet)
        self._verifier.take(evidence, pose)

        if context.flight is None:
            if self._is_on_level_ground():
                self._rounds.pass_by(pose.feet, update.posts)
                proofs = self._verifier.proofs(pose, context.views)
                if proofs:
                    best = max(proofs, key=lambda sighting: sighting.score)
                    return self._end(frame_id, Outcome.SUCCESS, best.position)
            self._task = self._order.takeover(self._task) or self._task
        if self._is_stuck():
            return replace(self._end(frame_id, Outcome.STUCK), reason=when_stuck(context))
        if (move := self._next_move()) is None:
            outcome, reason = after_full_search(context)
            return replace(self._end(frame_id, outcome), reason=reason)
        self._travels.append(move.yaw is None)
        pois = [poi for poi in evidence.pois if poi not in context.rejected]
        candidates = (*pois, *stairs.frontier[:1], *open_frontiers(context))
        return Decision(
            frame_id,
            **vars(move),
            flight=context.flight,
            candidates=candidates,
            reason=so_far(context),
        )

    def _next_move(self) -> Move | None:
        if self._task is not None and (move := next(self._task.moves, None)) is not None:
            return move
        while (task := self._order.takeover(None) or self._exploration_task()) is not None:
            self._task = task
            if (move := next(task.moves, None)) is not None:
                return move
            if task.candidate is not None:  # it had nothing to do, and must not be chosen again
                tried = self._context.visited if task.rank == NO_POI else self._context.rejected
                tried.add(task.candidate)
        return None

    def _exploration_task(self) -> Task | None:
        context = self._context
        if not self._scanned:
            self._scanned = True
            return Task(scan(context))
        if is_cut_off(context) and (check := self._closures.next_visit(context)) is not None:
            return Task(check)
        if (task := self._order.next_task()) is not None:
            return task
        if (revisit := self._rounds.next_visit(context, only_stale=True)) is not None:
            return Task(revisit)
        if (task := self._order.leftover()) is not None:
            return task
        for entrance in context.stairs.verified if context.use_stairs else ():
            if entrance not in context.visited:  # out of reach, as when starting on a tread
                return Task(enter_flight(context, entrance), candidate=entrance)
        # Noise closes many ways under furniture, and a robot's rounds pass every door.
        if not context.drives and (check := self._closures.next_visit(context)) is not None:
            return Task(check)
        # What was given up on may work from another side. A long body gives up on more, so
        # it also tries again before its rounds.
        if self._retries < 2 and (revisit := self._rounds.next_visit(context)) is not None:
            return Task(revisit)
        if self._retries:
            self._retries -= 1
            self._closures.restart()
            self._verifier.restart()
            for tried in (context.visited, context.rejected, context.postponed, context.views):
                tried.clear()
            return Task(scan(context))
        return None

    def _is_on_level_ground(self) -> bool:
        context = self._context
        if context.drives:  # it may stand still on a flight, but then its fixed camera leans
            self._level_tilt = context.pose.tilt if self._level_tilt is None else self._level_tilt
            if abs(context.pose.tilt - self._level_tilt) > LEANING:
                return False
        heights = [feet[2] for feet in list(self._trail)[-LEVEL_FRAMES:]]
        return bool(max(heights) - min(heights) <= context.body.max_step)

    def _is_stuck(self) -> bool:
        trail = self._trail
        # A robot's looks round take so long that a few in a row would pass for being stuck.
        tried = not self._context.drives or sum(self._travels) > STUCK_STEPS / 2
        full = tried and len(trail) == STUCK_STEPS
        return full and all(math.dist(feet, trail[0]) < STUCK_DISTANCE for feet in trail)

    def _end(self, frame_id: int, outcome: Outcome, found: Floats | None = None) -> Decision:
        self._goal = self._task = self._context.flight = None
        return Decision(frame_id, Mode.IDLE, outcome=outcome, found=found)
