"""What the referee knows about a scene: where the goals are, and on which floor."""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.perception.naming import category_name, goal_name
from crossnav_bridge.episodes import Episode
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.simulator import Instance, Simulator

SAME_FLOOR = 0.5  # metres of height within which two places are on one floor
START_TOLERANCE = 0.5  # metres that a start may lie from walkable ground


class GroundTruth:
    """Answers for one loaded scene. Viewpoints are worked out once, when first needed."""

    def __init__(self, simulator: Simulator, protocol: Protocol) -> None:
        self.simulator = simulator
        self.protocol = protocol
        self._viewpoints: dict[int, Floats] = {}

    def check(self, episode: Episode) -> None:
        """Raise unless the scene has the episode's goals, and ground to stand on at its start."""
        for goal in episode.goals:
            if not self.instances(goal):
                known = sorted({instance.category for instance in self.simulator.instances} - {""})
                raise CrossNavError(
                    f"{episode.scene_id} has no {goal!r}. Its categories are: "
                    f"{', '.join(known) or 'none (name the nodes of its objects <category>.<n>)'}."
                )
        self.simulator.reset(episode.position, episode.yaw)
        gap = np.linalg.norm(self.simulator.state[:3] - episode.position)
        if gap > START_TOLERANCE:
            raise CrossNavError(
                f"start_position is {gap:.2f} m from the walkable ground of {episode.scene_id}. "
                "Give the position of the feet, with y up."
            )

    def instances(self, goal: str) -> list[Instance]:
        """The objects that count for a goal, however it is written."""
        name = goal_name(goal)
        return [one for one in self.simulator.instances if category_name(one.category) == name]

    def camera_at(self, feet: Floats) -> Floats:
        return feet + np.array([0.0, 0.0, self.protocol.agent.camera_height])

    def viewpoints(self, instance: Instance) -> Floats:
        if id(instance) not in self._viewpoints:
            self._viewpoints[id(instance)] = self.simulator.viewpoints(instance).reshape(-1, 3)
        return self._viewpoints[id(instance)]

    def shortest_path(self, start: Floats, goal: str, episode: Episode) -> float:
        """The walkable length to the goal's nearest viewpoint, or inf. It may move the agent."""
        ends = episode.viewpoints.get(goal_name(goal))
        if ends is None:
            ends = np.concatenate([self._ends(instance) for instance in self.instances(goal)])
        return self._distance(start, ends)

    def can_reach(self, start: Floats, goal: str, *, on_its_floor: bool = False) -> bool:
        """Whether one can walk to a viewpoint at which declaring the goal would succeed."""
        for instance in self.instances(goal):
            ends = self.viewpoints(instance)
            ends = ends[self.protocol.success.near(self.camera_at(ends), instance)]
            if on_its_floor:
                ends = ends[np.abs(ends[:, 2] - start[2]) <= SAME_FLOOR]
            if math.isfinite(self._distance(start, ends)):
                return True
        return False

    def first_floor_change(self, start: Floats, goals: tuple[str, ...]) -> int | None:
        """The number, from 1, of the first goal with no reachable instance on the start's floor."""
        for number, goal in enumerate(goals, 1):
            if not self.can_reach(start, goal, on_its_floor=True):
                return number
        return None

    def _distance(self, start: Floats, ends: Floats) -> float:
        return float(self.simulator.shortest_path(start, ends)) if len(ends) else math.inf

    def _ends(self, instance: Instance) -> Floats:
        """Its viewpoints; without any, the walkable point nearest to its centre stands in."""
        if len(viewpoints := self.viewpoints(instance)):
            return viewpoints
        try:
            self.simulator.reset((instance.low + instance.high) / 2, 0.0)
        except CrossNavError:
            return viewpoints
        return np.array([self.simulator.state[:3]])
