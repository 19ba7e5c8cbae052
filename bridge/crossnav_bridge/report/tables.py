"""The page's tables. All text from outside is escaped here."""

from collections.abc import Iterable
from html import escape

from crossnav_bridge.report.estimates import Estimate
from crossnav_bridge.report.runs import Run
from crossnav_bridge.scoring import summarise

COUNTS = {
    "steps": "Steps",
    "collisions": "Collisions",
    "falls": "Falls",
    "found_out_of_sight": "Found out of sight",
    "episodes_without_path": "No path",
}
PERCEPTION = {"truth": "true labels"}


def legend(runs: list[Run]) -> str:
    return " ".join(map(_label, runs))


def runs_table(runs: list[Run]) -> str:
    rows = []
    for run in runs:
        origin = run.origin
        commits = sorted({_short(result.commit) for result in run.results})
        cells = [
            origin.method,
            origin.simulation,
            PERCEPTION.get(origin.perception, origin.perception),
            ", ".join(_model_names(origin.models)) or "none",
            "node graph" if origin.graph else "one process",
            ", ".join(commits),
            ", ".join(map(str, run.errors)) or "none",
        ]
        rows.append([_label(run), *map(escape, cells)])
    header = ["Run", "Method", "Simulator", "Perception", "Models", "Through", "Commit"]
    return _table([*header, "Crashed, not scored"], rows, "words")


def scores_table(runs: list[Run], scores: list[dict[str, Estimate | None]]) -> str:
    header = [
        name.upper().replace("CONDITIONAL_", "").replace("_", ", goal ") for name in scores[0]
    ]
    rows = [
        [_label(run) + f"<small>{escape(_conditions(run))}</small>", *map(_cell, metrics.values())]
        for run, metrics in zip(runs, scores, strict=True)
    ]
    return _table(["Run", *header], rows)


def failures_table(runs: list[Run], subset: str) -> str:
    summaries = [summarise(run.subset(subset)) for run in runs]
    causes = sorted({cause for summary in summaries for cause in summary["failures"]})
    rows = []
    for run, summary in zip(runs, summaries, strict=True):
        counts = [summary["failures"].get(cause, 0) for cause in causes]
        bars = [
            f'{count}<i class="bar" style="width:{count / summary["episodes"]:.1%};'
            f'background:{run.colour}"></i>'
            for count in counts
        ]
        rows.append([_label(run), *bars, *(str(summary[name]) for name in COUNTS)])
    names = [cause.replace("_", " ").capitalize() for cause in causes]
    return _table(["Run", *names, *COUNTS.values()], rows)


def _table(header: list[str], rows: Iterable[list[str]], style: str = "figures") -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f'<div class="wide"><table class="{style}"><tr>{head}</tr>\n{body}</table></div>'


def _label(run: Run) -> str:
    return f'<span class="run"><i style="background:{run.colour}"></i>{escape(run.name)}</span>'


def _conditions(run: Run) -> str:
    origin = run.origin
    return f"{origin.simulation}, {PERCEPTION.get(origin.perception, origin.perception)}"


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "&ndash;"
    interval = f"{100 * estimate.low:.1f}&ndash;{100 * estimate.high:.1f}"
    return f'<b title="n = {estimate.count}">{100 * estimate.mean:.2f}</b><small>{interval}</small>'


def _short(commit: str | None) -> str:
    return commit[:9] + commit[40:] if commit else "unknown"


def _model_names(models: object) -> list[str]:
    """The `owner/name` texts anywhere in a model set."""
    if isinstance(models, dict):
        return [name for value in models.values() for name in _model_names(value)]
    return [models] if isinstance(models, str) and "/" in models else []
