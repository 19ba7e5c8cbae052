"""Lets this process stand in for a simulator's node, where no real robot can hear it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from crossnav_ros.domains import announce_bridge, claim_domain, loopback_environment


@contextmanager
def own_domain(namespace: str = "/", *, takes_goals: bool = False) -> Iterator[int]:
    """Starts ROS on a free loopback domain, to which this process's environment is set."""
    with ExitStack() as stack:
        domain, claim = claim_domain()
        stack.enter_context(claim)
        os.environ.update(loopback_environment(domain))
        for announcement in announce_bridge(domain, takes_goals=takes_goals):
            stack.enter_context(announcement)
        own = ["--ros-args", "--disable-external-lib-logs", "-r", f"__ns:={namespace}"]
        rclpy.init(args=own, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        yield domain
