"""What every referee of an episode does. It knows nothing of ROS or of the navigator."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from crossnav.actions import Outcome
from crossnav.arrays import Floats
from crossnav_bridge.commit import current_commit
from crossnav_bridge.episodes import Episode
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.scoring import EpisodeResult, StageResult


@dataclass
class Stage:
    goal: str
    trajectory: list[Floats] = field(default_factory=list)
    collisions: int = 0
    falls: int = 0
    outcome: Outcome | None = None
    found: Floats | None = None
    in_sight: bool | None = None
    seconds: float | None = None
    entered_flight: bool | None = None
    reason: str = ""


class Referee(ABC):
    """Keeps the stages of one episode, judges what is declared, and measures the result."""

    def __init__(self, episode: Episode, truth: GroundTruth) -> None:
        self.episode = episode
        self.simulator = truth.simulator
        self.protocol = truth.protocol
        self.steps = 0
        self._truth = truth
        self._stages: list[Stage] = []
        self._commit = current_commit()
        self._ends = {goal: truth.ends(goal, episode) for goal in episode.goals}
        self.simulator.reset(episode.position, episode.yaw)

    @abstractmethod
    def _state(self) -> Floats:
        """A copy of the true `[x, y, z, yaw]` at the feet."""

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

    def _end_step(self, stage: Stage, *, spent: bool) -> Outcome | None:
        """Go on to the next goal after a success, unless the budget is `spent`."""
        if stage.outcome == Outcome.SUCCESS and self.goal_number < len(self.episode.goals):
            self._begin_stage()
        if spent and not self.finished:
            self._stages[-1].outcome = Outcome.OUT_OF_STEPS
        return stage.outcome

    def _begin_stage(self) -> None:
        goal = self.episode.goals[len(self._stages)]
        self._stages.append(Stage(goal, [self._state()]))

    def _judge(self, stage: Stage, found: Floats | None) -> None:
        if found is None or not np.isfinite(found).all():
            raise ValueError(f"FOUND must come with a point, not {found}.")
        feet, rule = self._state()[:3], self.protocol.success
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

    def _measure(self, stage: Stage) -> StageResult:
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
            seconds=stage.seconds,
            entered_flight=stage.entered_flight,
            reason=stage.reason,
            trajectory=poses.round(4).tolist(),
        )
