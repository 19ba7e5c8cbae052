"""A goal of which the models are more or less sure, with a class of the detector's or none."""

import math
from dataclasses import replace

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.memory import spotter
from crossnav.messages import Decision, Mode
from crossnav.perception.interfaces import ObjectModels, Query
from crossnav.perception.truth import SHARPNESS, TruthDetector, TruthEncoder, TruthMasker
from crossnav.settings import load_settings

ENOUGH = load_settings().policy.found_similarity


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


def watcher(site, encoder, detector):
    """A function that gives the sightings in one more view of a nightstand."""
    site.floor(-2, -2, 3, 2)
    site.box("nightstand.0", (1.2, -0.3, 0), (1.6, 0.3, 0.7))
    simulator = site.simulator(width=128, height=128)
    simulator.reset(np.zeros(3), 0.0)
    settings = load_settings(overrides={"perception": {"source": "truth"}})
    stages = Navigator(settings, ObjectModels(encoder, detector, TruthMasker()))
    frame = stages.ingest.process(simulator.observe(0, colour=False, labels=True))
    attend = Decision(0, Mode.POI_NAVIGATION, attend=True)

    def sightings(new_goal):
        if new_goal:
            stages.memory.set_goal("nightstand")
        return stages.memory.observe(frame, np.zeros((0, 3)), attend)[1].sightings

    return sightings


@pytest.mark.parametrize(
    ("similarity", "at_first", "at_last"),
    [(0.95, True, True), (0.68, False, True), (0.4, False, False)],
)
def test_a_doubtful_thing_passes_only_after_a_long_search(
    site, monkeypatch, similarity, at_first, at_last
):
    monkeypatch.setattr(spotter, "PATIENCE", 10)
    sightings = watcher(site, Unsure(similarity), NoClasses())
    for _ in range(2):  # each goal starts strict
        verdicts = [any(s.similarity >= ENOUGH for s in sightings(n == 0)) for n in range(12)]
        assert (verdicts[0], verdicts[-1]) == (at_first, at_last)


class Scoring(TruthDetector):
    def __init__(self, score):
        self.score = score

    def detect(self, frame):
        return [replace(box, score=self.score) for box in super().detect(frame)]


@pytest.mark.parametrize(
    ("score", "similarity", "passes"), [(0.99, 0.88, True), (0.75, 0.99, True), (0.85, 0.88, False)]
)
def test_with_a_class_two_weak_cues_make_no_find(site, score, similarity, passes):
    sightings = watcher(site, Unsure(similarity), Scoring(score))
    assert any(one.similarity >= ENOUGH for one in sightings(new_goal=True)) == passes
