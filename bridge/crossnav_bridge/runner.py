"""Runs episodes through `Navigator`, with no ROS."""

import traceback
from collections.abc import Callable

from crossnav.navigator import Navigator
from crossnav.perception.loading import load_object_models, load_stair_segmenter
from crossnav.settings import Settings
from crossnav_bridge.episode_run import EpisodeRun
from crossnav_bridge.episodes import Episode
from crossnav_bridge.evaluation import Evaluation, begin_episode
from crossnav_bridge.referee import Referee
from crossnav_bridge.robot.drive import Drive
from crossnav_bridge.robot.run import RobotRun
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_bridge.scoring import EpisodeResult

Watcher = Callable[[Referee], None]


class Player:
    """Loads the models once, and plays each episode with a new navigator."""

    def __init__(self, settings: Settings, scenes: SceneLoader) -> None:
        self._settings, self._scenes = settings, scenes
        self._models = load_object_models(settings.perception)
        self._segmenter = load_stair_segmenter(settings.perception)

    def play(self, episode: Episode, after_step: Watcher) -> EpisodeResult | str:
        """The episode's result, or the traceback of its crash."""
        play = self._drive if self._settings.robot.continuous else self._play
        try:
            return play(
                episode, Navigator(self._settings, self._models, self._segmenter), after_step
            )
        except Exception:
            return traceback.format_exc()

    def close(self) -> None:
        self._scenes.close()

    def _play(self, episode: Episode, navigator: Navigator, after_step: Watcher) -> EpisodeResult:
        return play_moves(
            begin_episode(episode, self._scenes, self._settings), navigator, after_step
        )

    def _drive(self, episode: Episode, navigator: Navigator, after_step: Watcher) -> EpisodeResult:
        run = RobotRun(episode, self._scenes, self._settings)
        drive = Drive(run.robot, navigator)
        while not run.finished:
            navigator.set_goal(run.goal)
            while run.apply(drive.step()) is None:
                after_step(run)
        return run.result()


def play_moves(run: EpisodeRun, navigator: Navigator, after_step: Watcher) -> EpisodeResult:
    while not run.finished:
        navigator.set_goal(run.goal)
        verdict = None
        while verdict is None:
            command = navigator.step(run.observe())
            decision = navigator.decision
            assert decision is not None
            verdict = run.apply(command.action, decision.found, decision.outcome)
            after_step(run)
    return run.result()


def run_here(evaluation: Evaluation) -> None:
    """Play the pending episodes one after another in this process."""
    player = Player(evaluation.settings, evaluation.scenes)
    with evaluation.progress:
        for episode in evaluation.pending:
            if episode.id in evaluation.results.finished:  # by another run into the folder
                evaluation.progress.advance()
                continue
            keep(evaluation, episode, player.play(episode, evaluation.show))


def keep(evaluation: Evaluation, episode: Episode, played: EpisodeResult | str) -> None:
    if isinstance(played, str):
        evaluation.fail(episode, played)
    else:
        evaluation.finish(played)
