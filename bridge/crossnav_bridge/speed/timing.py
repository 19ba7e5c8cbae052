"""How everything is timed, and what a row reports."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar
from unittest.mock import patch

Item = TypeVar("Item")
LEAST_SECONDS = 1.0  # a quicker pass is repeated, so that one disturbance does not decide


@dataclass(frozen=True)
class Result:
    """Times are in milliseconds."""

    ours: float
    peer: float
    note: str = ""  # what the check found, or what else the figures depend on
    agrees: bool = True

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


class Stopwatch:
    """By default CPU time of the whole process, so that neither other programs nor more threads
    gain anything."""

    def __init__(self, clock: Callable[[], float] = time.process_time) -> None:
        self._clock = clock
        self.seconds, self.laps = 0.0, 0

    @contextmanager
    def lap(self) -> Iterator[None]:
        start = self._clock()
        yield
        self.seconds += self._clock() - start
        self.laps += 1

    def timing(self, owner: object, name: str) -> AbstractContextManager[Any]:
        """Makes a lap of each call of that method."""
        return patch.object(owner, name, self.lap()(getattr(owner, name)))

    @property
    def mean_ms(self) -> float:
        return 1000 * self.seconds / self.laps


def time_passes(
    start: Callable[[], Item], steps: Callable[[Item], Iterable[Callable[[], Any]]]
) -> tuple[float, Item]:
    """The mean milliseconds of a step, and what the last pass worked on. Starting a pass and
    preparing a step are not timed, nor is a first step that loads or compiles code."""
    next(iter(steps(start())))()
    watch, end = Stopwatch(), time.process_time() + LEAST_SECONDS
    while True:
        subject = start()
        for step in steps(subject):
            with watch.lap():
                step()
        if time.process_time() >= end:
            return watch.mean_ms, subject


def time_calls(calls: Iterable[Callable[[], Any]]) -> float:
    listed = list(calls)
    return time_passes(lambda: listed, iter)[0]
