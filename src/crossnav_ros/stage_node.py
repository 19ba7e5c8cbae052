"""What the six nodes share: settings, inputs, layers and the reset between episodes."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lifelong_crossnav.srv import Reset
from rclpy.callback_groups import ReentrantCallbackGroup

from crossnav_ros import topics
from crossnav_ros.conversions.basics import stamp_from_ros
from crossnav_ros.graph_node import GraphNode, run_node
from crossnav_ros.jobs import Jobs
from crossnav_ros.lockstep import Join
from crossnav_ros.map_part import MapPart
from crossnav_ros.pace import Inbox, Lockstep, RealTime
from crossnav_ros.parameters import read_parameters
from crossnav_ros.topics import Service, Topic

Step = Callable[..., None]


class StageNode(GraphNode):
    """Of two steps that are both ready, the one declared first runs first."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.settings, self.keeping = read_parameters(self)
        self.jobs = Jobs(self.spinner)
        self.part: MapPart | None = None  # for a stage that holds a part of the map
        continuous = self.settings.robot.continuous
        self.pace = RealTime(self, self.settings) if continuous else Lockstep(self)
        self._steps: list[tuple[Inbox, Step]] = []
        self._inboxes: dict[str, list[Inbox]] = defaultdict(list)
        self._reset_stamp = 0

    def reset(self) -> None:
        """Make a new, empty stage."""
        raise NotImplementedError

    @classmethod
    def main(cls) -> int:
        """A map that is refused ends the node as wrong settings do."""
        return run_node(lambda: cls().begin())  # type: ignore[call-arg]

    def begin(self) -> "StageNode":
        """With a map file, a stage is never empty: the next save would empty the file."""
        self.reset()
        if self.part is not None:
            self.part.start()
        return self

    def run(self) -> int:
        self.pace.start()
        if self.part is not None:
            self.part.serve()
        # Offered last, so that whoever sees this service knows that the node is ready.
        self.serve(topics.reset_service(self.get_name()), self._on_reset)
        while True:
            self.spin_until(self.advance)

    def advance(self) -> bool:
        """Do one piece of work, if there is any."""
        if self.jobs.advance():
            return True
        for inbox, step in self._steps:
            if (messages := inbox.take()) is not None:
                start = time.monotonic()
                step(*messages)
                self.diagnostics.took(time.monotonic() - start)
                return True
        return False

    def on_each(self, step: Step, topic: Topic) -> None:
        """Call `step` with every message, for changes that must not be lost."""
        self._listen(step, *self.pace.each(topic))

    def on_match(self, step: Step, *inputs: Topic) -> None:
        """Call `step` with messages about the very same frame."""
        self._listen(step, Join([topic.name for topic in inputs]), inputs)

    def on_frame(
        self,
        step: Step,
        *inputs: Topic,
        after: Sequence[Topic] = (),
        previous: Topic | None = None,
        paced: bool = False,
    ) -> None:
        """Call `step` with `inputs`, and then with `previous` or None.

        In lockstep: once a frame, when its `after` have come too; `previous` is the frame before's.
        On a robot: when the first input is new, with the newest of each; if `paced`, only once per
        decision period.
        """
        self._listen(step, *self.pace.frame(inputs, after, previous, paced))

    def serve(self, service: Service, callback: Callable[..., Any]) -> None:
        # A group of its own lets a callback await something that another callback brings.
        group = ReentrantCallbackGroup()
        self.create_service(service.type, service.name, callback, callback_group=group)

    def is_stale(self, message: Any) -> bool:
        """Whether it was still on its way when the node was reset."""
        return stamp_from_ros(message.header.stamp) < self._reset_stamp

    def _listen(self, step: Step, inbox: Inbox, inputs: Sequence[Topic]) -> None:
        self._steps.append((inbox, step))
        for topic in inputs:
            if topic.name not in self._inboxes:
                self.collect(topic, partial(self._on_input, topic.name), self.pace.qos(topic))
            self._inboxes[topic.name].append(inbox)

    def _on_input(self, name: str, message: Any) -> None:
        self.diagnostics.counts[name] += 1
        if not self.is_stale(message):
            for inbox in self._inboxes[name]:
                inbox.add(name, message.frame_id, message)

    def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        self._reset_stamp = stamp_from_ros(request.stamp)
        for inbox, _ in self._steps:
            inbox.clear()
        self.begin()
        return response


class Layer:
    """A topic for RViz. It is built only while someone subscribes, and as the pace allows."""

    def __init__(self, node: StageNode, topic: Topic) -> None:
        self._pace, self._publisher = node.pace, node.publisher(topic)
        self._due = 0.0

    def show(self, build: Callable[[], Any]) -> None:
        start = time.monotonic()
        if start >= self._due and self._publisher.get_subscription_count():
            with self._pace.slow_work():
                self._publisher.publish(build())
            end = time.monotonic()
            self._due = end + self._pace.rest_after_layer(end - start)
