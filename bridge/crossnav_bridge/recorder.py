"""Records an episode as an animation and a picture of its path."""

from pathlib import Path

from crossnav.messages import Command, Decision, MapUpdate
from crossnav.sensing.frame import Observation
from crossnav_bridge.episodes import Episode
from crossnav_bridge.scoring import EpisodeResult


class Recorder:
    """With `job.record`, make one for each episode and feed it every step, before `run.apply`:

    ```
    recorder = Recorder(episode)
    recorder.add(observation, run.goal, update, decision, command)
    ...
    result = run.result()
    evaluation.finish(result)
    recorder.save(result, job.out)
    ```

    The map that it shows is the navigator's own, so it must get every MapUpdate of the episode.
    """

    def __init__(self, episode: Episode) -> None:
        self._episode = episode

    def add(
        self,
        observation: Observation,
        goal: str,
        update: MapUpdate,
        decision: Decision,
        command: Command,
    ) -> None:
        """One frame and the navigator's answers to it."""

    def save(self, result: EpisodeResult, folder: Path) -> None:
        """Write `pictures/<id>.gif` and `pictures/<id>.png` under the results' folder."""
