"""What a node says of itself on /diagnostics: rates, latency, drops and problems."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

HARDWARE_ID = "crossnav"  # tells our statuses from the robot's other ones
PROBLEM, NOTE, LATENCY = "problem", "note", "latency"


@dataclass(frozen=True)
class Health:
    counts: Mapping[str, int] = field(default_factory=dict)  # totals, by event or cause of a drop
    latency: float | None = None  # s
    problems: Sequence[str] = ()  # each gives a cause and its fix, in plain words
    notes: Sequence[str] = ()  # why the robot waits, though nothing is broken


class Diagnostics:
    def __init__(self, name: str) -> None:
        self.counts: Counter[str] = Counter()
        self.sources: list[Callable[[], Health]] = []  # asked once a second
        self._name = name
        self._latency: float | None = None
        self._before: dict[str, int] = {}
        self._since = time.monotonic()

    def took(self, seconds: float) -> None:
        """The worst since the last status is reported."""
        self._latency = max(seconds, self._latency or 0.0)

    def status(self) -> DiagnosticStatus:
        """Rates are those since the last call."""
        parts = [Health(dict(self.counts), self._latency), *(ask() for ask in self.sources)]
        counts = {name: total for part in parts for name, total in part.counts.items()}
        problems = [text for part in parts for text in part.problems]
        notes = [text for part in parts for text in part.notes]
        now = time.monotonic()
        values = [(PROBLEM, text) for text in problems] + [(NOTE, text) for text in notes]
        if latencies := [part.latency for part in parts if part.latency is not None]:
            values.append((LATENCY, f"{1000 * max(latencies):.0f} ms"))
        for name, total in sorted(counts.items()):
            rate = (total - self._before.get(name, 0)) / max(now - self._since, 1e-3)
            values.append((name, f"{rate:.1f} Hz, {total} in all"))
        self._before, self._since, self._latency = counts, now, None
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if problems else DiagnosticStatus.OK,
            name=self._name,
            message=[*problems, *notes, "OK"][0],
            hardware_id=HARDWARE_ID,
            values=[KeyValue(key=key, value=value) for key, value in values],
        )
