"""The referee of one episode of discrete moves."""

from dataclasses import replace

import numpy as np

from crossnav.actions import Action, Outcome
from crossnav.arrays import Floats
from crossnav.sensing.frame import Observation
from crossnav_bridge.episodes import Episode
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.referee import Referee
from crossnav_bridge.simulator import Simulator


class EpisodeRun(Referee):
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
        super().__init__(episode, truth or GroundTruth(simulator, protocol))
        self._labels, self._colour = labels, colour or not labels
        self._begin_stage()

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
        stage.trajectory.append(self._state())

        if stage.outcome is None and any(r.holds(stage.trajectory) for r in self.protocol.stuck):
            stage.outcome = Outcome.STUCK
        return self._end_step(stage, spent=self.steps >= self.protocol.max_steps)

    def _state(self) -> Floats:
        return np.array(self.simulator.state, dtype=float)
