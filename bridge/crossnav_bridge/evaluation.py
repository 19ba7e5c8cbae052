"""One job from start to end: what `crossnav eval` and the bridge node share."""

import os
from pathlib import Path
from typing import Any

from crossnav.errors import CrossNavError
from crossnav.perception.model_set import read_model_set
from crossnav.settings import Settings
from crossnav_bridge.episode_run import EpisodeRun
from crossnav_bridge.episodes import (
    Episode,
    fingerprint,
    load_episodes,
    with_cross_floor_ids,
    with_goals,
)
from crossnav_bridge.job import Job
from crossnav_bridge.job_settings import job_settings
from crossnav_bridge.progress import ProgressDisplay, describe, print_summary
from crossnav_bridge.protocol import Protocol, load_protocol
from crossnav_bridge.referee import Referee
from crossnav_bridge.results import Results
from crossnav_bridge.robot.run import RobotRun
from crossnav_bridge.scene_loader import SceneLoader, group_by_scene
from crossnav_bridge.scoring import EpisodeResult


class Evaluation:
    """Checks the job, hands out the episodes still to run, and keeps their results.

    Building it raises CrossNavError for any fault in the job. The bridge node uses it so:

    ```
    evaluation = Evaluation(Job.from_arguments(parameters), graph=True)
    with evaluation.progress:
        for episode in evaluation.pending:
            run = evaluation.begin(episode)
            while not run.finished:        # see EpisodeRun; with job.record, feed a Recorder too
                ...
                evaluation.show(run)
            evaluation.finish(run.result())    # or, after a crash: evaluation.fail(episode, text)
    status = evaluation.conclude()
    ```
    """

    def __init__(self, job: Job, *, graph: bool, robot: str | None = None) -> None:
        self.job = job
        self.protocol = load_protocol(job.protocol)
        self.settings = job_settings(job, graph=graph, robot=robot)
        self.scenes = SceneLoader(job.scene_folder, self.protocol, job.habitat)
        episodes = load_episodes(job.episodes)
        if job.goals:
            episodes = with_goals(episodes, job.goals)
        if job.cross_floor_ids:
            episodes = with_cross_floor_ids(episodes, job.cross_floor_ids)
        origin = _origin(job, self.settings, self.protocol, graph)
        origin["robot"] = robot and Path(robot).stem
        self.results = Results(job.out, {"episode_set": fingerprint(episodes), **origin})
        wanted = episodes[: job.limit]
        groups = group_by_scene([one for one in wanted if one.id not in self.results.finished])
        self.pending = [episode for group in groups for episode in group]
        try:
            self._check(groups)
        except BaseException:
            self.scenes.close()
            raise
        self.progress = ProgressDisplay("Episodes", len(self.pending))
        if done := len(wanted) - len(self.pending):
            self.progress.say(f"{done} of {len(wanted)} episodes are already done in {job.out}.")

    def begin(self, episode: Episode) -> EpisodeRun:
        return begin_episode(episode, self.scenes, self.settings, colour=self.job.record)

    def show(self, run: Referee) -> None:
        """Call after each step."""
        goal = f"goal {run.goal_number} of {len(run.episode.goals)} ({run.goal})"
        self.progress.status(f"episode {run.episode.id}, step {run.steps}, {goal}")

    def finish(self, result: EpisodeResult) -> None:
        self.results.add(result)
        self.progress.advance(describe(result))

    def fail(self, episode: Episode, traceback: str) -> None:
        """Record a crash, which is never a navigation failure."""
        self.results.add_error(episode.id, f"{episode}\n{traceback}")
        cause = traceback.strip().rpartition("\n")[2]
        self.progress.advance(f"episode {episode.id} in {episode.scene_id} crashed: {cause}")

    def conclude(self) -> int:
        """Print the table, and give the exit status."""
        self.scenes.close()
        self.results.write_summary()
        print_summary(self.results.summary())
        print(f"Results are in {self.job.out}.", flush=True)
        crashed = [one.id for one in self.pending if one.id not in self.results.finished]
        if crashed:
            self.progress.say(
                f"Error: {len(crashed)} of {len(self.pending)} episodes did not finish and are not "
                f"scored. See {self.results.error_file(crashed[0]).parent}; a re-run retries them."
            )
        return 1 if crashed else 0

    def _check(self, groups: list[list[Episode]]) -> None:
        if self.job.scenes and not self.job.scenes.is_dir():
            raise CrossNavError(f"There is no folder of scenes at {self.job.scenes}.")
        out = self.job.out.absolute()
        existing = next(folder for folder in (out, *out.parents) if os.path.exists(folder))
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise CrossNavError(f"Cannot write results: {existing} is not a writable folder.")
        with ProgressDisplay("Checking scenes", len(groups)) as progress:
            for group in reversed(groups):  # which leaves the first one loaded
                progress.status(group[0].scene_id)
                for episode in group:
                    try:
                        self.scenes.load(episode.scene_id, episode.furniture).check(episode)
                        if self.settings.robot.continuous:
                            RobotRun(episode, self.scenes, self.settings)
                    except CrossNavError as error:
                        raise CrossNavError(f"{episode}: {error}") from error
                progress.advance()


def begin_episode(
    episode: Episode, scenes: SceneLoader, settings: Settings, *, colour: bool = False
) -> EpisodeRun:
    """A referee for the episode, which renders what the perception needs."""
    truth = scenes.load(episode.scene_id, episode.furniture)
    labels = settings.perception.source == "truth"
    return EpisodeRun(
        episode, truth.simulator, truth.protocol, labels=labels, colour=colour, truth=truth
    )


def _origin(job: Job, settings: Settings, protocol: Protocol, graph: bool) -> dict[str, Any]:
    perception = settings.perception
    neural = perception.source == "neural"
    return {
        "simulator": job.sim,
        "scenes": str(job.scenes.resolve()) if job.scenes else None,
        "graph": graph,
        "recorded": job.record,
        "method": job.method,
        "perception": perception.source,
        "models": read_model_set(perception.models).model_dump(mode="json") if neural else None,
        "protocol": protocol.model_dump(mode="json"),
        "settings": settings.model_dump(mode="json"),
    }
