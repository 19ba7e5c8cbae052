"""The planner's continuous half: a short path at each decision, and velocities in between."""

import math
from typing import TYPE_CHECKING

import numpy as np

from crossnav.actions import Action, Velocity
from crossnav.arrays import Floats, Ints
from crossnav.driving.follower import Follower
from crossnav.driving.goals import FACE, TRAVEL, VIEW, Goal
from crossnav.driving.lattice import search_poses
from crossnav.driving.smoothing import SPACING, smoothed
from crossnav.driving.stair_mode import StairMode
from crossnav.driving.surroundings import (
    CLEARANCE,
    RISER_MARGIN,
    TO_RISER,
    Surroundings,
    points_round,
    rooms_along,
    surroundings,
)
from crossnav.driving.touch import touched
from crossnav.driving.traction import Traction
from crossnav.driving.trail import Trail
from crossnav.geometry import plan_distance, wrap
from crossnav.messages import Decision, Mode
from crossnav.planning.routes import NO_PATH, Routes
from crossnav.sensing.frame import Pose
from crossnav.walk_graph import UNSEEN

if TYPE_CHECKING:
    from crossnav.settings import Settings

SLACK = 4.0  # m of cost by which the footprint's path may stray from the best one for a point
PLAN_LIFE = 3  # decision periods
JUMP = 0.25  # m between two poses in a row, which only the localisation can move
AT_GATE = 0.15, math.radians(15)  # from the last pose before a flight, to ask for stair mode
ONWARD, LANDING = 1.0, 2.0  # m of path, and of route, that must be level for stair mode to end
BLOCKED_STEPS, PEEK_STEPS, SQUEEZE_STEPS, SHORT_RETREAT, LONG_RETREAT = 3, 15, 25, 6, 20
WEDGED, TIGHT = 0.01, 0.07  # m of clearance
WALKED = 0.2  # m round the robot at each decision
NO_POSES = np.zeros((0, 3))
NO_COSTS = np.zeros(0)


