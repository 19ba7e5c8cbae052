"""Records an episode as an animation and a picture of its path."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from crossnav.messages import Command, Decision, MapUpdate
from crossnav.sensing.frame import Observation
from crossnav_bridge.demo import picture_files
from crossnav_bridge.documents import write_atomically
from crossnav_bridge.episodes import Episode
from crossnav_bridge.pictures.animation import CAMERA, Moment, animate
from crossnav_bridge.pictures.floor_plans import Building, KnownCells
from crossnav_bridge.pictures.path_picture import draw_paths
from crossnav_bridge.scoring import EpisodeResult


class Recorder:
    """With `job.record`, make one for each episode and feed it once for each `run.apply`:

    ```
    recorder = Recorder(episode)
    recorder.add(observation, run.goal, update, decision, command)
    run.apply(...)
    ...
    result = run.result()
    evaluation.finish(result)
    recorder.save(result, job.out)
    ```

    The map that it shows is the navigator's own, so it must get every MapUpdate of the episode.
    """

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._moments: list[Moment] = []
        self._cells = KnownCells()

    def add(
        self,
        observation: Observation,
        goal: str,
        update: MapUpdate,
        decision: Decision,
        command: Command,
    ) -> None:
        """One frame and the navigator's answers to it."""
        camera = io.BytesIO()
        small = ImageOps.contain(Image.fromarray(observation.colour), (CAMERA, CAMERA))
        small.save(camera, "JPEG", quality=90)
        self._cells.update(update.cells)
        self._moments.append(Moment(camera.getvalue(), goal, update.cells, decision, command))

    def save(self, result: EpisodeResult, folder: Path) -> None:
        """Write `animation_<id>.gif` and `path_<id>.png` in the results' folder."""
        building = Building(self._cells, result)
        animation, path = picture_files(folder, self._episode.id)
        write_atomically(path, draw_paths(self._cells, building, result))
        write_atomically(animation, animate(self._moments, building, result))
