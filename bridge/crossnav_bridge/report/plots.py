"""The conditional scores of each goal, as inline SVG."""

import io

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crossnav_bridge.report.estimates import Estimate, Scores
from crossnav_bridge.report.runs import Run

PANELS = [(subset, metric) for subset in ("all", "cross_floor") for metric in ("sr", "spl")]
METADATA = ("Creator", "Date", "Format", "Type")


def goal_plots(runs: list[Run], scores: Scores, goals: int) -> str:
    """Runs are told apart by colour; the page has the legend."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "crossnav"}):
        figure = Figure(figsize=(12, 3.2), layout="constrained")
        panels = figure.subplots(1, len(PANELS), sharey=True)
        for axes, (subset, metric) in zip(panels, PANELS, strict=True):
            for index, (run, metrics) in enumerate(zip(runs, scores[subset], strict=True)):
                offset = 0.5 * ((index + 0.5) / len(runs) - 0.5)
                for goal in range(1, goals + 1):
                    if estimate := metrics[f"conditional_{metric}_{goal}"]:
                        _draw(axes, goal + offset, estimate, run.colour)
            title = f"Conditional {metric.upper()}, {'all' if subset == 'all' else 'CFR'}"
            axes.set(title=title, xlabel="Goal", xticks=range(1, goals + 1))
            axes.set(xlim=(0.5, goals + 0.5), ylim=(-4, 104))
            axes.grid(axis="y", color="#e3e6ea")
            axes.spines[["top", "right"]].set_visible(False)
        panels[0].set_ylabel("Percent")
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(METADATA))
    return "<svg" + text.getvalue().partition("<svg")[2]


def _draw(axes: Axes, x: float, estimate: Estimate, colour: str) -> None:
    axes.plot([x, x], [100 * estimate.low, 100 * estimate.high], color=colour, linewidth=1.5)
    axes.plot(x, 100 * estimate.mean, "o", color=colour)
