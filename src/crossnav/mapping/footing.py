"""Ground that a fixed camera cannot see: under the robot, and in the blind ring round it."""

import math

import numpy as np
from numba import njit
from scipy import ndimage

from crossnav.arrays import Bools, Floats, Ints
from crossnav.body import Body
from crossnav.mapping.grid import BLOCK, DOUBTED, FREE, SUBDIVISIONS, VoxelGrid, Window
from crossnav.mapping.key_index import voxel_keys
from crossnav.sensing.frame import Frame

LEVEL = math.cos(math.radians(4))  # a body that leans more may be over a step
RING = 1.3  # m; a camera that sees no floor nearer than this is of no use
AT_START = 0.3  # m
START_GAP = 0.7  # m between seen ground and the robot's own; no stairwell is narrower
POCKET = 0.3  # m between seen ground and a wall; a wider one may hold a bin
AROUND_TREAD = np.array([(0, 0, up) for up in range(-3, 4)])
# What a column shows. Bare is air just over the floor's level, with no floor seen under it.
BLANK, BARE, GROUND, WALL, UNEVEN, ASSUMED = range(6)


class Footing:
    """It assumes ground only where nothing at all is known, and any view overrules it."""

    def __init__(self, grid: VoxelGrid, body: Body) -> None:
        self._grid, self._body = grid, body
        self._start: Floats | None = None

    def assume(self, frame: Frame) -> Ints:
        """Gives the voxels that it changed."""
        pose, size, body = frame.pose, self._grid.voxel_size, self._body
        is_first = self._start is None
        self._start = pose.feet if self._start is None else self._start
        if frame.map_from_base[2, 2] < LEVEL:
            return np.zeros((0, 3), np.int64)
        feet, reach = pose.feet / size, math.ceil((RING + START_GAP / 2) / size)
        corner = np.floor(feet).astype(np.int64) - np.array([reach, reach, 0])
        height, side = math.ceil(body.height / size), 2 * reach + 1
        low, high = corner + np.array([[0, 0, -1], [side, side, height]])
        window = self._grid.window(low, high)
        limits = (feet[2] % 1, body.max_step / size, body.max_climb / size, height)
        columns = _survey(window, corner - window.first * BLOCK, side, *limits)

        east, north = (np.ogrid[:side, :side][n] + corner[n] + 0.5 - feet[n] for n in (0, 1))
        cos, sin = size * math.cos(pose.yaw), size * math.sin(pose.yaw)
        apart = np.hypot(east, north) * size
        wanted = body.covers(cos * east + sin * north, cos * north - sin * east)
        if is_first:  # the robot is to be started with room to turn on the spot
            wanted |= apart <= body.turning_radius + size
        level, near = wanted | (columns == GROUND), apart < RING
        if math.dist(pose.feet, self._start) < AT_START:
            in_vain = _widened(columns == BARE, 1) & (
                apart > pose.blind_radius
            )  # it was looked for
            unsafe = in_vain | _widened(columns == UNEVEN, 2)
            wanted |= _too_narrow(~level, START_GAP / size) & near & ~unsafe
        if body.length:  # it cannot turn into a doorway and see what is just behind the jamb
            walls = _widened(columns == WALL, 1)  # with their insides
            wanted |= _pockets(level, columns, POCKET / size) & near & ~walls
        aired = _air_ground(window, corner - window.first * BLOCK, columns) + window.first * BLOCK
        x, y = np.nonzero(wanted & (columns <= BARE))
        ground = corner + np.column_stack([x, y, np.zeros_like(x)])
        if len(ground):
            self._lay(ground, int(feet[2] % 1 * SUBDIVISIONS))
        return np.vstack([ground, aired])

    def complete(self, treads: Floats) -> None:
        """Lays those points of a confirmed flight against which nothing that was seen speaks."""
        grid = self._grid
        voxels, first = np.unique(voxel_keys(treads, grid.voxel_size), axis=0, return_index=True)
        index = grid.locate((voxels[:, None] + AROUND_TREAD).reshape(-1, 3))
        below, here, above = np.split(grid.evidence[index].reshape(len(voxels), -1), [3, 4], axis=1)
        is_clear = (above <= 0).all(axis=1)
        air = grid.locate(voxels[is_clear & (here[:, 0] > 0)] + np.array([0, 0, 1]))
        grid.evidence[air] = FREE
        # Air under open risers looks the same as the void beside a flight, so neither is covered.
        fits = is_clear & (below >= 0).all(axis=1)
        blank = fits & ((here[:, 0] == 0) | (here[:, 0] < 0) & (below == 0).all(axis=1))
        tops = treads[first, 2].astype(float) / grid.voxel_size % 1 * SUBDIVISIONS
        self._lay(voxels[blank], tops[blank].astype(np.uint8))

    def _lay(self, ground: Ints, top: Ints | int) -> None:
        grid = self._grid
        air = grid.locate(ground + np.array([0, 0, 1]))
        grid.evidence[air] = FREE
        index = grid.locate(ground)
        grid.evidence[index], grid.doubt[index] = 1, DOUBTED
        grid.top[index], grid.across[index] = top, SUBDIVISIONS // 2


