"""The server of the `find_objects` action: which goal of which request is being looked for."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lifelong_crossnav import msg
from lifelong_crossnav.action import FindObjects
from rclpy import Future
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup

from crossnav.actions import Outcome
from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.messages import Decision, Mode
from crossnav.policy.missions import Mission, clean_place
from crossnav_ros import topics
from crossnav_ros.conversions.basics import point_from_ros, point_to_ros
from crossnav_ros.graph_node import GraphNode

INVALID_GOAL = FindObjects.Result.INVALID_GOAL
STOPPED = "The stop service was called."


def search_id(goal_id: Any) -> int:
    """What `Search.msg` calls a request. It is never 0."""
    return int.from_bytes(bytes(goal_id.uuid), "big") % (2**64 - 1) + 1


@dataclass
class Search:
    """One request."""

    handle: Any
    missions: list[Mission] = field(default_factory=list)
    found: list[Any] = field(default_factory=list)
    steps: int = 0
    hindrance: str = ""  # as the latest decision has it

    @property
    def mission(self) -> Mission:
        return self.missions[len(self.found)]

    @property
    def goal(self) -> str:
        mission = self.mission
        return (
            mission if isinstance(mission, str) else "x {:.2f}, y {:.2f}, z {:.2f}".format(*mission)
        )


def missions_of(request: FindObjects.Goal) -> list[Mission]:
    if request.goals and request.place:
        raise CrossNavError("Give goals or a place, not both.")
    if not (request.goals or request.place):
        raise CrossNavError("The list of goals is empty.")
    places = [clean_place(point_from_ros(point)) for point in request.place]
    return [*map(clean_goal, request.goals), *places]


class SearchServer:
    """Feedback is first sent when a goal is in force, then after each frame that does not end it.

    So each feedback message also says that the search wants another frame.
    """

    def __init__(
        self, node: GraphNode, set_goal: Callable[[Mission], None], cancel: Callable[[], None]
    ) -> None:
        self._node, self._set_goal, self._cancel = node, set_goal, cancel
        self._requests: deque[Any] = deque()
        self._search: Search | None = None
        self._stopped: list[Any] = []  # requests that `stop_all` has overtaken
        self._why_stopped = ""
        self._results: dict[bytes, Future] = {}
        self._announcements = node.publisher(topics.SEARCH)
        self.id = 0  # of the newest request
        self._announce("")
        self._server = ActionServer(
            node,
            FindObjects,
            topics.FIND_OBJECTS,
            self._await_result,
            callback_group=ReentrantCallbackGroup(),
            handle_accepted_callback=self._requests.append,
            cancel_callback=self._on_cancel,
            feedback_pub_qos_profile=topics.SEARCH_FEEDBACK.qos,
        )

    def advance(self) -> bool:
        """Act on a cancellation or a new request, if there is one."""
        if self._search and self._search.handle.is_cancel_requested:
            self.stop("The search was cancelled.")
        elif self._search and self._search.handle in self._stopped:
            self.stop(self._why_stopped)
        elif self._requests:
            self._start(self._requests.popleft())
        else:
            return False
        return True

    def stop(self, reason: str) -> None:
        if self._search:
            self._cancel()
            self._end(
                self._search, Outcome.CANCELLED.value, f"{reason} {self._search.hindrance}".strip()
            )

    def stop_all(self, reason: str) -> None:
        """Ends the search and the requests that wait, at the next `advance`."""
        search, self._why_stopped = self._search, reason
        self._stopped = [*self._requests, *([search.handle] if search else [])]
        self._node.spinner.wake()

    def follow(self, decision: Decision) -> None:
        """Report on a decision, and go on to the next goal if it reached one."""
        if (search := self._search) is None:
            return
        search.steps += 1
        search.hindrance = decision.reason or search.hindrance
        if decision.outcome is None:
            self._send_feedback(search, decision.mode)
        elif decision.outcome is not Outcome.SUCCESS:
            name = decision.outcome.value
            failure = f"The search for {search.goal!r} failed: {name.replace('_', ' ')}."
            self._end(search, name, f"{failure} {decision.reason}".strip())
        else:
            assert decision.found is not None
            search.found.append(point_to_ros(decision.found))
            if len(search.found) == len(search.missions):
                self._end(search, Outcome.SUCCESS.value, "")
            else:
                self._begin_goal(search)

    def _start(self, handle: Any) -> None:
        search = Search(handle)
        self._results[bytes(handle.goal_id.uuid)] = Future(executor=self._node.spinner)
        handle.execute()
        try:
            search.missions = missions_of(handle.request)
        except CrossNavError as error:
            # ROS gives a rejected request no reason, so it is accepted and then aborted.
            self._end(search, INVALID_GOAL, str(error))
            return
        self.stop("A newer request replaced this one.")
        self._search, self.id = search, search_id(handle.goal_id)
        self._begin_goal(search)

    def _begin_goal(self, search: Search) -> None:
        search.steps, search.hindrance = 0, ""
        self._announce("")
        try:
            self._set_goal(search.mission)
        except CrossNavError as error:
            self._end(search, INVALID_GOAL, str(error))
        else:
            if not (search.handle.is_cancel_requested or search.handle in self._stopped):
                self._announce(search.goal)
            self._send_feedback(search, Mode.IDLE)

    def _on_cancel(self, handle: Any) -> CancelResponse:
        """The robot stops at once, even if the node is waiting for another."""
        if self._search and self._search.handle is handle:
            self._announce("")
        return CancelResponse.ACCEPT

    def _announce(self, goal: str) -> None:
        self._announcements.publish(msg.Search(id=self.id, goal=goal))

    def _send_feedback(self, search: Search, mode: Mode) -> None:
        feedback = FindObjects.Feedback(
            goal_index=len(search.found), goal=search.goal, mode=int(mode), steps=search.steps
        )
        search.handle.publish_feedback(feedback)

    def _end(self, search: Search, outcome: str, reason: str) -> None:
        handle = search.handle
        if search is self._search:
            self._search = None
            self._announce("")
        if outcome == Outcome.SUCCESS.value:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        result = FindObjects.Result(outcome=outcome, reason=reason, found=search.found)
        self._results[bytes(handle.goal_id.uuid)].set_result(result)
        self._node.spinner.wake()

    async def _await_result(self, handle: Any) -> FindObjects.Result:
        key = bytes(handle.goal_id.uuid)
        result = await self._results[key]
        del self._results[key]
        return result
