"""What the six nodes share: settings, lockstep inputs, layers and the reset between episodes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetCells, Reset
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.publisher import Publisher

from crossnav.messages import Cells
from crossnav_ros import topics
from crossnav_ros.conversions.basics import stamp_from_ros
from crossnav_ros.conversions.reports import cells_from_ros
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.lockstep import Join
from crossnav_ros.parameters import declare_settings, settings_from_parameters, take_parameters
from crossnav_ros.topics import Service, Topic


class StageNode(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.settings = settings_from_parameters(take_parameters(self))
        declare_settings(self, self.settings)
        self._joins: list[tuple[Join, Callable[..., None]]] = []
        self._inputs: set[str] = set()
        self._reset_stamp = 0
        self._next_update = 0

    def reset(self) -> None:
        """Make a new, empty stage."""
        raise NotImplementedError

    def run(self) -> int:
        self.reset()
        # Offered last, so that whoever sees this service knows that the node is ready.
        self.serve(topics.reset_service(self.get_name()), self._on_reset)
        while True:
            self.spin_until(self.advance)

    def advance(self) -> bool:
        """Do one piece of work, if there is any."""
        for join, step in self._joins:
            if (messages := join.take()) is not None:
                step(*messages)
                return True
        return False

    def on_frame(
        self, step: Callable[..., None], *inputs: Topic, previous: Topic | None = None
    ) -> None:
        """Call `step` once a frame with its `inputs`, and then `previous` of the frame before."""
        names = [topic.name for topic in inputs]
        self._joins.append((Join(names, previous.name if previous else None), step))
        for topic in (*inputs, previous):
            if topic is not None and topic.name not in self._inputs:
                self._inputs.add(topic.name)
                self.subscribe(topic, partial(self._on_input, topic.name))

    def serve(self, service: Service, callback: Callable[..., Any]) -> None:
        # A group of its own lets a callback await something that another callback brings.
        group = ReentrantCallbackGroup()
        self.create_service(service.type, service.name, callback, callback_group=group)

    def is_stale(self, message: Any) -> bool:
        """Whether it was still on its way when the node was reset."""
        return stamp_from_ros(message.header.stamp) < self._reset_stamp

    def changed_cells(self, update: msg.MapUpdate) -> Cells:
        """The update's cells, or all cells if this node missed an update before it."""
        missed = update.frame_id != self._next_update
        self._next_update = update.frame_id + 1
        source = self.call(topics.GET_CELLS, GetCells.Request()) if missed else update
        return cells_from_ros(source.cells)

    def _on_input(self, name: str, message: Any) -> None:
        if not self.is_stale(message):
            for join, _ in self._joins:
                if name in (*join.inputs, join.previous):
                    join.add(name, message.frame_id, message)

    def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        self._reset_stamp = stamp_from_ros(request.stamp)
        self._next_update = 0
        for join, _ in self._joins:
            join.clear()
        self.reset()
        return response


def show(layer: Publisher, build: Callable[[], Any]) -> None:
    """Build and publish a layer, but only while someone subscribes."""
    if layer.get_subscription_count():
        layer.publish(build())
