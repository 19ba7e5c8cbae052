"""What a stage has yet to be given, where it is slower than its source."""

from dataclasses import replace

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import MemoryReport

MOST_PARTS = 1000


class ClearedVoxels:
    """Repeats are dropped in time, so that it stays smaller than the map if it is never taken."""

    def __init__(self) -> None:
        self._parts = [np.zeros((0, 3), np.float32)]

    def add(self, centres: Floats) -> None:
        self._parts.append(np.array(centres, np.float32))
        if len(self._parts) > MOST_PARTS:
            self._parts = [np.unique(np.concatenate(self._parts), axis=0)]

    def take(self) -> Floats:
        centres = np.concatenate(self._parts)
        self._parts = [centres[:0]]
        return centres


class Evidence:
    """The memory's newest report on the current goal, with each sighting since the last `take`."""

    def __init__(self) -> None:
        self._report = MemoryReport(0, (), ())
        self._first_frame_id = 0

    def begin_goal(self, first_frame_id: int) -> None:
        self._report = MemoryReport(self._report.frame_id, (), ())
        self._first_frame_id = first_frame_id

    def add(self, report: MemoryReport) -> None:
        if report.frame_id < self._first_frame_id:  # it was under way when the goal changed
            report = MemoryReport(report.frame_id, (), ())
        self._report = replace(report, sightings=self._report.sightings + report.sightings)

    def take(self) -> MemoryReport:
        report, self._report = self._report, replace(self._report, sightings=())
        return report
