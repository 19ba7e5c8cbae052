"""Reads result folders, and refuses those that cannot be compared."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from crossnav.errors import CrossNavError
from crossnav.validation import validate
from crossnav_bridge.results import Results, difference, read_result
from crossnav_bridge.scoring import EpisodeResult

SUBSETS = {"all": "All episodes", "cross_floor": "Cross-floor episodes (CFR)"}
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")


class Origin(BaseModel):
    """What the report needs of all that a result says about its making."""

    episode_set: str
    protocol: dict[str, Any]
    simulator: str
    perception: str
    method: str
    models: dict[str, Any] | None
    settings: dict[str, Any]
    graph: bool
    robot: str | None = None

    @property
    def simulation(self) -> str:
        return f"{self.simulator}, robot {self.robot}" if self.robot else self.simulator


@dataclass(frozen=True)
class Run:
    name: str
    colour: str
    origin: Origin
    results: list[EpisodeResult]  # by id
    errors: list[int]

    def subset(self, name: str) -> list[EpisodeResult]:
        return [result for result in self.results if name == "all" or result.cross_floor]


def load_runs(folders: list[Path], *, common: bool = False) -> list[Run]:
    """With `common`, only the episodes that every run has finished."""
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [str(folder) for folder in folders]
    colours = [COLOURS[index % len(COLOURS)] for index in range(len(folders))]
    runs = list(map(_load, folders, names, colours))
    ids = [{result.id for result in run.results} for run in runs]
    for folder, run, its_ids in zip(folders, runs, ids, strict=True):
        refusal = f"Cannot compare {folders[0]} with {folder}"
        for name in ("episode_set", "protocol"):
            first, other = getattr(runs[0].origin, name), getattr(run.origin, name)
            if change := difference(first, other, name, "is {} in the first and {} in the second"):
                raise CrossNavError(f"{refusal}: {change}.")
        if its_ids != ids[0] and not common:
            raise CrossNavError(
                f"{refusal}: their finished episodes differ, first at {min(its_ids ^ ids[0])}. "
                "Finish the runs, or compare the episodes that all have with --common."
            )
    if not (shared := set.intersection(*ids)):
        raise CrossNavError("No episode is finished in all of the runs.")
    return [replace(run, results=[r for r in run.results if r.id in shared]) for run in runs]


def _load(folder: Path, name: str, colour: str) -> Run:
    if not (first := min(folder.glob("episodes/[!.]*.json"), default=None)):
        raise CrossNavError(f"{folder} holds no finished episode of `crossnav eval`.")
    origin = validate(Origin, read_result(first)[1], f"{first} is not a result")
    results = Results(folder, origin.model_dump())
    finished = [result for _, result in sorted(results.finished.items())]
    return Run(name, colour, origin, finished, results.errors)
