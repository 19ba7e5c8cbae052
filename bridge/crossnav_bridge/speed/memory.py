"""`crossnav bench memory`: what a navigator holds after exploring, revisiting and growing."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from types import ModuleType

import numpy as np
import psutil

from crossnav.navigator import Navigator
from crossnav.perception.loading import load_object_models
from crossnav.sensing.frame import Frame, Observation
from crossnav.settings import load_settings
from crossnav_bridge.robot.stereo import DEVIATION, StereoNoise
from crossnav_bridge.simulator import Agent
from crossnav_bridge.speed.figures import Figure
from crossnav_bridge.speed.timing import Stopwatch
from crossnav_bridge.speed.tour import NEAREST, Tour

CAMERA = Agent(width=320, height=320).intrinsics
APART = 64.0  # m between copies of the building
MOST_MB, MOST_STEP_RATIO, FLAT = 100.0, 1.3, 1.1


def megabytes(root: object, *shared: object) -> float:
    """All that an object reaches, but for code and what is shared. Arrays count with their room to
    grow, written or not."""
    seen, waiting, total = set(map(id, shared)), [root], 0
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, ModuleType) or callable(one):
            continue
        seen.add(id(one))
        if not isinstance(one, np.ndarray):
            total += one.__sizeof__()
            waiting += gc.get_referents(one)
        elif isinstance(one.base, np.ndarray):
            waiting.append(one.base)
        else:
            total += one.nbytes
            waiting += list(one.flat) if one.dtype == object else []
    return total / 1e6


class Laps:
    """Takes a navigator that has no goal round a tour, each time with new noise. The models'
    answers to a view are kept from lap to lap, and only they see colour."""

    def __init__(self, tour: Tour, perception: str) -> None:
        overrides = {"perception": {"source": perception}, "sensing": {"depth_noise": DEVIATION}}
        settings = load_settings(overrides=overrides)
        self._tour, self._labels = tour, perception == "truth"
        self._in_models = Stopwatch()
        self._noise = StereoNoise(CAMERA, NEAREST, np.random.default_rng(0))
        self.models = models = load_object_models(settings.perception)
        if not self._labels:
            for owner, name in ((models.encoder, "encode"), (models.detector, "detect")):
                setattr(owner, name, self._remembered(getattr(owner, name)))
        self.navigator, self.frames = Navigator(settings, models), 0

    def run(self, frames: int, copy: int = 0, *others: Navigator) -> list[float]:
        """Gives each navigator's mean milliseconds for a step, without the models' own."""
        watches = {navigator: Stopwatch() for navigator in (self.navigator, *others)}
        for _ in range(frames):
            seen = self._view(self.frames, colour=False)
            for pose in (seen.map_from_camera, seen.map_from_base):
                pose[0, 3] += APART * copy
            seen = replace(seen, depth=self._noise.apply(np.asarray(seen.depth, np.float32)))
            # They take turns to be second, which finds the frame in the processor's cache.
            for navigator, watch in list(watches.items())[:: (-1) ** self.frames]:
                self._in_models.seconds = 0.0
                with watch.lap():
                    navigator.step(seen)
                watch.seconds -= self._in_models.seconds
            self.frames += 1
        return [watch.mean_ms for watch in watches.values()]

    def held(self) -> float:
        return megabytes(self.navigator, self.models)

    def area(self) -> float:
        cells = np.count_nonzero(self.navigator.mapping.snapshot().states)
        return int(cells) * self.navigator.settings.mapping.voxel_size**2

    def _view(self, number: int, *, colour: bool) -> Observation:
        return self._tour.view(number, CAMERA, colour=colour, labels=self._labels)

    def _remembered(self, model: Callable[[Frame], object]) -> Callable[[Frame], object]:
        @cache
        def answer(step: int) -> object:
            with self._in_models.lap():
                return model(Frame(**vars(self._view(step, colour=True))))

        return lambda frame: answer(frame.id % len(self._tour))


def measure_memory(scene: str, perception: str, revisits: int, copies: int) -> list[Figure]:
    tour = Tour(scene)
    laps, lap = Laps(tour, perception), len(tour)
    laps.run(lap)
    area, held = laps.area(), laps.held()
    figures = [
        Figure("steps_to_explore", lap, ""),
        Figure("area", area, "m2"),
        Figure("explored", held, "MB", most=MOST_MB),
    ]
    if revisits:
        resident = psutil.Process().memory_info().rss
        for part in ("half", "all"):
            before = laps.held()
            laps.run(-(-revisits // 2))
            figures.append(Figure(f"after_{part}_revisits", laps.held(), "MB", most=MOST_MB))
        figures.append(Figure("growth_in_second_half", laps.held() / before, "times", most=FLAT))
        grown = psutil.Process().memory_info().rss - resident
        figures.append(Figure("process_grew_by", grown / 1e6, "MB"))
    if copies > 1:
        for copy in range(1, copies - 1):
            laps.run(lap, copy)
        last, first = laps.run(lap, copies - 1, Navigator(laps.navigator.settings, laps.models))
        larger = laps.area() / area
        figures += [
            Figure("larger_area", larger, "times"),
            Figure("larger_memory", laps.held() / held, "times", most=round(larger, 2)),
            Figure("step_in_one_copy", first, "ms"),
            Figure("step_in_last_copy", last, "ms", most=round(MOST_STEP_RATIO * first, 2)),
        ]
    return figures
