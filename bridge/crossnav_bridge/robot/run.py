"""The referee of one episode of a simulated robot."""

from crossnav.actions import Outcome
from crossnav.arrays import Floats
from crossnav.messages import Decision
from crossnav.settings import Settings
from crossnav_bridge.episodes import Episode
from crossnav_bridge.referee import Referee
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.scene_loader import SceneLoader

EPISODE_SECONDS = 1200.0  # simulated; shared by all the goals


class RobotRun(Referee):
    """Until `finished`, drive the `robot` to the `goal`, and `apply` each decision on the way."""

    def __init__(self, episode: Episode, scenes: SceneLoader, settings: Settings) -> None:
        super().__init__(episode, scenes.load(episode.scene_id, episode.furniture))
        world, start = scenes.world(episode.scene_id, episode.furniture), self.simulator.state[:3]
        self.robot = SimulatedRobot(world, settings, start, episode.yaw, seed=episode.id)
        self._begin_stage()

    def apply(self, decision: Decision) -> Outcome | None:
        """Gives the verdict if the current goal has ended."""
        stage, robot = self._stages[-1], self.robot
        self.steps += 1
        stage.trajectory.append(self._state())
        stage.seconds = round(robot.now - self._began, 3)
        stage.collisions = robot.collisions - self._collisions
        stage.entered_flight = robot.flight_steps > self._flight_steps
        if robot.fell:
            stage.outcome, stage.falls = Outcome.FELL, 1
        elif decision.outcome == Outcome.SUCCESS:
            self.simulator.reset(robot.state[:3], 0.0)  # for the line of sight
            self._judge(stage, decision.found)
        else:
            stage.outcome, stage.reason = decision.outcome, decision.reason
        return self._end_step(stage, spent=robot.now >= EPISODE_SECONDS)

    def _begin_stage(self) -> None:
        super()._begin_stage()
        self._stages[-1].seconds, self._stages[-1].entered_flight = 0.0, False
        robot = self.robot
        self._began, self._collisions = robot.now, robot.collisions
        self._flight_steps = robot.flight_steps

    def _state(self) -> Floats:
        return self.robot.state
