"""Inboxes for a node that runs at its own rate. They have the methods of `lockstep.Join`."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from crossnav_ros.conversions.basics import stamp_from_ros

EARLY = 0.01  # s; a camera's period seldom divides ours exactly
PERIODS_TO_ANSWER = 3


class Every:
    """Each message of one topic, in order."""

    def __init__(self) -> None:
        self._waiting: deque[Any] = deque()

    def clear(self) -> None:
        self._waiting.clear()

    def add(self, name: str, key: int, message: Any) -> None:
        self._waiting.append(message)

    def take(self) -> list[Any] | None:
        return [self._waiting.popleft()] if self._waiting else None


class Newest:
    """When the first of `inputs` is new: the newest of each, and then of `previous` or None.

    With a `period`, once in that many seconds by the stamps, and when `previous` has answered the
    last turn. An answer that does not come is given up after a few periods.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        previous: str | None,
        period: float | None,
        on_skip: Callable[[], None],
    ) -> None:
        self._inputs, self._previous = inputs, previous
        self._period, self._on_skip = period, on_skip
        self.clear()

    def clear(self) -> None:
        self._messages: dict[str, Any] = {}
        self._answered = True
        self._last_stamp: int | None = None

    def add(self, name: str, key: int, message: Any) -> None:
        if name == self._inputs[0] and name in self._messages and self._period is None:
            self._on_skip()
        self._answered |= name == self._previous
        self._messages[name] = message

    def take(self) -> list[Any] | None:
        if any(name not in self._messages for name in self._inputs):
            return None
        taken = [self._messages[name] for name in self._inputs]
        stamp = stamp_from_ros(taken[0].header.stamp)
        if not self._is_due(stamp):
            return None
        del self._messages[self._inputs[0]]
        self._last_stamp, self._answered = stamp, self._previous is None
        return taken if self._previous is None else [*taken, self._messages.get(self._previous)]

    def _is_due(self, stamp: int) -> bool:
        if self._period is None or self._last_stamp is None:
            return True
        waited = abs(stamp - self._last_stamp) / 1e9  # time may jump back
        return waited + EARLY >= self._period * (1 if self._answered else PERIODS_TO_ANSWER)
