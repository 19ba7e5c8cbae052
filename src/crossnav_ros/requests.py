"""One call of a running graph's service, for the `crossnav map` commands."""

import posixpath
import time
from typing import Any

import rclpy
from rclpy.node import Node

from crossnav.errors import CrossNavError
from crossnav_ros.topics import Service
from crossnav_ros.visitor import (
    absolute_namespace,
    choose_namespace,
    no_graph,
    simulated_domain,
    visit,
)

DISCOVERY_SECONDS = 5.0


def request(service: Service, namespace: str | None, **fields: Any) -> Any:
    """Gives the response, or raises its refusal."""
    asked = None if namespace is None else absolute_namespace(namespace)
    with visit("map", simulated_domain()) as node:
        deadline = time.monotonic() + DISCOVERY_SECONDS
        while (asked or "/") not in (found := _namespaces(node, service)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        if (chosen := choose_namespace(asked, found)) is None:
            raise CrossNavError(no_graph())
        client = node.create_client(service.type, posixpath.join(chosen, service.name))
        client.wait_for_service(timeout_sec=DISCOVERY_SECONDS)
        future = client.call_async(service.type.Request(**fields))  # type: ignore[attr-defined]
        while not future.done():
            if not client.service_is_ready():
                raise CrossNavError("The graph went away before it answered.")
            rclpy.spin_once(node, timeout_sec=0.2)
    if future.result().refusal:
        raise CrossNavError(future.result().refusal)
    return future.result()


def _namespaces(node: Node, service: Service) -> set[str]:
    names = (posixpath.split(name) for name, _ in node.get_service_names_and_types())
    return {space for space, name in names if name == service.name}
