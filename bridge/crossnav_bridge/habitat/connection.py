"""One scene that is open in a worker, and what can be asked about it in the map frame."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from crossnav.arrays import Floats
from crossnav_bridge.episodes import from_habitat, to_habitat
from crossnav_bridge.habitat.process import WorkerDied, WorkerProcess
from crossnav_bridge.simulator import Agent

FIRST_CUDA_DEVICE, ANY_DEVICE = 0, -1


class Connection:
    """`configuration` has fields of Habitat's SimulatorConfiguration."""

    def __init__(
        self, python: str, configuration: dict[str, Any], agent: Agent, *, annotated: bool
    ) -> None:
        def open_on(device: int) -> WorkerProcess:
            worker = WorkerProcess(python)
            try:
                worker.call(
                    "open", {**configuration, "gpu_device_id": device}, asdict(agent), annotated
                )
            except BaseException:
                worker.close()
                raise
            return worker

        try:
            self.worker = open_on(FIRST_CUDA_DEVICE)
        except WorkerDied:  # Habitat's only way to say that there is no such device
            self.worker = open_on(ANY_DEVICE)

    def snap(self, points: Floats) -> Floats:
        """The nearest point of the navmesh to each, (N, 3); NaNs if it has none within reach."""
        points = np.array(points, dtype=float).reshape(-1, 3)
        finite = np.isfinite(points).all(axis=1)
        points[finite] = from_habitat(self.worker.call("snap", to_habitat(points[finite])))
        points[~finite] = np.nan
        return points

    def shortest_path(self, start: Floats, ends: Floats) -> float:
        """Habitat would count the way to the navmesh from an end that is not on it."""
        start, ends = self.snap(start)[0], self.snap(ends)
        ends = ends[np.isfinite(ends[:, 0])]
        if math.isnan(start[0]) or len(ends) == 0:
            return math.inf
        return self.worker.call("distance", to_habitat(start), to_habitat(ends))

    def island_areas(self, points: Floats) -> tuple[Floats, float]:
        """The area of the connected ground under each point of the navmesh, and the largest."""
        islands, areas = self.worker.call("islands", to_habitat(points))
        return areas[islands], float(areas.max())