class Driver:
    def __init__(self, settings: "Settings", routes: Routes) -> None:
        self._robot, self._body, self._routes = settings.robot, settings.body, routes
        self._settings = settings
        self._follower, self._traction = Follower(settings.body, settings.robot), Traction()
        self.stair_mode = StairMode()
        self._mode: Mode | None = None  # of the plan; None when there is none
        self._planned_at: float | None = None
        self._last: tuple[float, Floats] | None = None  # the time and the feet at the last call
        self._cell = -1
        self._more_steps = False  # so stair mode lasts over a landing between two flights
        self._trail = Trail()
        self._blocked_steps = self._retreat_steps = self._squeeze_steps = 0
        self._peek: tuple[Goal, int] | None = None  # and the steps that it has left
        self._peeked: list[tuple[float, float]] = []

    def halt(self, pose: Pose) -> None:
        """Ends a search. A robot that stands on stairs keeps stair mode."""
        self._mode = self._peek = None
        self._peeked.clear()
        self._more_steps = False
        self._routes.stairs_refused = self.stair_mode.refused = False
        if self.stair_mode.wanted and (cell := self._routes.cell_at(pose.feet)) >= 0:
            here = _flat(pose.feet, pose.yaw)
            self._keep_to_stair_mode(self._around(here, Mode.STAIR_EXPLORE), cell, here[None])

    def act(self, pose: Pose, decision: Decision) -> tuple[Action, Floats]:
        self._routes.stairs_refused = self.stair_mode.refused
        # A robot with a foot on a riser must be able to go on, whatever the policy is at.
        self._mode = Mode.STAIR_EXPLORE if self.stair_mode.granted else decision.mode
        self._planned_at, self._cell = None, self._routes.cell_at(pose.feet)
        self._follower.follow(NO_POSES)
        self._more_steps = decision.flight is not None
        self._squeeze_steps = max(self._squeeze_steps - 1, 0)
        if self._cell < 0:
            return Action.FORWARD, NO_PATH
        self._routes.mark_walked(pose.feet, WALKED)
        around = self._around(_flat(pose.feet, pose.yaw), self._mode)
        if (asked := self._traction.take_stall()) is not None:
            self._after_stall(around, pose, asked)
            return Action.FORWARD, NO_PATH
        travels = decision.yaw is None
        if self._retreats(around, travels):
            return Action.FORWARD, NO_PATH
        if travels and decision.target is not None:
            route, costs = self._routes.route(pose.feet, decision.target, self._mode, SLACK)
            if len(route):
                heights = around.terrain.positions[route[: round(LANDING / around.rules.voxel)], 2]
                self._more_steps |= bool(np.ptp(heights) > self._body.max_step)
                self._travel(around, pose, route, costs)
            return Action.FORWARD, around.terrain.positions[route]
        self._peek = None
        if self.stair_mode.granted:
            self._is_blocked()
        if decision.target is not None:
            self._pursue(around, _view(pose, decision.target))
        elif decision.yaw is not None:
            self._pursue(around, Goal(FACE, NO_COSTS, yaw=float(decision.yaw)))
        return Action.FORWARD, NO_PATH

    def drive(self, now: float, feet: Floats, yaw: float) -> Velocity | None:
        robot, follower, pose = self._robot, self._follower, _flat(feet, yaw)
        then, before = self._last or (now, feet)
        seconds, self._last = min(max(now - then, 0.0), 2 / robot.control_rate), (now, feet)
        self._planned_at = now if self._planned_at is None else self._planned_at
        is_fresh = 0 <= now - self._planned_at <= PLAN_LIFE * robot.decision_period
        if not is_fresh or math.dist(feet, before) > JUMP + robot.max_speed * abs(now - then):
            self._mode = None
        if self._mode is None and follower.velocity == Velocity():
            return None
        if self._cell >= 0 and not self._routes.terrain().states[self._cell]:
            self._cell = self._routes.cell_at(feet)
        if self._mode is None or self._cell < 0:
            return follower.brake(seconds)
        around = self._around(pose, self._mode)
        velocity = follower.steer(around, self._cell, pose, seconds)
        self._traction.record(now, pose, velocity)
        if self._body.length and not self._retreat_steps:
            self._trail.record(pose)
        return velocity

    def _retreats(self, around: Surroundings, travels: bool) -> bool:
        """A long body that is wedged, or that cannot find its way out of a nook, backs out the
        way that it came."""
        here, trail = np.array(around.robot), self._trail
        trail.note(here, travels)
        self._retreat_steps = max(self._retreat_steps - 1, 0)
        if self._body.length and not self._retreat_steps:
            clearance = rooms_along(around, self._cell, here[None])[0, CLEARANCE]
            if clearance < WEDGED and trail.stands():
                self._retreat_steps = SHORT_RETREAT
            elif clearance < TIGHT and not around.on_flight and trail.lingers():
                self._retreat_steps = LONG_RETREAT
        if self._retreat_steps:
            trail.start_afresh()
            path = self._keep_to_stair_mode(around, self._cell, trail.way_back(here))
            self._follower.follow(path, retraces=True)
        return self._retreat_steps > 0

    def _travel(self, around: Surroundings, pose: Pose, route: Ints, costs: Floats) -> None:
        """Where the footprint gets no farther, it looks at the unseen ground that is in its way.
        If that does not help, the route is closed there."""
        if self._peek is not None:
            goal, steps = self._peek
            self._peek = (goal, steps - 1) if steps and self._pursue(around, goal) else None
            return
        self._pursue(around, Goal(TRAVEL, costs))
        if not self._is_blocked():
            return
        ahead = around.terrain.positions[route[: round(1.2 / around.rules.voxel)]]
        if (unseen := self._unseen_beside(around, ahead)) is not None:
            self._peek = (_view(pose, unseen), PEEK_STEPS)
        elif len(ahead) > 4 and not around.on_flight:  # a flight has no other route
            self._routes.refuse(ahead[4], 2 * around.rules.voxel)

    def _is_blocked(self) -> bool:
        """Whether the robot has stood for a while. A long body first tries with less margin."""
        waits = self.stair_mode.wanted != self.stair_mode.granted
        stands = math.hypot(*self._follower.velocity) < 0.05 and not waits
        self._blocked_steps = self._blocked_steps + 1 if stands else 0
        if self._blocked_steps < BLOCKED_STEPS:
            return False
        self._blocked_steps = 0
        if self._body.length and not self._squeeze_steps:
            self._squeeze_steps = SQUEEZE_STEPS
            return False
        return True

    def _pursue(self, around: Surroundings, goal: Goal) -> bool:
        """Plans for the goal, and says whether there is any way to go."""
        poses, reached = search_poses(around, self._cell, goal, self._follower.sidesteps)
        x, y, yaw = poses[-1]
        wanted = math.atan2(goal.y - y, goal.x - x) if goal.kind == VIEW else goal.yaw
        if goal.kind != TRAVEL and reached and self._body.length:
            exact = np.vstack([poses, [x, y, wanted]])
            poses = exact if rooms_along(around, self._cell, exact)[-1, CLEARANCE] >= 0 else poses
        path = self._keep_to_stair_mode(around, self._cell, smoothed(around, self._cell, poses))
        self._follower.follow(path, None if goal.kind == TRAVEL else wanted)
        return len(path) > 3 or (not self._body.length and abs(wrap(wanted - yaw)) > 0.2)

    def _keep_to_stair_mode(self, around: Surroundings, cell: int, path: Floats) -> Floats:
        """The path as far as it may be followed. Its last pose before a riser is as square to the
        flight as the room there allows, and that is where stair mode is asked for."""
        if not around.rules.stairs:
            return path
        on_stairs = np.flatnonzero(rooms_along(around, cell, path)[:, TO_RISER] < RISER_MARGIN)
        if not self._more_steps and (not len(on_stairs) or on_stairs[0] * SPACING > ONWARD):
            self.stair_mode.release()
        if self.stair_mode.granted or not len(on_stairs):
            return path
        path = path[: max(on_stairs[0], 1)]
        turn = abs(path[-1, 2] - path[0, 2]) if self._body.length else 0.0
        if plan_distance(path[-1], path[0]) < AT_GATE[0] and turn < AT_GATE[1]:
            self.stair_mode.request()
        return path

    def _unseen_beside(self, around: Surroundings, route: Floats) -> Floats | None:
        points = points_round(around, self._cell)
        points = points[points[:, 2] == UNSEEN, :2]
        for place in self._peeked:
            points = points[np.linalg.norm(points - place, axis=1) > 0.3]
        apart = np.linalg.norm(points[:, None] - route[:, :2], axis=2).min(axis=1, initial=np.inf)
        if not len(points) or apart.min() > self._body.turning_radius + 0.1:
            return None
        self._peeked = [*self._peeked[-20:], tuple(points[apart.argmin()])]
        return points[apart.argmin()]

    def _after_stall(self, around: Surroundings, pose: Pose, asked: Velocity) -> None:
        """Marks what stopped the robot. A long body that is wedged also backs out."""
        self._routes.feel(touched(around, self._cell, pose, asked))
        if self._body.length:
            self._retreat_steps = 0 if self._retreat_steps else SHORT_RETREAT

    def _around(self, pose: Floats, mode: Mode) -> Surroundings:
        on_flight, squeezed = self.stair_mode.granted, self._squeeze_steps > 0
        return surroundings(self._routes, mode, self._settings, pose, on_flight, squeezed)


def _flat(feet: Floats, yaw: float) -> Floats:
    return np.array([feet[0], feet[1], yaw])


def _view(pose: Pose, point: Floats) -> Goal:
    x, y = float(point[0]), float(point[1])
    return Goal(VIEW, NO_COSTS, x=x, y=y, nearest=pose.blind_radius + 0.1)
