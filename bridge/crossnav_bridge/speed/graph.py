"""The nodes of a shipped launch file, with this process in the place of their simulator."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_bridge.own_domain import own_domain
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.launch_file import LaunchFile
from crossnav_ros.processes import Processes, Program


class Stand(GraphNode):
    """Its spinning raises once a node has ended."""

    def __init__(self, processes: Processes, programs: list[Program]) -> None:
        super().__init__("speed_bench")
        self._processes, self._nodes = processes, {"simulator": psutil.Process()}
        for program in programs:
            before = set(psutil.Process().children())
            processes.start([program])
            (self._nodes[program.name],) = set(psutil.Process().children()) - before
        self.every(1.0, self._check)

    def cpu_seconds(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in self._nodes.items()}

    def _check(self) -> None:
        if any(process.status() == psutil.STATUS_ZOMBIE for process in self._nodes.values()):
            ending = self._processes.next_ending()
            raise CrossNavError(f"The node {ending.program.name} has ended. {ending.error}".strip())


@contextmanager
def open_graph(file: str, arguments: dict[str, str]) -> Iterator[Stand]:
    description = LaunchFile(share_dir() / "launch" / file)
    with own_domain() as domain, Processes() as processes:
        if "domain" in description.arguments:
            arguments = {**arguments, "domain": str(domain)}
        programs = [one for one in description.programs(arguments) if one.name != "habitat_bridge"]
        stand = Stand(processes, programs)
        try:
            yield stand
        finally:
            stand.destroy_node()
