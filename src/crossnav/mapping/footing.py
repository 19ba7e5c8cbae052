"""Ground that a fixed camera cannot see: under the robot, and in the blind ring at its start."""

import math

import numpy as np
from scipy import ndimage

from crossnav.arrays import Bools, Ints
from crossnav.body import Body
from crossnav.mapping.grid import DOUBTED, FREE, SUBDIVISIONS, VoxelGrid
from crossnav.sensing.frame import Frame

LEVEL = math.cos(math.radians(4))  # a body that leans more may be over a step
NARROWEST_STAIRWELL = 0.7  # m
RING = 1.3  # m from the start; a camera that sees no floor nearer than this is of no use
AT_START = 0.3  # m


class Footing:
    """It assumes ground only where nothing at all is known, and any view overrules it."""

    def __init__(self, grid: VoxelGrid, body: Body) -> None:
        self._grid, self._body = grid, body
        self._start: np.ndarray | None = None

    def assume(self, frame: Frame) -> Ints:
        """Gives the voxels that it made ground."""
        pose, size, body = frame.pose, self._grid.voxel_size, self._body
        is_first = self._start is None
        self._start = pose.feet if self._start is None else self._start
        if frame.map_from_base[2, 2] < LEVEL:
            return np.zeros((0, 3), np.int64)
        at_start = math.dist(pose.feet, self._start) < AT_START
        radius = RING + NARROWEST_STAIRWELL if at_start else body.turning_radius
        reach = math.ceil(radius / size) + 1
        feet = np.floor(pose.feet / size).astype(np.int64)
        voxels = np.moveaxis(np.mgrid[-reach : reach + 1, -reach : reach + 1, 0:1], 0, -1)[:, :, 0]
        voxels = voxels + feet
        east, north = np.moveaxis((voxels[..., :2] + 0.5) * size - pose.feet[:2], -1, 0)
        apart = np.hypot(east, north)
        # The robot is to be started with room to turn on the spot.
        wanted = apart <= body.turning_radius + size if is_first else apart < 0
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        wanted |= body.covers(cos * east + sin * north, cos * north - sin * east)

        below, here, above = (self._layer("evidence", voxels, dz) for dz in (-1, 0, 1))
        if at_start:
            level = wanted | self._level_ground(voxels, pose.feet[2])
            wanted |= _too_narrow_for_a_disc(~level, NARROWEST_STAIRWELL / 2 / size) & (
                apart < RING
            )
        ground = voxels[wanted & (below == 0) & (here == 0) & (above <= 0)]
        if len(ground):
            self._lay(ground, int((pose.feet[2] / size - feet[2]) * SUBDIVISIONS))
        return ground

    def _layer(self, name: str, voxels: Ints, up: int) -> Ints:
        index = self._grid.locate(voxels.reshape(-1, 3) + np.array([0, 0, up]))
        return getattr(self._grid, name)[index].reshape(voxels.shape[:2])

    def _level_ground(self, voxels: Ints, feet: float) -> Bools:
        level = np.zeros(voxels.shape[:2], np.bool_)
        for up in (-1, 0, 1):
            heights = voxels[..., 2] + up + self._layer("top", voxels, up) / SUBDIVISIONS
            flat = np.abs(heights * self._grid.voxel_size - feet) <= self._body.max_step
            surface, roofed = (self._layer("evidence", voxels, dz) > 0 for dz in (up, up + 1))
            level |= surface & flat & ~roofed
        return level

    def _lay(self, ground: Ints, top: int) -> None:
        grid = self._grid
        air = grid.locate(ground + np.array([0, 0, 1]))
        grid.evidence[air] = FREE
        index = grid.locate(ground)
        grid.evidence[index], grid.doubt[index] = 1, DOUBTED
        grid.top[index], grid.across[index] = min(top, SUBDIVISIONS - 1), SUBDIVISIONS // 2


def _too_narrow_for_a_disc(gaps: Bools, radius: float) -> Bools:
    centres = ndimage.distance_transform_edt(gaps) > radius
    return ndimage.distance_transform_edt(~centres) > radius if centres.any() else gaps
