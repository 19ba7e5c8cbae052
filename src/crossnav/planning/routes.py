"""The planner's copy of the walkable cells, with what moving has taught it, and routes on them."""

from typing import TYPE_CHECKING

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.mapping.key_index import grown
from crossnav.messages import Cells, Mode, Regions, TravelCosts, VoxelState
from crossnav.planning.search import Rules, Terrain, destinations, nearest_cell, search
from crossnav.storage.container import Layers
from crossnav.walk_graph import COLUMNS, DROP, OBSTACLE, WalkGraph

if TYPE_CHECKING:
    from crossnav.settings import Settings

NO_PATH = np.zeros((0, 3), np.float32)
TOO_NARROW = 10  # times as long is a way closed that a long body has twice not fitted through
LONGEST_SLOT, NOOK = 1.2, 0.3  # m, and square metres of roomy ground that are no way out
RISER_NOISE = 0.06  # m by which two cells may overstate the riser between them


class Routes:
    def __init__(self, settings: "Settings") -> None:
        self._settings, self._body = settings.planning, settings.body
        self._inflation = settings.inflation
        self._rules = {mode: _rules(settings, mode) for mode in Mode}
        self._may_squeeze = not settings.robot.continuous  # a bump costs a simulated agent little
        self._graph = WalkGraph()
        self._steps = 0
        self._refused_until = np.zeros(0, np.int64)
        self._walked = np.zeros(0, np.bool_)
        self._slots = np.zeros(0, np.bool_)  # ground round where the robot was wedged in
        self._felt = np.zeros((0, 4))  # points, and the step until which each counts
        self._terrain: Terrain | None = None
        self.stairs_refused = False

    def update(self, cells: Cells) -> None:
        self._graph.apply(cells)
        self._refused_until = grown(self._refused_until, self._graph.count)
        self._walked = grown(self._walked, self._graph.count)
        self._slots = grown(self._slots, self._graph.count)
        self._terrain = None

    def layers(self) -> Layers:
        """Where the robot has been, and so a body of its size fits."""
        return {"walked": self._walked[: self._graph.count].copy(), "body": self._size()}

    def restore(self, layers: Layers) -> None:
        """A map may have no such layers. Those of a smaller body are left out."""
        walked, body = layers.get("walked"), layers.get("body")
        if walked is None or body is None:
            if layers:
                raise CrossNavError("The routes lack the layer 'walked' or 'body'.")
        elif (walked.dtype, walked.ndim, body.dtype, body.shape) != (np.bool_, 1, float, (3,)):
            raise CrossNavError("The routes' layer 'walked' or 'body' has the wrong type or shape.")
        elif (body >= self._size()).all():
            self._walked, self._terrain = grown(walked.copy(), self._graph.count), None

    def _size(self) -> Floats:
        return np.array([self._body.radius, self._body.length, self._body.height])

    def count_step(self) -> None:
        self._steps, self._terrain = self._steps + 1, None
        self._felt = self._felt[self._felt[:, 3] > self._steps]

    def rules(self, mode: Mode) -> Rules:
        rules = self._rules[mode]
        return rules._replace(stairs=False, max_riser=0.0) if self.stairs_refused else rules

    def terrain(self) -> Terrain:
        if self._terrain is None:
            n = self._graph.count
            columns = [getattr(self._graph, name)[:n] for name in COLUMNS]
            refused = self._refused_until[:n] > self._steps
            self._terrain = Terrain._make([*columns, refused, self._walked[:n] | self._slots[:n]])
        return self._terrain

    def cell_at(self, point: Floats) -> int:
        radius, half_height = self._body.radius + 0.2, self._body.max_climb + 0.1
        return nearest_cell(self.terrain(), np.array(point, float), radius, half_height)

    def travel_costs(self, start: Floats, regions: Regions, mode: Mode) -> TravelCosts:
        terrain, rules, count = self.terrain(), self.rules(mode), len(regions.centres)
        result = TravelCosts(np.full(count, np.inf), np.zeros((count, 3)), self.stairs_refused)
        if (here := self.cell_at(start)) >= 0:
            costs, _ = search(terrain, rules, here, -1, here, 0.0)
            if self._may_squeeze and self._is_wedged(here, costs):
                self._allow_squeeze(here)
                terrain = self.terrain()
                costs, _ = search(terrain, rules, here, -1, here, 0.0)
            shapes = (regions.centres, regions.radii, regions.half_heights)
            cells = destinations(terrain, rules, costs, *(np.array(a, float) for a in shapes))
            reached = cells >= 0
            result.costs[reached] = costs[cells[reached]]
            result.places[reached] = terrain.positions[cells[reached]]
        return result

    def is_in_slot(self, cell: int) -> bool:
        return bool(self._slots[cell]) and self._is_tight(cell)

    def _is_tight(self, cell: int) -> bool:
        terrain = self.terrain()
        is_floor = terrain.states[cell] == VoxelState.OCCUPIED
        return bool(is_floor and terrain.distances[cell, OBSTACLE] < self._inflation)

    def _is_wedged(self, here: int, costs: Floats) -> bool:
        if not self._is_tight(here):
            return False
        roomy = self.terrain().distances[costs < np.inf, OBSTACLE] >= self._inflation
        return bool(roomy.sum() * self.rules(Mode.BASIC_EXPLORE).voxel ** 2 < NOOK)

    def _allow_squeeze(self, here: int) -> None:
        """A slot may be longer than the usual way out, and a refused step may have closed it.
        Drops keep their margin."""
        terrain = self.terrain()
        cells = self._cells_near(terrain.positions[here], LONGEST_SLOT)
        cells = cells[terrain.distances[cells, DROP] >= self.rules(Mode.BASIC_EXPLORE).drop_margin]
        self._slots[cells], self._refused_until[cells], self._terrain = True, 0, None

    def route(self, start: Floats, target: Floats, mode: Mode, slack: float) -> tuple[Ints, Floats]:
        """The path's cells, and the cost to the target from those within `slack` of being on it."""
        here, goal = self.cell_at(start), self.cell_at(target)
        if min(here, goal) < 0:
            return np.zeros(0, np.int64), np.zeros(0)
        costs, parents = search(self.terrain(), self.rules(mode), goal, here, here, slack)
        path = [here] if costs[here] < np.inf else []
        while path and path[-1] != goal:
            path.append(parents[path[-1]])
        return np.array(path, np.int64), costs

    def mark_walked(self, point: Floats, radius: float) -> None:
        self._walked[self._cells_near(point, radius)] = True
        self._terrain = None

    def refuse(self, point: Floats, radius: float, bumped: bool = False) -> None:
        """Only a bump closes the way that the robot came by, so doubt cannot lock it in."""
        cells = self._cells_near(point, radius)
        cells = cells if bumped else cells[~self._walked[cells]]
        ended = self._refused_until[cells]
        again = (
            not bumped and bool(self._body.length) and ((ended > 0) & (ended <= self._steps)).any()
        )
        steps = self._settings.refusal_steps * (TOO_NARROW if again else 1)
        self._refused_until[cells] = self._steps + steps
        self._terrain = None

    def feel(self, points: Floats) -> None:
        """Takes in an obstacle that the camera does not show."""
        until = np.full(len(points), self._steps + self._settings.refusal_steps)
        self._felt = np.vstack([self._felt, np.column_stack([points, until])])
        for point in points:
            self.refuse(point, 0.6 * self._inflation, bumped=True)

    def felt(self) -> Floats:
        return self._felt

    def _cells_near(self, point: Floats, radius: float) -> Ints:
        positions = self._graph.positions[: self._graph.count]
        strip = np.flatnonzero(np.abs(positions[:, 0] - np.float32(point[0])) <= radius)
        offsets = np.abs(positions[strip] - point)
        near = np.hypot(offsets[:, 0], offsets[:, 1]) < radius
        return strip[near & (offsets[:, 2] < 2 * self._body.max_climb)]


