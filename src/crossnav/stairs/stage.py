"""The stair perception stage. It reports entrances at any time, and promotes only on a flight."""

import math
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats
from crossnav.geometry import plan_distance
from crossnav.messages import Candidate, Cells, Decision, StairCue, StairReport, VoxelState
from crossnav.perception.interfaces import StairSegmenter
from crossnav.sensing.frame import Frame, Pose
from crossnav.stairs.cue import LiftedCue
from crossnav.stairs.flights import Flight, StairCheck
from crossnav.stairs.layers import read_stair_layers, stair_layers
from crossnav.stairs.limits import beyond_limits, blind_descent
from crossnav.stairs.risers import Riser
from crossnav.stairs.traversal import Traversal
from crossnav.stairs.treads import whole_treads
from crossnav.stairs.width import across_turns
from crossnav.storage.container import Layers
from crossnav.walk_graph import WalkGraph

if TYPE_CHECKING:
    from crossnav.settings import Settings

AT_ENTRANCE = 0.8  # m
SAME_ENTRANCE = 0.5  # m
CLOSE = 1.2  # m
STOREY = 2.2  # m; a narrow view shows too little of a floor to tell it from a landing
STRONG_RISERS = 3
NOWHERE = np.zeros((0, 3), np.float32)


class StairPerception:
    def __init__(self, settings: "Settings", segmenter: StairSegmenter | None = None) -> None:
        self._settings = settings.stairs
        # It takes in the corners of the view, and for a robot a whole staircase.
        self._radius = reach = max(
            1.5 * settings.mapping.max_range, 6.0 * settings.robot.continuous
        )
        self._robot, self._voxel = settings.robot, settings.mapping.voxel_size
        self._at_entrance = AT_ENTRANCE + 0.6 * settings.body.length
        # Noise makes a distant flight come and go, so then only a close view disproves it.
        self._forget_within = CLOSE if settings.sensing.depth_noise else reach - 2
        self._refusal = ""
        self._no_descent: str | None = None
        self._segmenter = segmenter
        self._check = StairCheck(settings.stairs, settings.body, settings.mapping.voxel_size)
        self._graph = WalkGraph()
        self._cue = LiftedCue(settings.mapping.max_range)
        self._entrances: list[Candidate] = []
        self._verified: list[Flight] = []
        self._traversal: Traversal | None = None
        self._unfinished: list[Candidate] = []  # entrances that the robot has not got far past

    def observe(
        self, frame: Frame, cue: StairCue, cells: Cells, decision: Decision | None = None
    ) -> StairReport:
        """The three calls below in one. On a robot each comes at its own rate."""
        self.update(cells)
        self.lift(frame, cue)
        return self.report(frame.id, frame.pose, decision)

    def update(self, cells: Cells) -> None:
        self._graph.apply(cells)

    def layers(self) -> Layers:
        return stair_layers(self._entrances, self._cue.rows())

    def restore(self, layers: Layers) -> None:
        self._entrances, cue = read_stair_layers(layers)
        self._cue.restore(cue)

    def lift(self, frame: Frame, cue: StairCue) -> None:
        probability = cue.probability if self._segmenter is None else self._segmenter.stairs(frame)
        self._cue.add(frame, probability > self._settings.cue_probability)

    def report(self, frame_id: int, pose: Pose, decision: Decision | None) -> StairReport:
        feet = pose.feet
        steps = self._check.steps(self._graph, feet, self._radius)

        if decision is not None and decision.flight is not None:
            promoted, frontier = self._traverse(decision.flight, steps, feet)
            return StairReport(frame_id, tuple(self._entrances), (), frontier, promoted, NOWHERE)
        rejected = self._end_traversal(feet)
        self._find_entrances(steps, pose)
        verified = tuple(flight.entrance() for flight in self._verified)
        entrances, refusal = tuple(self._entrances), self._refusal
        return StairReport(frame_id, entrances, verified, (), NOWHERE, rejected, refusal)

    def _find_entrances(self, steps: list[Riser], pose: Pose) -> None:
        """Replaces what was known of this floor nearby by what the map shows now."""
        feet = pose.feet
        if self._no_descent is None:  # the robot starts on level ground
            self._refusal = self._no_descent = blind_descent(pose, self._robot)
        offsets = np.reshape([entrance.position for entrance in self._entrances], (-1, 3)) - feet
        apart, is_level = np.hypot(*offsets[:, :2].T), np.abs(offsets[:, 2]) <= 0.1
        is_far = apart > self._radius + SAME_ENTRANCE
        far = list(compress(self._entrances, is_far))
        is_kept = ~is_far & ~(is_level & (apart <= self._forget_within))
        nearby = list(compress(self._entrances, is_kept))
        self._verified = []
        for flight in self._check.flights(steps, feet[2]):
            entrance = flight.entrance()
            nearby = [e for e in nearby if not _is_same(e, entrance)]
            if self._is_taken(flight):
                continue
            agreed = self._cue_agrees(flight)
            # Geometry alone is worth a closer look, if geometry alone can be enough.
            if agreed or self._settings.risers_without_cue:
                nearby.append(entrance)
            enough = 0 < self._settings.risers_without_cue <= len(flight.risers)
            near = plan_distance(entrance.position, feet) <= self._at_entrance
            if near and (agreed or enough or len(flight.risers) == 1):
                refusal = beyond_limits(flight.risers, pose, self._robot)
                refusal = refusal or (self._no_descent if flight.risers[0].rise < 0 else "")
                self._refusal = refusal or self._refusal
                self._verified += [] if refusal else [flight]
        self._entrances = far + nearby

    def _cue_agrees(self, flight: Flight) -> bool:
        """Two sightings under the stair mask, or one of a flight that is plain to see."""
        needed = 1 if len(flight.risers) >= STRONG_RISERS else 2
        sightings = self._cue.sightings(flight.edges)
        return bool((sightings >= needed).mean() >= self._settings.cue_share)

    def _is_taken(self, flight: Flight) -> bool:
        if any(_is_same(entrance, flight.entrance()) for entrance in self._unfinished):
            return False
        states = (self._graph.states[riser.cells] for riser in flight.risers)
        return all((riser != VoxelState.OCCUPIED).mean() > 0.5 for riser in states)

    def _traverse(
        self, entrance: Candidate, steps: list[Riser], feet: Floats
    ) -> tuple[Floats, tuple[Candidate, ...]]:
        if self._traversal is None:
            chosen = [f for f in self._verified if _is_same(f.entrance(), entrance)]
            if not chosen:
                return NOWHERE, ()
            self._traversal = Traversal(
                chosen[0], self._check, STOREY if self._robot.continuous else np.inf
            )
            self._entrances = [e for e in self._entrances if not _is_same(e, entrance)]
            self._unfinished = [e for e in self._unfinished if not _is_same(e, entrance)]
        self._traversal.extend(steps)
        cells = self._traversal.cells
        states = self._graph.states[cells]
        fresh = cells[(states != VoxelState.STAIR) & (states != VoxelState.UNKNOWN)]
        promoted = self._graph.positions[fresh]
        if self._robot.continuous:
            treads = whole_treads(self._traversal.risers, feet, self._voxel)
            turns = across_turns(
                self._graph, self._traversal.in_sight, feet, self._robot, self._voxel
            )
            promoted = np.vstack([promoted, treads, turns], dtype=np.float32)
        return promoted, self._traversal.frontier()

    def _end_traversal(self, feet: Floats) -> Floats:
        """Gives the cells of what has turned out to be no flight."""
        traversal, self._traversal = self._traversal, None
        if traversal is None:
            return NOWHERE
        if traversal.rise < self._settings.min_flight_rise:
            return self._graph.positions[traversal.cells]
        entrance = Flight((traversal.risers[0],)).entrance()
        if abs(feet[2] - entrance.position[2]) < traversal.rise / 2:
            self._unfinished.append(entrance)
        return NOWHERE


def _is_same(a: Candidate, b: Candidate) -> bool:
    return a.kind is b.kind and math.dist(a.position, b.position) < SAME_ENTRANCE
