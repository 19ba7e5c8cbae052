"""The input of the rows: the navigator explores a scene, and a camera retraces its way."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crossnav.arrays import Floats
from crossnav.navigator import Navigator
from crossnav.sensing.frame import Frame, Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings, load_settings
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.renderer import Renderer
from crossnav_bridge.robot.stereo import DEVIATION, StereoNoise
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Agent

CAMERA = Agent(width=640, height=480).intrinsics
EXPLORER = Agent(width=240, height=240)
ABSENT_GOAL = "giraffe"
MOST_STEPS = 1000  # enough for three floors
STRETCH = 20  # consecutive steps
NEAREST = 0.2  # m of depth


def noisy_settings(voxel_size: float) -> Settings:
    """`default`, told of the camera's noise."""
    overrides = {"mapping": {"voxel_size": voxel_size}, "sensing": {"depth_noise": DEVIATION}}
    return load_settings(overrides=overrides)


class Tour:
    def __init__(self, scene: str) -> None:
        simulator = EmbeddedSimulator(load_scene(scene), EXPLORER)
        simulator.reset(simulator.random_points(1, seed=0)[0], 0.0)
        self._renderer = Renderer(simulator.geometry)
        self.navigator = Navigator(load_settings(overrides={"perception": {"source": "truth"}}))
        self.navigator.set_goal(ABSENT_GOAL)
        self._poses: list[tuple[Floats, Floats]] = []
        for step in range(MOST_STEPS):
            seen = simulator.observe(step, colour=False, labels=True)
            self._poses.append((seen.map_from_camera, seen.map_from_base))
            simulator.act(self.navigator.step(seen).action)
            if self.navigator.decision and self.navigator.decision.outcome is not None:
                break

    def __len__(self) -> int:
        return len(self._poses)

    def feet(self, count: int) -> list[Floats]:
        return [self._poses[step % len(self)][1][:3, 3] for step in self._sample(count, 1)]

    def view(self, step: int, k: Intrinsics, *, colour: bool, labels: bool = False) -> Observation:
        """An exact view. Past the tour's length it starts again."""
        camera, base = (pose.copy() for pose in self._poses[step % len(self)])
        image, depth, truth = self._renderer.render(k, camera, colour=colour, labels=labels)
        return Observation(
            step, image if colour else image[:0].copy(), depth, k, camera, base, truth
        )

    def views(self, count: int, stretch: int, *, colour: bool) -> Iterator[Observation]:
        return (self.view(step, CAMERA, colour=colour) for step in self._sample(count, stretch))

    def noisy_frames(self, count: int) -> list[Frame]:
        """Stereo depth after ingestion. It ends at the mapping range, which the peers would
        otherwise each apply in a way of their own."""
        settings, frames = noisy_settings(0.1), []
        noise, ingest = StereoNoise(CAMERA, NEAREST, np.random.default_rng(0)), Ingest(settings)
        for view in self.views(count, STRETCH, colour=False):
            frames.append(
                ingest.process(replace(view, depth=noise.apply(np.asarray(view.depth, np.float32))))
            )
            frames[-1].depth[frames[-1].depth > settings.mapping.max_range] = 0
        return frames

    def _sample(self, count: int, stretch: int) -> list[int]:
        """Stretches of steps, spread evenly over the tour."""
        apart = max(len(self) // -(-count // stretch), stretch)
        return [n // stretch * apart + n % stretch for n in range(count)]
