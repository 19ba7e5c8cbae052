"""Puts the report together."""

import json
from html import escape
from pathlib import Path
from string import Template

import yaml

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_bridge.documents import write_atomically
from crossnav_bridge.report import tables
from crossnav_bridge.report.estimates import Scores, estimates
from crossnav_bridge.report.paths import UNITS_PER_METRE, episode_paths
from crossnav_bridge.report.plots import goal_plots
from crossnav_bridge.report.runs import SUBSETS, Run, load_runs
from crossnav_bridge.report.sheets import scores_sheet, stages_sheet


def write_report(folders: list[Path], out: Path, *, common: bool = False) -> list[Path]:
    """Write the page at `out` and the CSV files beside it, and give their paths."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise CrossNavError(
            f"The report is a page: give --out a name that ends in .html, not {out}."
        )
    runs = load_runs(folders, common=common)
    goals = max(len(result.goals) for result in runs[0].results)
    scores = {name: [estimates(run.subset(name), goals) for run in runs] for name in SUBSETS}
    files = {
        out: _page(runs, scores, goals).encode(errors="replace"),
        out.with_suffix(".csv"): scores_sheet(runs, scores),
        out.with_name(f"{out.stem}_stages.csv"): stages_sheet(runs),
    }
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)


def _page(runs: list[Run], scores: Scores, goals: int) -> str:
    folder = share_dir() / "config" / "report"
    headings = {
        name: f"<h3>{title}: {len(runs[0].subset(name))}</h3>" for name, title in SUBSETS.items()
    }
    shown = [name for name in SUBSETS if runs[0].subset(name)]
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        runs=tables.runs_table(runs),
        protocol=escape(yaml.safe_dump(runs[0].origin.protocol, sort_keys=False)),
        scores="".join(headings[n] + tables.scores_table(runs, scores[n]) for n in SUBSETS),
        legend=tables.legend(runs),
        plots=goal_plots(runs, scores, goals),
        failures="".join(headings[name] + tables.failures_table(runs, name) for name in shown),
        data=_data(runs),
        script=(folder / "paths.js").read_text("utf-8"),
    )


def _data(runs: list[Run]) -> str:
    """JSON in which no text can end the script element that holds it."""
    by_episode = zip(*(run.results for run in runs), strict=True)
    data = {
        "unitsPerMetre": UNITS_PER_METRE,
        "runs": [{"name": run.name, "colour": run.colour} for run in runs],
        "episodes": [episode_paths(list(results)) for results in by_episode],
    }
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
