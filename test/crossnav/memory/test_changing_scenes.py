import gc
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from crossnav import Navigator
from crossnav.actions import Action
from crossnav.messages import Decision, Kind, Mode
from crossnav.settings import load_settings

NOTHING = np.zeros((0, 3), np.float32)
ATTEND = Decision(0, Mode.POI_NAVIGATION, attend=True)


@pytest.fixture(scope="module")
def view(new_site, enclose):
    """A hall with a doorway at x = 0, seen from `x`; a person may stand in the doorway."""
    simulators = {}
    for person in (False, True):
        site = new_site()
        site.floor(-7, -2, 3, 2)
        enclose(site, -7, -2, 3, 2)
        site.box("wall.0", (-0.05, -2, 0), (0.05, -0.45, 2.5))
        site.box("wall.0", (-0.05, 0.45, 0), (0.05, 2, 2.5))
        site.box("plant.0", (-0.6, 0.9, 0), (-0.2, 1.3, 0.8))
        if person:
            site.box("person.0", (-0.15, -0.25, 0), (0.15, 0.25, 1.7))
        simulators[person] = site.simulator(width=160, height=160)

    def view(x, person):
        simulators[person].reset(np.array([x, 0, 0.0]), 0.0)
        simulators[person].act(Action.LOOK_DOWN)
        return simulators[person].observe(0, colour=False, labels=True)

    return view


class Watcher:
    """As on a robot, the memory gets one frame in `every`, with all that was cleared meanwhile."""

    def __init__(self, goal, every=1, **memory):
        overrides = {"perception": {"source": "truth"}, "memory": memory}
        self.stages = Navigator(load_settings(overrides=overrides))
        self.memory, self.every, self.frames = self.stages.memory, every, 0
        self.memory.set_goal(goal)

    def watch(self, observation, frames, decision=None):
        """Gives the number of frames that the models ran on."""
        cleared, looks = [], 0
        for _ in range(frames):
            self.frames += 1
            self.frame = self.stages.ingest.process(replace(observation, id=self.frames))
            cleared.append(self.stages.mapping.integrate(self.frame).cleared)
            if self.frames % self.every == 0:
                cue, self.report = self.memory.observe(self.frame, np.vstack(cleared), decision)
                cleared, looks = [], looks + bool(cue.probability.size)
        return looks

    def kinds(self):
        return {poi.kind for poi in self.report.pois}

    def voxels_like(self, text):
        centres, similarity = self.memory.similarity_layer(text)
        return centres[similarity > 0.5]


@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("x", [-1.2, -2.5])
def test_a_person_who_leaves_a_doorway_is_forgotten_within_ten_frames(view, x, every):
    watcher = Watcher("person", every)
    watcher.watch(view(x, True), 95, ATTEND)
    watcher.memory.set_goal("person")
    watcher.watch(view(x, True), 5)
    assert Kind.LIVE_POI in watcher.kinds()

    assert watcher.watch(view(x, False), 10) >= 1
    assert watcher.kinds() == set()
    assert len(watcher.voxels_like("person")) == 0
    assert len(watcher.voxels_like("plant")) > 10
    assert watcher.watch(view(x, False), 10) == 0


def test_a_thing_seen_only_from_beyond_the_mapping_range_is_forgotten_too(view):
    watcher = Watcher("person")
    watcher.watch(view(-6.5, True), 1)
    assert watcher.kinds() == {Kind.LIVE_POI}
    watcher.watch(view(-3, False), 1)
    assert watcher.kinds() == set()
    watcher.memory.set_goal("person")
    watcher.watch(view(-3, False), 1)
    assert watcher.kinds() == set()


def test_single_voxels_that_noise_clears_never_wear_a_real_thing_away(view):
    watcher = Watcher("person", view_lifetime=2000)
    watcher.watch(view(-2.5, True), 1)
    watcher.memory.set_goal("person")
    person = watcher.voxels_like("person")
    for voxel in np.random.default_rng(0).permutation(np.vstack([person, person])):
        _, report = watcher.memory.observe(watcher.frame, voxel[None])
        assert Kind.LIVE_POI in {poi.kind for poi in report.pois}


def test_a_skipped_view_is_looked_at_again_when_something_enters_it(view):
    watcher = Watcher("person")
    assert watcher.watch(view(-2.5, False), 5) == 1
    assert watcher.watch(view(-2.49, False), 5) == 0
    assert watcher.watch(view(-2.5, True), 5) == 1
    assert watcher.kinds() == {Kind.LIVE_POI}


def test_a_skipped_view_is_looked_at_again_when_it_is_old(view):
    assert Watcher("person", view_lifetime=10).watch(view(-2.5, False), 31) == 4


def test_revisits_take_no_more_memory(view):
    watcher = Watcher("plant", view_lifetime=20)
    watcher.watch(view(-2.5, False), 1)
    held = []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(150):
            watcher.memory.observe(watcher.frame, NOTHING, ATTEND)
        gc.collect()
        sys._clear_type_cache()  # it keeps up to 4,096 names that compiled loops have looked up
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 10_000
