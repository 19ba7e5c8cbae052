"""Draws the places where a robot's episodes may start."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from crossnav.arrays import Floats
from crossnav.settings import Settings
from crossnav_bridge.embedded.geometry import area_vectors
from crossnav_bridge.ground_truth import SAME_FLOOR, GroundTruth
from crossnav_bridge.robot.contact import Shape
from crossnav_bridge.robot.room import has_room
from crossnav_bridge.robot.world import FLIGHT, World

NEAR = 2.0  # metres of walking to the top of a flight
TRIES = 200  # points looked at for each one that is wanted
LEVEL = 0.01  # metres


class RobotStarts:
    """Random points of the floors where the body has room to turn."""

    def __init__(
        self, truth: GroundTruth, world: World, settings: Settings, near_stairs: bool
    ) -> None:
        self._truth, self._world, self._shape = truth, world, Shape.of(settings)
        self.near_stairs = near_stairs

    def draw(self, count: int, seed: int) -> Iterator[Floats]:
        points = self._truth.simulator.random_points(count * TRIES, seed)
        near = self._near_tops(points) if self.near_stairs else points
        return islice((p for p in near if has_room(self._world.terrain, self._shape, p)), count)

    def _near_tops(self, points: Floats) -> Iterator[Floats]:
        tops = flight_tops(self._world)
        gaps = points[:, None] - tops
        close = (np.linalg.norm(gaps, axis=-1) <= NEAR) & (np.abs(gaps[..., 2]) <= SAME_FLOOR)
        for index in np.flatnonzero(close.any(axis=1)):
            if self._truth.distance(points[index], tops[close[index]]) <= NEAR:
                yield points[index]


def flight_tops(world: World) -> Floats:
    """The middle of the highest level face of each `stairs.<n>`, (N, 3)."""
    geometry, tops = world.geometry, []
    for owner in np.flatnonzero(np.array(geometry.categories) == FLIGHT):
        triangles = geometry.triangles[geometry.owners == owner]
        treads = triangles[np.ptp(triangles[..., 2], axis=1) < LEVEL]
        treads = treads[area_vectors(treads)[:, 2] != 0]
        if len(treads):
            highest = treads[treads[:, 0, 2] > treads[..., 2].max() - LEVEL]
            tops.append(highest.mean(axis=(0, 1)))
    return np.array(tops, float).reshape(-1, 3)
