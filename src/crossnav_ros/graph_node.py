"""What every process of the graph shares: waiting, calling, and ending cleanly."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.client import Client
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from std_msgs.msg import Header

from crossnav.errors import CrossNavError
from crossnav_ros import topics
from crossnav_ros.diagnostics import Diagnostics
from crossnav_ros.processes import ERROR_PIPE, REFUSED
from crossnav_ros.topics import Service, Topic


class GraphNode(Node):
    """A node with one thread. Callbacks only store; `run` does the work, and may wait."""

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.role = name  # a remapping may give it another name
        self.spinner = SingleThreadedExecutor()
        self.spinner.add_node(self)
        self._callers: dict[Service, Client] = {}
        self.diagnostics = Diagnostics(self.get_fully_qualified_name())
        self._statuses = self.publisher(topics.DIAGNOSTICS)
        self.every(1.0, self.report_health)

    def run(self) -> int:
        """Work until done, and return the exit status."""
        raise NotImplementedError

    def publisher(self, topic: Topic) -> Publisher:
        return self.create_publisher(topic.type, topic.name, topic.qos)

    def subscribe(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        self.create_subscription(topic.type, topic.name, callback, topic.qos)

    def collect(self, topic: Topic, store: Callable[[Any], None], qos: QoSProfile) -> None:
        """Subscribe, and take all that wait in one turn: a busy node gets few turns."""

        def store_all(message: Any) -> None:
            store(message)
            with subscription.handle:
                while (taken := subscription.handle.take_message(topic.type, False)) is not None:
                    store(taken[0])

        subscription = self.create_subscription(topic.type, topic.name, store_all, qos)

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """By the wall clock, which runs on when simulated time stalls."""
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def header(self, frame: str = "") -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame)

    def report_health(self) -> None:
        status = self.diagnostics.status()
        self._statuses.publish(DiagnosticArray(header=self.header(), status=[status]))

    def spin_until(self, done: Callable[[], Any]) -> None:
        while not done():
            if not rclpy.ok():
                raise KeyboardInterrupt
            self.spinner.spin_once()

    def wait(self, future: rclpy.Future) -> Any:
        self.spin_until(future.done)
        return future.result()

    def caller(self, service: Service) -> Client:
        if service not in self._callers:
            self._callers[service] = self.create_client(service.type, service.name)
        return self._callers[service]

    def client(self, service: Service) -> Client:
        """Waits until the service is offered."""
        client = self.caller(service)
        while not client.wait_for_service(timeout_sec=1.0):
            if not rclpy.ok():
                raise KeyboardInterrupt
        return client

    def call(self, service: Service, request: Any) -> Any:
        return self.wait(self.client(service).call_async(request))


def run_node(
    create: Callable[[], GraphNode],
    interrupted_status: int = 0,
    signals: SignalHandlerOptions = SignalHandlerOptions.ALL,
) -> int:
    """The `main` of a node's process."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = None
    try:
        rclpy.init(signal_handler_options=signals)
        node = create()
        return node.run()
    except KeyboardInterrupt:
        return interrupted_status
    except CrossNavError as error:
        _report(error)
        return REFUSED if node is None else 1
    except Exception:
        if rclpy.ok():
            raise
        return interrupted_status  # a signal shut ROS down in the middle of a call
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(RuntimeError):  # rclpy's signal thread may shut down at the same moment
            rclpy.try_shutdown()


def _report(error: CrossNavError) -> None:
    """Our launcher shows only the first node's error, since all may fail for one reason."""
    if ERROR_PIPE in os.environ:
        os.write(int(os.environ[ERROR_PIPE]), str(error).encode(errors="replace"))
    else:
        print(f"error: {error}", file=sys.stderr)
