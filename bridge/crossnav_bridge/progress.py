"""Shows how far an evaluation is: live in a terminal, and as plain lines elsewhere."""

import time
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from crossnav_bridge.scoring import EpisodeResult, StageResult

QUIET_SECONDS = 20.0  # between two lines of status where there is no terminal


class ProgressDisplay:
    """A bar over `total` things, as a context manager. It writes to standard error."""

    def __init__(self, title: str, total: int) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._bar = Progress(
            TextColumn(title),
            BarColumn(20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", total=total)
        self._title, self._total, self._done = title, total, 0
        self._last_line = time.monotonic()

    def __enter__(self) -> "ProgressDisplay":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def status(self, text: str) -> None:
        """Say what is going on now. It may be called at any rate."""
        self._bar.update(self._task, description=text)
        if self._bar.disable and time.monotonic() - self._last_line > QUIET_SECONDS:
            self.say(f"{self._title} [{self._done}/{self._total}] {text}")

    def advance(self, line: str | None = None) -> None:
        """One more is done. The `line` stays on the screen."""
        self._done += 1
        self._bar.advance(self._task)
        if line:
            self.say(f"[{self._done}/{self._total}] {line}")

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)
        self._last_line = time.monotonic()


def describe(result: EpisodeResult) -> str:
    """An episode's result on one line."""
    stages = (f"{s.goal}: {s.outcome.value} ({_spent(s)})" for s in result.stages)
    return f"episode {result.id} in {result.scene}: {', '.join(stages)}"


def _spent(stage: StageResult) -> str:
    return f"{stage.steps} steps" if stage.seconds is None else f"{stage.seconds:.0f} s"


def print_summary(summary: dict[str, Any]) -> None:
    """The headline figures as a table, on standard output."""
    metrics = ("sr", "spl", "pr", "ppl")
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("Episodes", *(name.upper() for name in metrics), "Collisions", "Falls"):
        table.add_column(heading, justify="right")
    for title, row in (("All", summary), ("Cross-floor", summary["cross_floor"])):
        shares = (f"{row[name]:.1%}" if row["episodes"] else "-" for name in metrics)
        counts = (str(row[name]) for name in ("collisions", "falls"))
        table.add_row(title, str(row["episodes"]), *shares, *counts)
    console = Console(highlight=False, markup=False, soft_wrap=True)
    console.print(table)
    robot = f", robot {summary['robot']}" if summary["robot"] else ""
    console.print(
        f"Method {summary['method']}, {summary['perception']} perception, "
        f"{summary['simulator']} simulator{robot}."
    )
    if failures := summary["failures"]:
        console.print(f"Failures: {', '.join(f'{n} {name}' for name, n in failures.items())}.")
    if count := summary["episodes_without_path"]:
        console.print(f"Episodes with no path to a goal, left out of PPL: {count}.")
