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
NOWHERE = np.zeros((0, 3))


class GroundTruth:
    """Answers for one loaded scene. Viewpoints are worked out once, when first needed."""

    def __init__(self, simulator: Simulator, protocol: Protocol) -> None:
        self.simulator = simulator
        self.protocol = protocol
        self._viewpoints: dict[int, Floats] = {}

    def check(self, episode: Episode) -> None:
        """Raise unless the scene has the episode's goals, and ground to stand on at its start."""
        for goal in episode.goals:
            if episode.absent and self.instances(goal):
                raise CrossNavError(f"{episode.scene_id} has a {goal!r}, so it is not absent.")
            if not (episode.absent or self.instances(goal)):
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

    def ends(self, goal: str, episode: Episode) -> Floats:
        """The goal's viewpoints: the episode file's, else the simulator's. It may move the agent.

        For an instance that has none, the walkable point nearest to its centre stands in.
        """
        name = goal_name(goal)
        if name in episode.viewpoints or name in episode.centres:
            seen = [episode.viewpoints.get(name, NOWHERE)]
            centres = list(episode.centres.get(name, NOWHERE))
        else:
            instances = self.instances(goal)
            seen = [self.viewpoints(one) for one in instances]
            centres = [(o.low + o.high) / 2 for o in instances if not len(self.viewpoints(o))]
        return np.concatenate([NOWHERE, *seen, *map(self._snap, centres)])

    def distance(self, start: Floats, ends: Floats) -> float:
        """The walkable length to the nearest of `ends`, or inf."""
        return float(self.simulator.shortest_path(start, ends)) if len(ends) else math.inf

    def can_reach(
        self, start: Floats, goal: str, *, on_its_floor: bool = False, known: Floats | None = None
    ) -> bool:
        """Whether one can walk to a viewpoint at which declaring the goal would succeed.

        `known` viewpoints save working them out, which in a scan takes thousands of renders.
        """
        for instance in self.instances(goal):
            ends = self.viewpoints(instance) if known is None else known
            ends = ends[self.protocol.success.near(self.camera_at(ends), instance)]
            if on_its_floor:
                ends = ends[np.abs(ends[:, 2] - start[2]) <= SAME_FLOOR]
            if math.isfinite(self.distance(start, ends)):
                return True
        return False

    def first_floor_change(
        self, start: Floats, goals: tuple[str, ...], viewpoints: dict[str, Floats] | None = None
    ) -> int | None:
        """The number, from 1, of the first goal with no reachable instance on the start's floor."""
        for number, goal in enumerate(goals, 1):
            known = (viewpoints or {}).get(goal_name(goal))
            here = self.can_reach(start, goal, on_its_floor=True, known=known)
            if self.instances(goal) and not here:
                return number
        return None

    def _snap(self, point: Floats) -> Floats:
        try:
            self.simulator.reset(point, 0.0)
        except CrossNavError:
            return NOWHERE
        return np.array([self.simulator.state[:3]])
