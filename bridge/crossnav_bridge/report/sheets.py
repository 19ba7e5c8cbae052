"""The report as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence

from crossnav_bridge.report.estimates import Scores
from crossnav_bridge.report.runs import Run

RUN_COLUMNS = ("run", "method", "simulator", "perception")
STAGE_COLUMNS = (
    "steps",
    "path_length",
    "shortest_path",
    "spl",
    "collisions",
    "falls",
    "in_sight",
    "seconds",
    "entered_flight",
    "reason",
)
FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def scores_sheet(runs: list[Run], scores: Scores) -> bytes:
    """A row for each run, subset and metric."""
    rows = (
        [
            *_about(run),
            subset,
            metric,
            *((e.mean, e.low, e.high, e.count) if e else [None] * 3 + [0]),
        ]
        for subset in scores
        for run, metrics in zip(runs, scores[subset], strict=True)
        for metric, e in metrics.items()
    )
    return _sheet([*RUN_COLUMNS, "subset", "metric", "mean", "low", "high", "count"], rows)


def stages_sheet(runs: list[Run]) -> bytes:
    """A row for each goal that was attempted."""
    header = [*RUN_COLUMNS, "episode", "scene", "cross_floor", "goal_number", "goal", "outcome"]
    rows = (
        [
            *_about(run),
            result.id,
            result.scene,
            result.cross_floor,
            number,
            stage.goal,
            stage.outcome.value,
            *(getattr(stage, name) for name in STAGE_COLUMNS),
        ]
        for run in runs
        for result in run.results
        for number, stage in enumerate(result.stages, 1)
    )
    return _sheet([*header, *STAGE_COLUMNS], rows)


def _about(run: Run) -> tuple[str, ...]:
    return run.name, run.origin.method, run.origin.simulation, run.origin.perception


def _sheet(header: list[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_cell, row) for row in rows)])
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from reading text as a formula."""
    if isinstance(value, str) and (value[:1].isspace() or value.startswith(FORMULA_STARTS)):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value
