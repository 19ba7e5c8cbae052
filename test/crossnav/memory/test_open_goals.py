"""A goal for which the detector has no class, and of which the features are more or less sure."""

import math

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.memory import spotter
from crossnav.messages import Decision, Mode
from crossnav.perception.interfaces import ObjectModels, Query
from crossnav.perception.truth import SHARPNESS, TruthDetector, TruthEncoder, TruthMasker
from crossnav.settings import load_settings


class NoClasses(TruthDetector):
    def label_for(self, goal):
        return None

    def detect(self, frame):
        return []


class Unsure(TruthEncoder):
    def __init__(self, similarity):
        self.lead = math.log(similarity / (1 - similarity))

    def query(self, text):
        prompts = super().query(text).prompts
        prompts[1, 0] = (SHARPNESS - self.lead) * math.sqrt(2)
        return Query(prompts)


@pytest.mark.parametrize(
    ("similarity", "at_first", "at_last"),
    [(0.95, True, True), (0.68, False, True), (0.4, False, False)],
)
def test_a_doubtful_thing_passes_only_after_a_long_search(
    site, monkeypatch, similarity, at_first, at_last
):
    monkeypatch.setattr(spotter, "PATIENCE", 10)
    site.floor(-2, -2, 3, 2)
    site.box("nightstand.0", (1.2, -0.3, 0), (1.6, 0.3, 0.7))
    simulator = site.simulator(width=128, height=128)
    simulator.reset(np.zeros(3), 0.0)
    settings = load_settings(overrides={"perception": {"source": "truth"}})
    stages = Navigator(settings, ObjectModels(Unsure(similarity), NoClasses(), TruthMasker()))
    frame = stages.ingest.process(simulator.observe(0, colour=False, labels=True))
    attend = Decision(0, Mode.POI_NAVIGATION, attend=True)

    def passes():
        sightings = stages.memory.observe(frame, np.zeros((0, 3)), attend)[1].sightings
        return any(one.similarity >= settings.policy.found_similarity for one in sightings)

    for _ in range(2):  # each goal starts strict
        stages.memory.set_goal("nightstand")
        verdicts = [passes() for _ in range(12)]
        assert (verdicts[0], verdicts[-1]) == (at_first, at_last)
