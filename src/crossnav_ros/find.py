"""`crossnav find`: sends goals to a running graph, and shows its progress."""

import os
import signal
import threading
import time
from typing import Any

import rclpy
from lifelong_crossnav.action import FindObjects
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions
from rich.console import Console
from rich.status import Status
from rich.text import Text

from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.messages import Mode
from crossnav_ros import topics
from crossnav_ros.domains import domains_taking_goals, loopback_environment

DISCOVERY_SECONDS = 5.0
LINE_STEPS = 50  # between two lines of progress where there is no terminal


def find(goals: list[str]) -> int:
    """The exit status: 0 if all were found, 130 if cancelled by a signal, else 1."""
    goals = [clean_goal(goal) for goal in goals]
    if not goals:
        raise CrossNavError('Name at least one object, such as "sofa".')
    # A second look finds a simulated graph that was still starting at the first.
    status = _try(goals)
    if status is None and domains_taking_goals():
        status = _try(goals)
    if status is None:
        raise CrossNavError(
            f"No graph is running: nothing offers the {topics.FIND_OBJECTS} action on ROS domain "
            f"{os.environ.get('ROS_DOMAIN_ID') or 0}. To start a simulated one, run "
            "`crossnav launch habitat.launch.yaml scene:=house:1` in another terminal."
        )
    return status


def _simulated_domain() -> int | None:
    """A simulated graph that waits for goals comes before whatever the environment names."""
    domains = domains_taking_goals()
    chosen = [d for d in domains if str(d) == os.environ.get("ROS_DOMAIN_ID")] or domains
    if len(chosen) > 1:
        raise CrossNavError(
            f"Simulated graphs are running on the ROS domains {', '.join(map(str, chosen))}. "
            "Choose one with ROS_DOMAIN_ID."
        )
    return chosen[0] if chosen else None


def _try(goals: list[str]) -> int | None:
    """None if no graph answers."""
    domain = _simulated_domain()
    if domain is not None:
        os.environ.update(loopback_environment(domain))
    # ROS must outlive Ctrl-C, to carry the cancellation.
    arguments = ["--ros-args", "--disable-external-lib-logs"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    try:
        with console.status("Looking for the graph") as status:
            search = _Search(goals, status)
            deadline = time.monotonic() + DISCOVERY_SECONDS
            while not search.client.wait_for_server(timeout_sec=0.5):
                if time.monotonic() > deadline and domain not in domains_taking_goals():
                    return None
            return search.run()
    finally:
        rclpy.shutdown()


class _Search:
    def __init__(self, goals: list[str], status: Status) -> None:
        self._goals, self._status, self._console = goals, status, status.console
        self._node = rclpy.create_node(f"crossnav_find_{os.getpid()}")
        self.client = ActionClient(self._node, FindObjects, topics.FIND_OBJECTS)
        self._interrupted = threading.Event()
        self._goal_index = -1

    def run(self) -> int:
        signals = (signal.SIGINT, signal.SIGTERM)
        handlers = {number: signal.signal(number, self._interrupt) for number in signals}
        try:
            self._status.update("Waiting for the graph to be ready")
            request = FindObjects.Goal(goals=self._goals)
            handle = self._wait(self.client.send_goal_async(request, self._show))
            answer = handle.get_result_async()
            self._wait(answer, self._interrupted)
            if not answer.done():
                self._status.update("Cancelling; press Ctrl-C again to leave at once")
                handle.cancel_goal_async()
            result = self._wait(answer).result
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        for goal, at in zip(self._goals, result.found, strict=False):
            self._console.print(f"Found {goal} at x {at.x:.2f}, y {at.y:.2f}, z {at.z:.2f}.")
        if result.outcome == FindObjects.Result.SUCCESS:
            return 0
        self._console.print(f"{result.reason} ({result.outcome})")
        return 130 if self._interrupted.is_set() else 1

    def _interrupt(self, *_: object) -> None:
        if self._interrupted.is_set():
            raise KeyboardInterrupt
        self._interrupted.set()

    def _wait(self, future: rclpy.Future, or_else: threading.Event | None = None) -> Any:
        while not future.done() and not (or_else and or_else.is_set()):
            rclpy.spin_once(self._node, timeout_sec=0.2)
            if not future.done() and not self.client.server_is_ready():
                raise CrossNavError("The graph went away before the search ended.")
        return future.result()

    def _show(self, message: Any) -> None:
        feedback = message.feedback
        line = f"Goal {feedback.goal_index + 1} of {len(self._goals)}: {feedback.goal}"
        if feedback.goal_index != self._goal_index:
            self._goal_index = feedback.goal_index
            self._console.print(line)
        if feedback.steps:
            mode = Mode(feedback.mode).name.lower().replace("_", " ")
            line += f", step {feedback.steps}, {mode}"
            if not self._console.is_interactive and feedback.steps % LINE_STEPS == 0:
                self._console.print(line)
        self._status.update(Text(line))
