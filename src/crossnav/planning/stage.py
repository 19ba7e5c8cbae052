"""The planner stage: travel costs, paths, and the next discrete move."""

import math
from typing import TYPE_CHECKING

import numpy as np

from crossnav.actions import Action, Outcome
from crossnav.arrays import Floats, Ints
from crossnav.body import STEEP
from crossnav.geometry import heading, plan_distance
from crossnav.mapping.key_index import grown
from crossnav.messages import Cells, Command, Decision, Mode, Regions, TravelCosts, VoxelState
from crossnav.planning.search import Rules, Terrain, destinations, nearest_cell, search
from crossnav.planning.steering import aim_point, choose_step
from crossnav.sensing.frame import Pose
from crossnav.walk_graph import WalkGraph

if TYPE_CHECKING:
    from crossnav.settings import Settings

LEFT, RIGHT = Action.TURN_LEFT, Action.TURN_RIGHT
DITHERING = ([LEFT, RIGHT] * 2, [RIGHT, LEFT] * 2)
NO_PATH = np.zeros((0, 3), np.float32)


class Planner:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings.planning
        self._body = settings.body
        self._rules = {mode: _rules(settings, mode) for mode in Mode}
        self._graph = WalkGraph()
        self._steps = 0
        self._refused_until = np.zeros(0, np.int64)
        self._walked = np.zeros(0, np.bool_)
        self._turns: list[Action | None] = []  # the latest, on the way to a target
        self._last_step: tuple[Floats, Floats] | None = None  # its start and its intended end

    def update(self, cells: Cells) -> None:
        self._graph.apply(cells)
        self._refused_until = grown(self._refused_until, self._graph.count)
        self._walked = grown(self._walked, self._graph.count)

    def travel_costs(self, start: Floats, regions: Regions, mode: Mode) -> TravelCosts:
        terrain, rules = self._terrain(), self._rules[mode]
        count = len(regions.centres)
        result = TravelCosts(np.full(count, np.inf), np.zeros((count, 3)))
        if (here := self._cell_at(terrain, start)) >= 0:
            costs, _ = search(terrain, rules, here, -1, here, 0.0)
            shapes = (regions.centres, regions.radii, regions.half_heights)
            cells = destinations(terrain, rules, costs, *(np.array(a, float) for a in shapes))
            reached = cells >= 0
            result.costs[reached] = costs[cells[reached]]
            result.places[reached] = terrain.positions[cells[reached]]
        return result

    def path(self, start: Floats, target: Floats, mode: Mode) -> Floats:
        """The cells' positions from `start` to `target`; none if there is no way."""
        terrain = self._terrain()
        return terrain.positions[self._route(terrain, start, target, mode)[0]]

    def act(self, pose: Pose, decision: Decision) -> Command:
        self._steps += 1
        self._learn_from_step(pose)
        if decision.outcome is not None or decision.mode is Mode.IDLE:
            action = Action.FOUND if decision.outcome is Outcome.SUCCESS else Action.STOP
            return Command(decision.frame_id, action, NO_PATH)
        if decision.target is not None:
            return Command(decision.frame_id, *self._follow(pose, decision.target, decision))
        yaw = pose.yaw if decision.yaw is None else decision.yaw
        action = self._tilt(pose, decision.tilt) or self._turn(pose, yaw) or Action.TURN_LEFT
        return Command(decision.frame_id, action, NO_PATH)

    def _follow(self, pose: Pose, target: Floats, decision: Decision) -> tuple[Action, Floats]:
        terrain, rules = self._terrain(), self._rules[decision.mode]
        path, costs = self._route(terrain, pose.feet, target, decision.mode)
        if not len(path):
            return self._tilt(pose, STEEP) or Action.TURN_LEFT, NO_PATH
        aim = aim_point(terrain, rules, path, pose.feet.copy(), self._settings.lookahead)
        step = choose_step(terrain, rules, self._body, pose, path[0], costs, aim)
        turn = math.radians(self._body.turn_degrees)
        yaw = heading(aim - pose.feet) if step is None else pose.yaw + step.turns * turn
        end = pose.feet + self._body.forward_step * np.array([math.cos(yaw), math.sin(yaw), 0.0])
        action = self._turn(pose, yaw)
        self._turns = [*self._turns[-3:], action]
        if self._turns in DITHERING:  # the step looks safe only while it is out of view
            self._refuse(end)
        if action is None and step is not None and not step.unseen:
            action = self._tilt(pose, decision.tilt) or Action.FORWARD
        elif action is None:
            action = self._tilt(pose, STEEP)
        if action is None:  # even a look at it did not make the step safe
            self._refuse(end)
            action = self._tilt(pose, decision.tilt) or Action.TURN_LEFT
        if action is Action.FORWARD:
            self._last_step = (pose.feet, end)
        return action, terrain.positions[path]

    def _route(
        self, terrain: Terrain, start: Floats, target: Floats, mode: Mode
    ) -> tuple[Ints, Floats]:
        """The path's cells, and the cost to the target from the cells around the robot."""
        here, goal = self._cell_at(terrain, start), self._cell_at(terrain, target)
        if min(here, goal) < 0:
            return np.zeros(0, np.int64), np.zeros(0)
        slack = 2 * self._body.forward_step
        costs, parents = search(terrain, self._rules[mode], goal, here, here, slack)
        path = [here] if costs[here] < np.inf else []
        while path and path[-1] != goal:
            path.append(parents[path[-1]])
        return np.array(path, np.int64), costs

    def _terrain(self) -> Terrain:
        graph, n = self._graph, self._graph.count
        columns = (graph.positions, graph.states, graph.links, graph.distances)
        refused = self._refused_until[:n] > self._steps
        return Terrain._make([*(column[:n] for column in columns), refused, self._walked[:n]])

    def _cell_at(self, terrain: Terrain, point: Floats) -> int:
        half_height = self._body.max_climb + 0.1
        return nearest_cell(terrain, np.array(point, float), self._body.radius + 0.2, half_height)

    def _learn_from_step(self, pose: Pose) -> None:
        """A step that fell short met something that the map does not show."""
        if self._last_step is not None:
            start, end = self._last_step
            if plan_distance(start, pose.feet) < 0.3 * self._body.forward_step:
                self._refuse(end, bumped=True)
            else:
                self._walked[self._cells_near((start + pose.feet) / 2, 0.6)] = True
        self._last_step = None

    def _refuse(self, point: Floats, bumped: bool = False) -> None:
        """Only a bump closes the way that the robot came by, so doubt cannot lock it in."""
        cells = self._cells_near(point, 0.4)
        cells = cells if bumped else cells[~self._walked[cells]]
        self._refused_until[cells] = self._steps + self._settings.refusal_steps

    def _cells_near(self, point: Floats, steps: float) -> Ints:
        offsets = np.abs(self._graph.positions[: self._graph.count] - point)
        near = np.hypot(offsets[:, 0], offsets[:, 1]) < steps * self._body.forward_step
        return np.flatnonzero(near & (offsets[:, 2] < 2 * self._body.max_climb))

    def _turn(self, pose: Pose, yaw: float) -> Action | None:
        turns = self._body.turns(yaw - pose.yaw)
        return None if turns == 0 else Action.TURN_LEFT if turns > 0 else Action.TURN_RIGHT

    def _tilt(self, pose: Pose, tilt: float) -> Action | None:
        looks = self._body.looks(tilt - pose.tilt)
        return None if looks == 0 else Action.LOOK_UP if looks > 0 else Action.LOOK_DOWN


def _rules(settings: "Settings", mode: Mode) -> Rules:
    planning, voxel = settings.planning, settings.mapping.voxel_size
    penalties = np.zeros(len(VoxelState))
    penalties[VoxelState.STAIR] = planning.stair_penalty
    penalties[VoxelState.STAIR_EXPANDED] = planning.expanded_penalty
    penalties[VoxelState.FAKE_STAIR] = planning.fake_stair_penalty
    return Rules(
        voxel=voxel,
        max_step=settings.body.max_step,
        inflation=settings.inflation,
        # The ground may end anywhere in the last cell, and the robot be anywhere in its own.
        drop_margin=settings.body.radius + 1.9 * voxel,
        escape_radius=settings.body.forward_step + voxel,
        stairs=mode is not Mode.BASIC_EXPLORE,
        long_links=mode is Mode.STAIR_EXPLORE,
        penalties=penalties,
    )
