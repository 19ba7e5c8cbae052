from dataclasses import replace

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.actions import Outcome
from crossnav.messages import Kind
from crossnav.perception.loading import load_object_models


@pytest.fixture
def room(new_site, enclose):
    def build(*things):
        site = new_site()
        site.floor(-3, -3, 3, 3)
        enclose(site, -3, -3, 3, 3)
        for name, x, y in things:
            site.box(name, (x - 0.3, y - 0.3, 0), (x + 0.3, y + 0.3, 0.9))
        return site

    return build


def pois(robot, kind):
    return [c for c in robot.navigator.decision.candidates if c.kind is kind]


def test_features_outlive_the_goal_and_make_history_pois(room, new_robot):
    robot = new_robot(room(("plant.0", 2, 1), ("plant.1", -2, -2), ("bed.0", 0, 2.5)), "paper")
    robot.navigator.set_goal("toilet")
    robot.look_round((0, 0, 0))
    centres, similarity = robot.navigator.memory.similarity_layer("the bed")
    assert np.abs(centres[similarity > 0.5, :2] - [0, 2.5]).max() < 0.5

    robot.navigator.set_goal("potted plant")
    robot.look((0, 0, 0), -60)
    found = sorted(poi.position[:2].tolist() for poi in pois(robot, Kind.HISTORY_POI))
    np.testing.assert_allclose(found, [[-2, -2], [2, 1]], atol=0.4)

    robot.navigator.set_goal("sofa")  # never seen, so no percentile may invent one
    robot.see()
    assert pois(robot, Kind.HISTORY_POI) == []


def test_features_go_with_a_surface_that_is_seen_to_be_gone(room, new_robot):
    robot = new_robot(room(("plant.0", 1.6, 0)), "paper")
    robot.look((0, 0, 0), 0)
    assert (robot.navigator.memory.similarity_layer("plant")[1] > 0.5).sum() > 30
    robot.simulator = new_robot(room()).simulator
    for _ in range(3):
        robot.look((0, 0, 0), 0)
    assert (robot.navigator.memory.similarity_layer("plant")[1] > 0.5).sum() == 0


def test_a_live_poi_merges_its_sightings_and_lasts_twenty_steps(room, new_robot):
    robot = new_robot(room(("plant.0", 2.5, 0)), "paper")
    robot.navigator.set_goal("plant")
    for y in (-0.3, 0, 0.3):
        robot.look((0, y, 0), 0)
    (poi,) = pois(robot, Kind.LIVE_POI)
    assert poi.strength == 3
    for _ in range(20):
        robot.look((0, 0, 0), 180)
    assert len(pois(robot, Kind.LIVE_POI)) == 1
    robot.see()
    assert pois(robot, Kind.LIVE_POI) == []


class Detector:
    """Knows no class, or boxes every bench as the goal."""

    def __init__(self, true, knows):
        self.true, self.knows = true, knows

    def label_for(self, goal):
        return "bench" if self.knows else None

    def detect(self, frame):
        return self.true.detect(frame) if self.knows else []


def with_detector(robot, knows):
    models = load_object_models(robot.settings.perception)
    detector = Detector(models.detector, knows)
    robot.navigator = Navigator(robot.settings, replace(models, detector=detector))


def test_a_goal_outside_the_detectors_classes_is_found_through_the_features(room, new_robot):
    robot = new_robot(room(("bookshelf.0", -2.5, 2), ("bench.0", 2, 0)))
    with_detector(robot, knows=False)
    robot.place((0, 0, 0), 0)
    decision, _ = robot.find("a bookshelf")
    assert decision.outcome is Outcome.SUCCESS
    assert decision.found[:2] == pytest.approx([-2.5, 2], abs=0.31)
    assert np.hypot(*(robot.simulator.state[:2] - [-2.5, 2])) < 1.8


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_confident_box_that_the_map_disagrees_with_is_never_declared(room, new_robot, method):
    memory = {"detector_hint": 0, "live_similarity": 0}
    robot = new_robot(room(("bench.0", 1.5, 0)), method, memory=memory)
    with_detector(robot, knows=True)
    robot.place((0, 0, 0), 0)
    assert robot.find("sofa")[0].outcome is Outcome.NOTHING_LEFT_TO_EXPLORE
    lured = any(c.kind is Kind.LIVE_POI for d in robot.decisions for c in d.candidates)
    assert lured == (method == "paper")
