"""How a command joins a running graph."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace

from crossnav.errors import CrossNavError
from crossnav_ros.domains import domains_taking_goals, loopback_environment


def simulated_domain() -> int | None:
    """A simulated graph that waits for goals comes before whatever the environment names."""
    domains = domains_taking_goals()
    chosen = [d for d in domains if str(d) == os.environ.get("ROS_DOMAIN_ID")] or domains
    if len(chosen) > 1:
        raise CrossNavError(
            f"Simulated graphs are running on the ROS domains {', '.join(map(str, chosen))}. "
            "Choose one with ROS_DOMAIN_ID."
        )
    return chosen[0] if chosen else None


@contextmanager
def visit(command: str, domain: int | None) -> Iterator[Node]:
    """A node on a simulated run's domain, or else on the environment's. It outlives Ctrl-C."""
    if domain is not None:
        os.environ.update(loopback_environment(domain))
    arguments = ["--ros-args", "--disable-external-lib-logs"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield rclpy.create_node(f"crossnav_{command}_{os.getpid()}", start_parameter_services=False)
    finally:
        rclpy.shutdown()


def absolute_namespace(text: str) -> str:
    namespace = "/" + text.strip("/")
    try:
        validate_namespace(namespace)
    except InvalidNamespaceException:
        raise CrossNavError(
            f"{text!r} is not a ROS namespace. Use letters, digits and underscores, as in /robot1."
        ) from None
    return namespace


def choose_namespace(asked: str | None, found: set[str]) -> str | None:
    """Of those in which a graph was found: the one asked for, else the root, else the only one."""
    if (asked or "/") in found:
        return asked or "/"
    if not found:
        return None
    if asked is None and len(found) == 1:
        return min(found)
    raise CrossNavError(
        f"No graph is running in the namespace {asked or '/'}. "
        f"Choose with --namespace: {', '.join(sorted(found))}."
    )


def no_graph() -> str:
    return (
        f"No graph is running on ROS domain {os.environ.get('ROS_DOMAIN_ID') or 0}. Start one with "
        "robot.launch.yaml, or set ROS_DOMAIN_ID to the robot's. For a simulated one, run "
        "`crossnav launch habitat.launch.yaml scene:=house:1` in another terminal."
    )