def _rules(settings: "Settings", mode: Mode) -> Rules:
    planning, robot, voxel = settings.planning, settings.robot, settings.mapping.voxel_size
    penalties = np.zeros(len(VoxelState))
    penalties[VoxelState.STAIR] = planning.stair_penalty
    penalties[VoxelState.STAIR_EXPANDED] = planning.expanded_penalty
    penalties[VoxelState.FAKE_STAIR] = planning.fake_stair_penalty
    climbs = robot.stairs or not robot.continuous
    max_riser = robot.max_riser + RISER_NOISE if robot.continuous else np.inf
    stairs = climbs and mode is not Mode.BASIC_EXPLORE
    return Rules(
        voxel=voxel,
        max_step=settings.body.max_step,
        max_riser=max_riser if stairs or not robot.continuous else 0.0,
        inflation=settings.inflation,
        # The ground may end anywhere in the last cell, and a stepping robot be anywhere in its own.
        drop_margin=settings.body.radius + (1.4 if robot.continuous else 1.9) * voxel,
        escape_radius=settings.body.forward_step + voxel,
        stairs=stairs,
        # A fixed camera never sees the treads' back parts on the way down.
        long_links=stairs and (mode is Mode.STAIR_EXPLORE or robot.continuous),
        penalties=penalties,
    )
