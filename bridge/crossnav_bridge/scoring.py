"""The results of episodes and the MFMON metrics over them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel, computed_field

from crossnav.actions import Outcome


class StageResult(BaseModel):
    """The search for one goal."""

    goal: str
    outcome: Outcome
    steps: int
    path_length: float
    shortest_path: float | None  # from where the stage really began; None if there is no path
    collisions: int = 0
    falls: int = 0
    found: list[float] | None = None  # the point that the agent reported
    in_sight: bool | None = None  # with a success: whether the instance could be seen
    seconds: float | None = None  # this and the next two only with a robot; simulated time
    entered_flight: bool | None = None
    reason: str = ""  # the navigator's, for a search that it ended without success
    trajectory: list[list[float]] = []  # [x, y, z, yaw] at the feet, the start included

    @property
    def succeeded(self) -> bool:
        return self.outcome == Outcome.SUCCESS

    @property
    def spl(self) -> float:
        return self.succeeded * _efficiency([self])


class EpisodeResult(BaseModel):
    """An episode that ran to its end. It has a stage for each goal that was attempted."""

    id: int
    scene: str
    goals: tuple[str, ...]
    first_floor_change: int | None  # the number, from 1, of the first goal on another floor
    stages: tuple[StageResult, ...]
    listed_cross_floor: bool | None = None  # what a list of ids says, if one was given
    commit: str | None = None

    @property
    def has_no_path(self) -> bool:
        return any(stage.shortest_path is None for stage in self.stages)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cross_floor(self) -> bool:
        if self.listed_cross_floor is not None:
            return self.listed_cross_floor
        return self.first_floor_change is not None

    @property
    def pr(self) -> float:
        return sum(stage.succeeded for stage in self.stages) / len(self.goals)

    @property
    def sr(self) -> float:
        return float(self.pr == 1)

    @property
    def spl(self) -> float:
        return self.sr * _efficiency(self.stages)

    @property
    def ppl(self) -> float | None:
        """None where a path is missing: the authors leave such episodes out of the mean."""
        if self.has_no_path:
            return None
        return self.pr * _efficiency([stage for stage in self.stages if stage.succeeded])


def summarise(results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """The figures over all the episodes, and under `cross_floor` over the CFR ones."""
    cross_floor = [result for result in results if result.cross_floor]
    return {**_figures(results), "cross_floor": _figures(cross_floor)}


def _figures(results: Sequence[EpisodeResult]) -> dict[str, Any]:
    stages = [stage for result in results for stage in result.stages]
    failures = Counter(stage.outcome.value for stage in stages if not stage.succeeded)
    goals = max((len(result.goals) for result in results), default=0)
    attempts = [[r.stages[k] for r in results if k < len(r.stages)] for k in range(goals)]
    return {
        "episodes": len(results),
        "sr": _mean(result.sr for result in results),
        "spl": _mean(result.spl for result in results),
        "pr": _mean(result.pr for result in results),
        "ppl": _mean(result.ppl for result in results),
        "attempted": [len(tried) for tried in attempts],
        "conditional_sr": [_mean(stage.succeeded for stage in tried) for tried in attempts],
        "conditional_spl": [_mean(stage.spl for stage in tried) for tried in attempts],
        "failures": dict(sorted(failures.items())),
        "steps": sum(stage.steps for stage in stages),
        "collisions": sum(stage.collisions for stage in stages),
        "falls": sum(stage.falls for stage in stages),
        "entered_flight": sum(any(s.entered_flight for s in result.stages) for result in results),
        "found_out_of_sight": sum(stage.in_sight is False for stage in stages),
        "episodes_without_path": sum(result.has_no_path for result in results),
    }


def _efficiency(stages: Sequence[StageResult]) -> float:
    """A missing shortest path is dropped, while the length walked is kept."""
    shortest = sum(stage.shortest_path or 0.0 for stage in stages)
    walked = sum(stage.path_length for stage in stages)
    return shortest / max(shortest, walked) if shortest else 0.0


def _mean(values: Iterable[float | None]) -> float:
    """The mean of the values that exist, and 0 if none does."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else 0.0
