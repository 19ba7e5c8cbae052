"""What the features tell of a room, with a detector that has no class for it."""

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.actions import Action
from crossnav.perception.interfaces import ObjectModels
from crossnav.perception.truth import TruthDetector, TruthEncoder, TruthMasker
from crossnav.settings import load_settings


class Blind(TruthDetector):
    def label_for(self, goal):
        return None

    def detect(self, frame):
        return []


def things_seen(site, position, yaw):
    simulator = site.simulator(width=128, height=128)
    simulator.reset(np.array(position, float), yaw)
    simulator.act(Action.LOOK_DOWN)
    settings = load_settings(overrides={"perception": {"source": "truth"}})
    stages = Navigator(settings, ObjectModels(TruthEncoder(), Blind(), TruthMasker()))
    frame = stages.ingest.process(simulator.observe(0, colour=False, labels=True))
    return stages.memory.observe(frame, np.zeros((0, 3)))[1].things


def test_a_tiled_floor_is_noted_where_it_lies_and_a_tiled_wall_is_not(site):
    site.floor(-2, -3, 1.5, 3)
    site.box("tiled_floor.0", (1.5, 0, -0.1), (3, 3, 0))
    site.box("tiled_floor.1", (2, -3, 0.15), (2.1, -0.5, 2))
    things = things_seen(site, (0, 0, 0), 0)
    assert {thing.name for thing in things} == {"tiled_floor"}
    assert all(x > 1.4 and y > -0.1 and abs(z) < 0.1 for x, y, z in (t.position for t in things))


@pytest.mark.parametrize(("depth", "names"), [(0.6, ["bathtub"]), (0.005, [])])
def test_a_landmark_counts_unless_it_is_a_patch_of_bare_wall(site, depth, names):
    site.floor(-2, -3, 3, 3)
    site.box("wall.0", (2.5, -3, 0), (2.6, 3, 2.5))
    site.box("bathtub.0", (2.5 - depth, -0.6, 0.25), (2.5, 0.6, 0.6))
    assert [thing.name for thing in things_seen(site, (0, 0, 0), 0)] == names


@pytest.mark.parametrize(("way", "names"), [(1, ["stairs"]), (-1, [])])
def test_only_stairs_that_rise_are_noted(site, way, names):
    site.floor(-2, -2, 1, 2)
    for step in range(1, 6):
        top = way * 0.1 * step
        site.box("stairs.0", (0.7 + 0.3 * step, -0.5, top - 0.1), (1 + 0.3 * step, 0.5, top))
    assert [thing.name for thing in things_seen(site, (0, 0, 0), 0)] == names
