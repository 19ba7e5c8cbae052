"""Turns the navigator's cells into a plan of each floor that the robot walked on."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from crossnav.arrays import Bools, Floats, Ints
from crossnav.messages import Cells, VoxelState
from crossnav_bridge.scoring import EpisodeResult

LEVEL_TOLERANCE = 0.15  # metres within which a cell belongs to a floor
MIN_STOREY = 1.9  # metres between two floors; anything closer is a landing
MIN_FLOOR_AREA = 4.0  # square metres
MAX_FURNITURE_HEIGHT = 1.3
STAIR_STATES = (VoxelState.STAIR, VoxelState.STAIR_EXPANDED)


class KnownCells:
    """The navigator's cells, kept up to date from its changes."""

    def __init__(self) -> None:
        self._rows = np.zeros((0, 5), np.float32)  # x, y, z, state, distance to an obstacle

    def update(self, cells: Cells) -> None:
        if (missing := int(cells.ids.max(initial=-1)) + 1 - len(self._rows)) > 0:
            self._rows = np.pad(self._rows, ((0, 2 * missing), (0, 0)))
        rows = np.column_stack([cells.positions, cells.states, cells.distances[:, 0]])
        self._rows[cells.ids] = rows

    def present(self) -> tuple[Floats, Ints, Floats]:
        """Positions, states and distances to the nearest obstacle."""
        rows = self._rows[self._rows[:, 3] != VoxelState.UNKNOWN]
        return rows[:, :3], rows[:, 3].astype(np.uint8), rows[:, 4]


@dataclass(frozen=True)
class FloorPlan:
    """Masks, (rows along y, columns along x), of what is known of one floor."""

    ground: Bools
    edges: Bools  # ground beside a wall or another obstacle
    furniture: Bools


class Building:
    """The floors and the extent of a finished episode, for drawing any moment of it."""

    def __init__(self, final: KnownCells, result: EpisodeResult) -> None:
        self.trajectory = trajectory = np.concatenate([s.trajectory for s in result.stages])
        found = [[*s.found[:2], s.trajectory[-1][2]] for s in result.stages if s.found]
        finds = np.reshape(found, (-1, 3))
        positions = final.present()[0]
        spacing = np.diff(np.unique(positions[:, 0].round(3)))
        self.cell_size = round(float(spacing.min()), 3) if len(spacing) else 0.1
        self.levels = floor_levels(positions[:, 2], trajectory[:, 2], self.cell_size**2)
        ground = positions[self.on_a_floor(positions)]
        self.points = np.concatenate([ground, trajectory[:, :3], finds])
        anchor = positions[0, :2] if len(positions) else np.zeros(2)
        cells_before = np.ceil((anchor - self.points[:, :2].min(axis=0) + 0.4) / self.cell_size)
        self.corner = anchor - (cells_before + 0.5) * self.cell_size
        size = (self.points[:, :2].max(axis=0) + 0.4 - self.corner) / self.cell_size
        self.shape = (int(size[1]) + 1, int(size[0]) + 1)
        self._climb = KDTree(trajectory[~self.on_a_floor(trajectory), :3])

    def floor_of(self, heights: Floats) -> Ints:
        """The nearest floor to each height, from 0 for the lowest."""
        return np.abs(np.asarray(heights)[..., None] - self.levels).argmin(axis=-1)

    def floor_below(self, heights: Floats) -> Ints:
        """The floor that something at each height stands on or hangs above."""
        return np.maximum(np.searchsorted(self.levels - 2 * LEVEL_TOLERANCE, heights) - 1, 0)

    def plans(self, cells: KnownCells) -> tuple[list[FloorPlan], Floats, Bools]:
        """Each floor's plan; the cells of flights and landings; which of those are confirmed."""
        positions, states, clearance = cells.present()
        raised = ~self.on_a_floor(positions)
        confirmed = np.isin(states, STAIR_STATES)
        stairs = raised & confirmed
        stairs[raised] |= self._climb.query(positions[raised])[0] < 0.6
        plans = []
        for level in self.levels:
            rise = positions[:, 2] - level
            ground = np.abs(rise) <= LEVEL_TOLERANCE
            edges = ground & (clearance < 1.2 * self.cell_size)
            furniture = (rise > LEVEL_TOLERANCE) & (rise < MAX_FURNITURE_HEIGHT) & ~stairs
            plans.append(FloorPlan(*(self.mask(positions[m]) for m in (ground, edges, furniture))))
        return plans, positions[stairs], confirmed[stairs]

    def mask(self, positions: Floats) -> Bools:
        """A plan's mask that is set under each of the positions."""
        pixels = np.floor((positions[:, :2] - self.corner) / self.cell_size).astype(int)[:, ::-1]
        pixels = pixels[((pixels >= 0) & (pixels < self.shape)).all(axis=1)]
        mask = np.zeros(self.shape, bool)
        mask[pixels[:, 0], pixels[:, 1]] = True
        return mask

    def on_a_floor(self, points: Floats) -> Bools:
        return np.abs(points[:, 2] - self.levels[self.floor_of(points[:, 2])]) <= LEVEL_TOLERANCE


def floor_levels(cell_heights: Floats, walked_heights: Floats, cell_area: float) -> Floats:
    """The heights walked on that have the most ground around them, a storey apart; at least one."""
    candidates = np.unique(walked_heights.round(2))
    areas = np.array([(np.abs(cell_heights - z) < 0.07).sum() * cell_area for z in candidates])
    levels: list[float] = []
    for index in np.argsort(-areas, kind="stable"):
        apart = all(abs(candidates[index] - level) >= MIN_STOREY for level in levels)
        if not levels or (apart and areas[index] >= MIN_FLOOR_AREA):
            levels.append(float(candidates[index]))
    return np.sort(levels)
