"""Gathers the messages that belong to one frame, in whatever order they arrive."""

from collections.abc import Sequence
from typing import Any

BACKLOG = 30  # incomplete frames kept while an input is silent


class Join:
    """Waits for each of `inputs` on frame n, and for `previous` on frame n - 1.

    `previous` is an answer that depends on this node's own output. So it is awaited only if this
    join gave out frame n - 1, and is None otherwise. Those of `after` are awaited too, and are
    not given out.
    """

    def __init__(
        self, inputs: Sequence[str], previous: str | None = None, after: Sequence[str] = ()
    ) -> None:
        self.inputs = inputs
        self.after = after
        self.previous = previous
        self.clear()

    def clear(self) -> None:
        self._waiting: dict[int, dict[str, Any]] = {}
        self._last: int | None = None

    def add(self, name: str, key: int, message: Any) -> None:
        if name == self.previous:
            key += 1
        if self._last is None or key > self._last:
            self._waiting.setdefault(key, {})[name] = message
        if len(self._waiting) > BACKLOG:
            del self._waiting[min(self._waiting)]

    def take(self) -> list[Any] | None:
        """The oldest complete frame, in the order given. Incomplete ones before it are dropped."""
        for key, messages in sorted(self._waiting.items()):
            if any(name not in messages for name in (*self.inputs, *self.after)):
                continue
            taken = [messages[name] for name in self.inputs]
            if self.previous is not None:
                follows = self._last == key - 1
                if follows and self.previous not in messages:
                    continue
                taken.append(messages[self.previous] if follows else None)
            self._waiting = {later: m for later, m in self._waiting.items() if later > key}
            self._last = key
            return taken
        return None
