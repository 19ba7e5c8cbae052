"""The planner's discrete half: the next move of the benchmark's agent."""

import math
from typing import TYPE_CHECKING

import numpy as np

from crossnav.actions import Action
from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading, plan_distance
from crossnav.messages import Decision
from crossnav.planning.routes import NO_PATH, Routes
from crossnav.planning.steering import aim_point, choose_step
from crossnav.sensing.frame import Pose

if TYPE_CHECKING:
    from crossnav.settings import Settings

LEFT, RIGHT = Action.TURN_LEFT, Action.TURN_RIGHT
DITHERING = ([LEFT, RIGHT] * 2, [RIGHT, LEFT] * 2)
REFUSED, WALKED = 0.4, 0.6  # forward steps round a point


class Stepper:
    def __init__(self, settings: "Settings", routes: Routes) -> None:
        self._settings, self._body, self._routes = settings.planning, settings.body, routes
        self._turns: list[Action | None] = []  # the latest, on the way to a target
        self._last_step: tuple[Floats, Floats] | None = None  # its start and its intended end
        self._doubted = np.full(3, np.inf)  # the end of the last step that a look left unsafe

    def halt(self, pose: Pose) -> None:
        self._learn_from_step(pose)

    def act(self, pose: Pose, decision: Decision) -> tuple[Action, Floats]:
        self._learn_from_step(pose)
        if decision.yaw is None and decision.target is not None:
            return self._follow(pose, decision.target, decision)
        yaw = pose.yaw if decision.yaw is None else decision.yaw
        return self._tilt(pose, decision.tilt) or self._turn(pose, yaw) or LEFT, NO_PATH

    def _follow(self, pose: Pose, target: Floats, decision: Decision) -> tuple[Action, Floats]:
        routes, stride = self._routes, self._body.forward_step
        terrain, rules = routes.terrain(), routes.rules(decision.mode)
        path, costs = routes.route(pose.feet, target, decision.mode, 2 * stride)
        if not len(path):
            return self._tilt(pose, STEEP) or LEFT, NO_PATH
        aim = aim_point(terrain, rules, path, pose.feet.copy(), self._settings.lookahead)
        step = choose_step(terrain, rules, self._body, pose, path[0], costs, aim)
        turn = math.radians(self._body.turn_degrees)
        yaw = heading(aim - pose.feet) if step is None else pose.yaw + step.turns * turn
        end = pose.feet + stride * np.array([math.cos(yaw), math.sin(yaw), 0.0])
        action = self._turn(pose, yaw)
        self._turns = [*self._turns[-3:], action]
        if self._turns in DITHERING:  # the step looks safe only while it is out of view
            routes.refuse(end, REFUSED * stride)
        if action is None and step is not None and not step.unseen:
            action = self._tilt(pose, decision.tilt) or Action.FORWARD
        elif action is None:
            action = self._tilt(pose, STEEP)
        if action is None and step is not None and routes.is_in_slot(path[0]):
            action = Action.FORWARD  # the ground that stays unseen is under the slot's sides
        if action is None:  # even a look at it did not make the step safe
            # The second time, that the robot has walked there before no longer keeps it open.
            routes.refuse(end, REFUSED * stride, bumped=bool(np.allclose(end, self._doubted)))
            self._doubted = end
            action = self._tilt(pose, decision.tilt) or LEFT
        if action is Action.FORWARD:
            self._last_step = (pose.feet, end)
        return action, terrain.positions[path]

    def _learn_from_step(self, pose: Pose) -> None:
        """A step that fell short met something that the map does not show."""
        if self._last_step is not None:
            (start, end), stride = self._last_step, self._body.forward_step
            if plan_distance(start, pose.feet) < 0.3 * stride:
                self._routes.refuse(end, REFUSED * stride, bumped=True)
            else:
                self._routes.mark_walked((start + pose.feet) / 2, WALKED * stride)
        self._last_step = None

    def _turn(self, pose: Pose, yaw: float) -> Action | None:
        turns = self._body.turns(yaw - pose.yaw)
        return None if turns == 0 else LEFT if turns > 0 else RIGHT

    def _tilt(self, pose: Pose, tilt: float) -> Action | None:
        looks = self._body.looks(tilt - pose.tilt)
        return None if looks == 0 else Action.LOOK_UP if looks > 0 else Action.LOOK_DOWN
