"""What to do next: by the paper's fixed priorities, or by the shortest expected search."""

import math
from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import Candidate, Kind, Mode
from crossnav.policy.approach import NO_POI, approach, choose_poi
from crossnav.policy.context import Behaviour, Context
from crossnav.policy.exploration import BY_KNOWN_STAIRS, ON_THIS_FLOOR, choose_frontier, visit
from crossnav.policy.glances import glancing
from crossnav.policy.lookouts import look_out
from crossnav.policy.prospect import Prospect
from crossnav.policy.prospects import Prospects
from crossnav.policy.tour import MOST_PLACES, expected_walks

RETHINK = 1.2  # m of travel after which the choice is made again
LOYALTY, SAME_ERRAND = 1.0, 1.3  # m by which the present errand is favoured, and may shift
NEWS = 0.2  # a change in a POI's chance that is worth a new choice
MOST_TRIES = 3
SUREST = 0.97
FAR = 100.0  # m, for a pair of places with no way between them


@dataclass(frozen=True)
class Task:
    moves: Behaviour[None]
    rank: int = NO_POI  # only a POI of a lower rank takes over
    candidate: Candidate | None = None


class Priorities:
    """POIs come before frontiers, and this floor before the stairs."""

    def __init__(self, context: Context, goal: str) -> None:
        self._context = context

    def takeover(self, task: Task | None) -> Task | None:
        """A task that is to replace the present one."""
        if (choice := choose_poi(self._context, task.rank if task else NO_POI)) is None:
            return None
        poi, rank = choice
        return Task(approach(self._context, poi), rank, poi)

    def next_task(self) -> Task | None:
        if (choice := choose_frontier(self._context)) is None:
            return None
        return Task(visit(self._context, *choice), candidate=choice[0])

    def leftover(self) -> Task | None:
        """A task for when `next_task` has none."""
        return None


class ShortestSearch(Priorities):
    """Weighs each place's chance against the walk to it, and to the others after it."""

    def __init__(self, context: Context, goal: str) -> None:
        super().__init__(context, goal)
        self._prospects = Prospects(context, goal)
        self._chosen: tuple[Task, Prospect] | None = None
        self._at, self._looks = np.full(3, np.inf), 0
        self._known: list[Candidate] = []  # the POIs when the choice was made
        self._errands: list[Prospect] = []  # one for each change of errand

    def takeover(self, task: Task | None) -> Task | None:
        context = self._context
        is_mine = self._chosen is not None and self._chosen[0] is task
        under_way = math.dist(context.pose.feet, self._at) > RETHINK or context.looks > self._looks
        if task is None or not (self._has_news() or (is_mine and under_way)):
            return None
        present = self._chosen[1] if self._chosen and is_mine else None
        best = self._choose(present)
        if best is None or not (is_mine or (best.is_poi and best.chance > NEWS)):
            return None
        if present and not best.is_lookout and _is_same(best, present):
            self._chosen = task, best
            return None
        return self._begin(best)

    def next_task(self) -> Task | None:
        return None if (best := self._choose(None)) is None else self._begin(best)

    def leftover(self) -> Task | None:
        context, task = self._context, super().next_task()
        if task is None or task.candidate is None or context.body.length or not context.drives:
            return task
        # A round robot gets to any lookout, so the small frontiers that are left lie under
        # furniture. A wide one may be a passage whose air has been seen, and not its floor.
        is_wide = task.candidate.strength >= context.settings.frontier_cells
        return task if is_wide and task.candidate.kind is Kind.TRAVERSABLE_FRONTIER else None

    def _has_news(self) -> bool:
        now = self._context.evidence.pois
        return any(
            abs(poi.strength - getattr(self._context.successor(poi, others), "strength", 0)) > NEWS
            for pois, others in ((now, self._known), (self._known, now))
            for poi in pois
        )

    def _choose(self, present: Prospect | None) -> Prospect | None:
        context = self._context
        self._at, self._looks = context.pose.feet, context.looks
        self._known = list(context.evidence.pois)
        prospects = self._prospects.gather()
        first = self._costs(context.pose.feet, prospects)
        reachable = first < FAR
        if present is not None:  # each return to an errand binds more, so that no two alternate
            loyalty = LOYALTY * max(2 * self._tries(present) - 1, 1)
            first -= [loyalty * _is_same(p, present) for p in prospects]
        rates = [p.chance for p in prospects] / (first.clip(-1) + [p.work + 4 for p in prospects])
        kept = [n for n in np.argsort(rates, kind="stable")[::-1] if reachable[n]]
        kept = kept[:MOST_PLACES]
        prospects = [prospects[n] for n in kept]
        if len(prospects) < 2:
            return prospects[0] if prospects else None
        between = np.array([self._costs(p.place, prospects) for p in prospects])
        chances, works = np.array([(min(p.chance, SUREST), p.work) for p in prospects]).T.copy()
        return prospects[int(expected_walks(first[kept], between, chances, works).argmin())]

    def _tries(self, prospect: Prospect) -> int:
        return sum(_is_same(prospect, errand) for errand in self._errands)

    def _count(self, prospect: Prospect) -> None:
        """A place that appeals only from afar would draw the robot to and fro for ever."""
        self._errands.append(prospect)
        if self._tries(prospect) > MOST_TRIES:
            if prospect.is_lookout:
                self._context.spent.append(prospect.place)
            elif prospect.candidate.kind is Kind.TRAVERSABLE_FRONTIER:
                self._context.visited.add(prospect.candidate)

    def _costs(self, start: Floats, prospects: list[Prospect]) -> Floats:
        places = [prospect.place for prospect in prospects]
        costs = self._context.reach(places, 0.3, 0.12, Mode.STAIR_EXPLORE, start).costs
        return np.where(costs < np.inf, np.minimum(costs, FAR - 1), FAR)

    def _begin(self, prospect: Prospect) -> Task:
        context, candidate = self._context, prospect.candidate
        if self._chosen is None or not _is_same(prospect, self._chosen[1]):
            self._count(prospect)
        if prospect.is_poi:
            task = Task(glancing(context, approach(context, candidate)), 0, candidate)
        elif prospect.is_lookout:
            moves = look_out(context, prospect.place, all_round=not candidate.strength)
            task = Task(glancing(context, moves))
        else:
            near = context.reach([prospect.place], 0.3, 0.12, Mode.BASIC_EXPLORE).reachable[0]
            route = ON_THIS_FLOOR if near else BY_KNOWN_STAIRS
            moves = visit(context, candidate, route, may_be_outbid=False)
            task = Task(glancing(context, moves), candidate=candidate)
        self._chosen = task, prospect
        return task


def _is_same(a: Prospect, b: Prospect) -> bool:
    if a.is_poi and b.is_poi:
        return math.dist(a.candidate.position, b.candidate.position) < SAME_ERRAND
    kinds = [(p.candidate.kind, p.is_lookout, p.candidate.direction[2]) for p in (a, b)]
    return kinds[0] == kinds[1] and math.dist(a.place, b.place) < SAME_ERRAND
