"""`crossnav doctor`: says why a running graph is not moving."""

import posixpath
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from crossnav_ros import topics
from crossnav_ros.diagnostics import HARDWARE_ID, NOTE, PROBLEM
from crossnav_ros.guard_health import NO_DEPTH, no_heartbeat
from crossnav_ros.visitor import (
    absolute_namespace,
    choose_namespace,
    no_graph,
    simulated_domain,
    visit,
)

LISTEN_SECONDS = 3.5  # at most; with the start, an answer takes under 5 s
ERROR = DiagnosticStatus.ERROR
INGEST, GUARD, BRIDGE = "rgbd_ingest", "motion_guard", "habitat_bridge"
NODES = (*sorted(topics.STAGE_NODES, key=lambda name: name != INGEST), GUARD)


class Survey:
    """What has been learnt of the graphs on a domain. Nodes go by their full names."""

    def __init__(self) -> None:
        self.statuses: dict[str, DiagnosticStatus] = {}
        self.present: set[str] = set()  # DDS knows of them, which it does for a while after a kill

    def hear(self, array: DiagnosticArray) -> None:
        self.statuses.update({s.name: s for s in array.status if s.hardware_id == HARDWARE_ID})

    def namespaces(self) -> set[str]:
        # Other software has a planner too.
        names = {name for name in self.present if not name.endswith("/planner")} | {*self.statuses}
        return {space for space, name in map(posixpath.split, names) if name in NODES}

    def heard(self, namespace: str) -> dict[str, DiagnosticStatus]:
        names = {name: posixpath.join(namespace, name) for name in NODES}
        return {name: self.statuses[full] for name, full in names.items() if full in self.statuses}

    def is_complete(self, namespace: str) -> bool:
        return len(self.heard(namespace)) == len(NODES) and NO_DEPTH not in self.problems(namespace)

    def problems(self, namespace: str) -> list[str]:
        """Without those that only follow from another."""
        heard = self.heard(namespace)
        problems = self._texts(namespace, PROBLEM)
        if GUARD not in heard:  # else it has named every silent node
            in_lockstep = posixpath.join(namespace, BRIDGE) in self.present
            silent = [name for name in NODES if name not in heard]
            problems += [no_heartbeat(name) for name in silent if name != GUARD or not in_lockstep]
        if no_heartbeat(INGEST) in problems or (INGEST in heard and heard[INGEST].level == ERROR):
            problems = [text for text in problems if text != NO_DEPTH]
        absent = [name for name in NODES if posixpath.join(namespace, name) not in self.present]
        better = {
            no_heartbeat(
                name
            ): f"The node {name} is not running. Its error is in the launch's output."
            for name in absent
        }
        return [better.get(text, text) for text in dict.fromkeys(problems)]

    def report(self, namespace: str) -> list[str]:
        lines = [f"Problem: {text}" for text in self.problems(namespace)] or ["Nothing is broken."]
        lines += [*(f"Note: {text}" for text in self._texts(namespace, NOTE)), ""]
        for status in self.heard(namespace).values():
            figures = [f"{v.key} {v.value}" for v in status.values if v.key not in (PROBLEM, NOTE)]
            lines.append(f"{status.name}: {'; '.join(figures) or 'no input yet'}")
        return lines

    def _texts(self, namespace: str, key: str) -> list[str]:
        values = (value for status in self.heard(namespace).values() for value in status.values)
        return [value.value for value in values if value.key == key]


def doctor(namespace: str | None) -> int:
    """The exit status: 1 if something is wrong, else 0."""
    asked, survey = None if namespace is None else absolute_namespace(namespace), Survey()
    with visit("doctor", simulated_domain()) as node:
        topic = topics.DIAGNOSTICS
        node.create_subscription(topic.type, topic.name, survey.hear, topic.qos)
        deadline = time.monotonic() + LISTEN_SECONDS
        while (left := deadline - time.monotonic()) > 0 and not survey.is_complete(asked or "/"):
            rclpy.spin_once(node, timeout_sec=left)
        nodes = node.get_node_names_and_namespaces()
        survey.present = {posixpath.join(space, name) for name, space in nodes}
    if (chosen := choose_namespace(asked, survey.namespaces())) is None:
        print(f"Problem: {no_graph()}")
        return 1
    print("\n".join(survey.report(chosen)))
    return 1 if survey.problems(chosen) else 0
