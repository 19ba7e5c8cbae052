"""Perception over an episode, beside both models in stock float32 torch on every frame."""

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoModelForObjectDetection

from crossnav.actions import Outcome
from crossnav.navigator import Navigator
from crossnav.paths import share_dir
from crossnav.perception.interfaces import ObjectModels
from crossnav.perception.model_set import read_model_set
from crossnav.perception.network import load_network, load_part
from crossnav.settings import Settings
from crossnav_bridge.episodes import load_episodes
from crossnav_bridge.evaluation import begin_episode
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_bridge.speed.timing import Result, Stopwatch

STOCK_EVERY = 50  # steps; the stock models' time does not depend on the image


class StockModels:
    """Only the networks are timed, not the preparing of their input or the use of their output."""

    def __init__(self, settings: Settings) -> None:
        chosen, cpu = read_model_set(settings.perception.models), torch.device("cpu")
        names = (chosen.detector.name, chosen.encoder.name)
        self._detector = load_network(AutoModelForObjectDetection, names[0], cpu)
        self._encoder = load_network(AutoModel, names[1], cpu).vision_model
        self._processors = [load_part(AutoImageProcessor, name) for name in names]

    @torch.inference_mode()
    def run(self, colour: np.ndarray, watch: Stopwatch) -> None:
        large, small = (
            process(Image.fromarray(colour).resize(size), do_resize=False, return_tensors="pt")
            for process, size in zip(self._processors, ((640, 480), (320, 240)), strict=True)
        )
        with watch.lap():
            self._detector(**large)
            self._encoder(**small, interpolate_pos_encoding=True)


def perception_stock(settings: Settings, models: ObjectModels) -> Result:
    """Ours is all that the semantic memory does in the demo's episode, fusion and masks too."""
    (episode,) = load_episodes(share_dir() / "config" / "demo.json")
    run = begin_episode(episode, SceneLoader(None, load_protocol()), settings)
    stock, navigator = StockModels(settings), Navigator(settings, models)
    stock.run(run.observe().colour, Stopwatch())
    ours, peer, encoder, detector = (Stopwatch() for _ in range(4))
    verdicts = []
    with (
        ours.timing(navigator.memory, "observe"),
        encoder.timing(models.encoder, "encode"),
        detector.timing(models.detector, "detect"),
    ):
        while not run.finished:
            navigator.set_goal(run.goal)
            verdict = None
            while verdict is None:
                seen = run.observe()
                if run.steps % STOCK_EVERY == 0:
                    stock.run(seen.colour, peer)
                action, decision = navigator.step(seen).action, navigator.decision
                assert decision is not None
                verdict = run.apply(action, decision.found, decision.outcome)
            verdicts.append(verdict)
    found = verdicts.count(Outcome.SUCCESS)
    note = (
        f"{ours.laps} steps, {found} of {len(episode.goals)} goals found; "
        f"{encoder.laps} encoder calls in {encoder.seconds:.0f} s, "
        f"{detector.laps} detector calls in {detector.seconds:.0f} s"
    )
    return Result(ours.mean_ms, peer.mean_ms, note)
