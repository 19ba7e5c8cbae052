"""The referee of one episode. It knows nothing of ROS or of the navigator."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from crossnav.actions import Action, Outcome
from crossnav.arrays import Floats
from crossnav.sensing.frame import Observation
from crossnav_bridge.commit import current_commit
from crossnav_bridge.episodes import Episode
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.scoring import EpisodeResult, StageResult
from crossnav_bridge.simulator import Simulator


@dataclass
class _Stage:
    goal: str
    trajectory: list[Floats] = field(default_factory=list)
    collisions: int = 0
    falls: int = 0
    outcome: Outcome | None = None
    found: Floats | None = None
    in_sight: bool | None = None


class EpisodeRun:
    """Shows an agent the scene, makes its moves and judges them.

    Until `finished`, tell the agent the `goal`, then `observe` and `apply` its answer until that
    gives a verdict. Then take the `result`. `runner.Player` does so with a Navigator.

    With `labels`, observations carry true labels and no colour, unless `colour` asks for it.
    Pass `truth` to share the scene's viewpoints between episodes.
    """

    def __init__(
        self,
        episode: Episode,
        simulator: Simulator,
        protocol: Protocol,
        *,
        labels: bool = False,
        colour: bool = False,
        truth: GroundTruth | None = None,
    ) -> None:
        self.episode = episode
        self.simulator = simulator
        self.protocol = protocol
        self.steps = 0
        self._labels, self._colour = labels, colour or not labels
        self._truth = truth or GroundTruth(simulator, protocol)
        self._stages: list[_Stage] = []
        self._commit = current_commit()
        self._ends = {goal: self._truth.ends(goal, episode) for goal in episode.goals}
        simulator.reset(episode.position, episode.yaw)
        self._begin_stage()

    @property
    def goal(self) -> str:
        """The current goal's text. The next one stays hidden until this one is reached."""
        return self._stages[-1].goal

    @property
    def goal_number(self) -> int:
        """The place of the current goal in the episode, from 1."""
        return len(self._stages)

    @property
    def finished(self) -> bool:
        return self._stages[-1].outcome is not None

    def observe(self, frame_id: int | None = None) -> Observation:
        """What the camera sees now. Its id is the count of steps so far, unless one is given."""
        frame_id = self.steps if frame_id is None else frame_id
        seen = self.simulator.observe(frame_id, colour=self._colour, labels=self._labels)
        if self.protocol.depth is None:
            return seen
        return replace(seen, depth=self.protocol.depth.clip(np.asarray(seen.depth, np.float32)))

    def apply(
        self, action: Action, found: Floats | None = None, outcome: Outcome | None = None
    ) -> Outcome | None:
        """Take one step. Gives the referee's verdict if the step ended the current goal.

        `found` is the point reported with FOUND; `outcome` is the agent's reason for a STOP.
        """
        if self.finished:
            raise RuntimeError("The episode is over.")
        stage = self._stages[-1]
        if action == Action.FOUND:
            self._judge(stage, found)
        elif action == Action.STOP:
            if outcome == Outcome.SUCCESS:
                raise ValueError("A success must be declared with FOUND.")
            stage.outcome = outcome
        else:
            motion = self.simulator.act(action)
            stage.collisions += int(motion.collided)
            stage.falls += int(motion.fell)
        self.steps += 1
        stage.trajectory.append(np.array(self.simulator.state, dtype=float))

        if stage.outcome is None and any(r.holds(stage.trajectory) for r in self.protocol.stuck):
            stage.outcome = Outcome.STUCK
        if stage.outcome == Outcome.SUCCESS and self.goal_number < len(self.episode.goals):
            self._begin_stage()
        if not self.finished and self.steps >= self.protocol.max_steps:
            self._stages[-1].outcome = Outcome.OUT_OF_STEPS
        return stage.outcome

    def result(self) -> EpisodeResult:
        """The finished episode, with its shortest paths."""
        if not self.finished:
            raise RuntimeError("The episode is not over.")
        start = self._stages[0].trajectory[0][:3]
        return EpisodeResult(
            id=self.episode.id,
            scene=self.episode.scene_id,
            goals=self.episode.goals,
            first_floor_change=self._truth.first_floor_change(
                start, self.episode.goals, self.episode.viewpoints
            ),
            listed_cross_floor=self.episode.cross_floor,
            commit=self._commit,
            stages=tuple(self._measure(stage) for stage in self._stages),
        )

    def _begin_stage(self) -> None:
        goal = self.episode.goals[len(self._stages)]
        self._stages.append(_Stage(goal, [np.array(self.simulator.state, dtype=float)]))

    def _judge(self, stage: _Stage, found: Floats | None) -> None:
        if found is None or not np.isfinite(found).all():
            raise ValueError(f"FOUND must come with a point, not {found}.")
        feet, rule = self.simulator.state[:3], self.protocol.success
        stage.found = np.array(found, dtype=float)
        instances = self._truth.instances(stage.goal)
        stage.outcome, reached = rule.judge(self._truth.camera_at(feet), stage.found, instances)
        if rule.viewpoint is not None:
            if self._truth.distance(feet, self._ends[stage.goal]) <= rule.viewpoint:
                stage.outcome, reached = Outcome.SUCCESS, reached or instances
            elif reached:
                stage.outcome, reached = Outcome.DECLARED_TOO_FAR, []
        if reached:
            stage.in_sight = any(self.simulator.in_sight(instance) for instance in reached)

    def _measure(self, stage: _Stage) -> StageResult:
        assert stage.outcome is not None
        poses = np.array(stage.trajectory)
        shortest = self._truth.distance(poses[0, :3], self._ends[stage.goal])
        walked = np.linalg.norm(np.diff(poses[:, :3], axis=0), axis=1).sum()
        return StageResult(
            goal=stage.goal,
            outcome=stage.outcome,
            steps=len(poses) - 1,
            path_length=round(float(walked), 4),
            shortest_path=round(shortest, 4) if math.isfinite(shortest) else None,
            collisions=stage.collisions,
            falls=stage.falls,
            found=None if stage.found is None else stage.found.round(4).tolist(),
            in_sight=stage.in_sight,
            trajectory=poses.round(4).tolist(),
        )
