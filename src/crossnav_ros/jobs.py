"""Work that a service's callback hands over, and awaits."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from rclpy import Future
from rclpy.executors import Executor


class Jobs:
    def __init__(self, spinner: Executor) -> None:
        self._spinner = spinner
        self._waiting: deque[Callable[[], None]] = deque()
        self._thread = ThreadPoolExecutor(max_workers=1)

    def between_steps(self, work: Callable[[], Any]) -> Future:
        """For work that replaces the stage or waits. A callback may come amid a step."""
        future = Future(executor=self._spinner)
        self._waiting.append(partial(self._do, work, future))
        return future

    def aside(self, work: Callable[[], Any]) -> Future:
        """In a thread, one job after another, so that the node goes on."""
        future = Future(executor=self._spinner)
        self._thread.submit(self._do, work, future)
        return future

    def advance(self) -> bool:
        if not self._waiting:
            return False
        self._waiting.popleft()()
        return True

    def _do(self, work: Callable[[], Any], future: Future) -> None:
        try:
            future.set_result(work())
        except Exception as error:  # whoever awaits the future gets it
            future.set_exception(error)
        self._spinner.wake()
