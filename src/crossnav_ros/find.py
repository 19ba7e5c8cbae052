"""`crossnav find`: sends goals to a running graph, and shows its progress."""

import posixpath
import signal
import threading
import time
from typing import Any

import rclpy
from lifelong_crossnav import msg
from lifelong_crossnav.action import FindObjects
from rclpy.action import ActionClient
from rclpy.node import Node
from rich.console import Console
from rich.status import Status
from rich.text import Text

from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.messages import Mode
from crossnav_ros import topics
from crossnav_ros.domains import domains_taking_goals
from crossnav_ros.visitor import (
    absolute_namespace,
    choose_namespace,
    no_graph,
    simulated_domain,
    visit,
)

DISCOVERY_SECONDS = 5.0
LINE_STEPS = 50  # between two lines of progress where there is no terminal


def find(goals: list[str], namespace: str | None = None) -> int:
    """The exit status: 0 if all were found, 130 if cancelled by a signal, else 1."""
    goals = [clean_goal(goal) for goal in goals]
    if not goals:
        raise CrossNavError('Name at least one object, such as "sofa".')
    asked = None if namespace is None else absolute_namespace(namespace)
    # A second look finds a simulated graph that was still starting at the first.
    status = _try(goals, asked)
    if status is None and domains_taking_goals():
        status = _try(goals, asked)
    if status is None:
        raise CrossNavError(no_graph())
    return status


def _try(goals: list[str], asked: str | None) -> int | None:
    """None if no graph answers."""
    domain = simulated_domain()
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    with visit("find", domain) as node, console.status("Looking for the graph") as status:
        deadline = time.monotonic() + DISCOVERY_SECONDS
        while (asked or "/") not in (found := _namespaces(node)):
            if time.monotonic() > deadline and (found or domain not in domains_taking_goals()):
                break
            time.sleep(0.1)
        if (namespace := choose_namespace(asked, found)) is None:
            return None
        if namespace != (asked or "/"):
            console.print(f"Using the graph in {namespace}.")
        return _Search(node, namespace, goals, status).run()


def _namespaces(node: Node) -> set[str]:
    """Those in which the action is offered."""
    status = f"/{topics.FIND_OBJECTS}/_action/status"
    names = [name for name, _ in node.get_topic_names_and_types() if name.endswith(status)]
    return {name.removesuffix(status) or "/" for name in names if node.count_publishers(name)}


class _Search:
    def __init__(self, node: Node, namespace: str, goals: list[str], status: Status) -> None:
        self._goals, self._status, self._console = goals, status, status.console
        self._node = node
        self.client = ActionClient(
            node, FindObjects, posixpath.join(namespace, topics.FIND_OBJECTS)
        )
        self._interrupted = threading.Event()
        self._goal_index = -1
        self._search_id = 0
        self._hold = ""
        for topic, show in ((topics.SEARCH, self._follow), (topics.GUARD_STATE, self._show_hold)):
            node.create_subscription(
                topic.type, posixpath.join(namespace, topic.name), show, topic.qos
            )

    def run(self) -> int:
        if not self.client.wait_for_server(timeout_sec=6 * DISCOVERY_SECONDS):
            raise CrossNavError("The graph went away before the search began.")
        signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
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
        if not self._hold:
            self._status.update(Text(line))

    def _follow(self, search: msg.Search) -> None:
        if self._search_id and not search.id:
            raise CrossNavError("The policy's node was restarted, which ends the search.")
        self._search_id = search.id

    def _show_hold(self, state: msg.GuardState) -> None:
        hold = state.fault or state.hazard
        if hold and hold != self._hold:
            line = f"Standing still: {hold.rstrip('.')}."
            self._status.update(Text(line))
            if not self._console.is_interactive:
                self._console.print(line)
        self._hold = hold