@njit(cache=True)
def _survey(
    window: Window, corner: Ints, side: int, feet: float, step: float, climb: float, height: int
) -> Ints:
    """What each column of a square shows. Heights are in voxels above the corner. Assumed ground
    does not count, so that assumptions cannot build on each other."""
    columns = np.full((side, side), BLANK, np.uint8)
    for i, j in np.ndindex(side, side):
        x, y = corner[0] + i, corner[1] + j
        for up in range(-1, height):
            z = corner[2] + up
            row = window.rows[x >> 3, y >> 3, z >> 3]
            known = window.evidence[row, x & 7, y & 7, z & 7] if row >= 0 else 0
            if known > 1:
                rise = up + window.top[row, x & 7, y & 7, z & 7] / SUBDIVISIONS - feet
                columns[i, j] = WALL if rise > climb else GROUND if abs(rise) <= step else UNEVEN
            elif (known == 1 or (known < 0 and up + 0.5 < feet)) and columns[i, j] == BLANK:
                columns[i, j] = ASSUMED if known == 1 else UNEVEN
            elif known < 0 and up - 0.5 < feet and columns[i, j] == BLANK:
                columns[i, j] = BARE
    return columns


@njit(cache=True)
def _air_ground(window: Window, corner: Ints, columns: Ints) -> Ints:
    """Frees the unknown voxel on each piece of level ground, and gives those. A low camera sees
    through it only if something far behind gives a reading."""
    aired = []
    for i, j in np.ndindex(columns.shape):
        x, y = corner[0] + i, corner[1] + j
        for z in range(corner[2] + 2, corner[2] - 1, -1) if columns[i, j] == GROUND else range(0):
            row, under = (
                window.rows[x >> 3, y >> 3, z >> 3],
                window.rows[x >> 3, y >> 3, z - 1 >> 3],
            )
            if under >= 0 and window.evidence[under, x & 7, y & 7, z - 1 & 7] > 0:
                if row >= 0 and window.evidence[row, x & 7, y & 7, z & 7] == 0:
                    window.evidence[row, x & 7, y & 7, z & 7] = FREE
                    aired.extend([x, y, z])
                break
    return np.array(aired, np.int64).reshape(-1, 3)


def _pockets(level: Bools, columns: Ints, width: float) -> Bools:
    """The narrow gaps that border on level ground, and nowhere on a sign of a drop or a step."""
    gaps, _ = ndimage.label(_too_narrow(~level & (columns != WALL), width))
    bare = ndimage.binary_opening(columns == BARE, np.ones((2, 2)))  # more than a view's edge
    brinks = bare | _widened(columns == UNEVEN, 2)
    return np.isin(gaps, np.setdiff1d(gaps[ndimage.binary_dilation(level)], [0, *gaps[brinks]]))


def _widened(columns: Bools, by: int) -> Bools:
    return ndimage.maximum_filter(columns, 2 * by + 1)


def _too_narrow(gaps: Bools, width: float) -> Bools:
    """The parts of the gaps that no disc of that width covers. Beyond the square all is gap."""
    if gaps.all():
        return ~gaps
    centres = ndimage.distance_transform_edt(gaps) > width / 2 + 0.5
    centres[[0, -1]] = centres[:, [0, -1]] = True
    return gaps & (ndimage.distance_transform_edt(~centres) > width / 2 + 0.5)
