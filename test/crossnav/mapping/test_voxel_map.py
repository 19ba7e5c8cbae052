import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.mapping.key_index import KeyIndex
from crossnav.mapping.stage import VoxelMapping
from crossnav.messages import Kind, StairReport, VoxelState
from crossnav.sensing.ingest import Ingest
from crossnav.walk_graph import COLUMNS, DROP, WalkGraph

NOWHERE = np.zeros((0, 3))


def state_at(mapping, point):
    centres, states = mapping.voxels()
    return VoxelState(states[np.abs(centres - point).max(axis=1) < 0.05].sum())


def frame_of(robot):
    robot.frames += 1
    return Ingest(robot.settings).process(robot.simulator.observe(robot.frames, colour=False))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.lists(st.tuples(*[st.integers(-(2**31), 2**31 - 1)] * 3), min_size=1), max_size=5)
)
def test_the_index_numbers_keys_as_a_dict_would(batches):
    index, expected = KeyIndex(), {}
    for batch in batches:
        assert index.find(np.array(batch)).tolist() == [expected.get(key, -1) for key in batch]
        rows = [expected.setdefault(key, len(expected)) for key in batch]
        assert index.add(np.array(batch)).tolist() == rows


def test_all_seven_states(site, new_robot):
    site.floor(-2, -2, 2.52, 2, 0.02)
    site.floor(-2, -2, 6, 2, -2)
    site.box("wall.0", (4, -2, -2), (4.1, 2, 3))
    robot = new_robot(site, mapping={"max_range": 5.0})
    robot.place((0, 0, 0), 0, -30)
    mapping = robot.navigator.mapping
    mapping.integrate(frame_of(robot))
    assert state_at(mapping, (1.05, 0.05, 0.05)) is VoxelState.OCCUPIED

    stair, fake = np.array([[1.05, 0.05, 0.02]]), np.array([[2.05, 0.05, 0.02]])
    mapping.integrate(frame_of(robot), StairReport(0, (), (), (), stair, fake))
    for point, state in {
        (1.55, 0.05, 0.05): VoxelState.OCCUPIED,
        (1.55, 0.05, 0.45): VoxelState.TRAVERSABLE,
        (1.55, 0.05, 0.55): VoxelState.TRAVERSABLE_FAKE,
        (3.05, 0.05, 0.15): VoxelState.TRAVERSABLE_FAKE,
        (1.55, 0.05, -0.15): VoxelState.UNKNOWN,
        (1.05, 0.05, 0.05): VoxelState.STAIR,
        (1.15, 0.15, 0.05): VoxelState.STAIR_EXPANDED,
        (1.05, 0.05, 0.25): VoxelState.TRAVERSABLE_STAIR,
        (2.05, 0.05, 0.05): VoxelState.FAKE_STAIR,
        (2.05, 0.05, 0.25): VoxelState.TRAVERSABLE,
    }.items():
        assert state_at(mapping, point) is state, point

    mapping.integrate(frame_of(robot), StairReport(0, (), (), (), fake, NOWHERE))
    assert state_at(mapping, (2.05, 0.05, 0.05)) is VoxelState.STAIR


def test_an_obstacle_that_leaves_is_cleared_and_the_floor_stays(new_site, new_robot, enclose):
    robots = []
    for crowded in (True, False):
        site = new_site()
        site.floor(-1, -2, 3, 2, 0.02)
        enclose(site, -1, -2, 3, 2)
        if crowded:
            site.box("person.0", (1.42, -0.18, 0.02), (1.68, 0.18, 1.1))
        robots.append(new_robot(site))
        robots[-1].place((0, 0, 0), 0, -30)
    mapping = robots[0].navigator.mapping
    for _ in range(20):
        mapping.integrate(frame_of(robots[0]))
    assert state_at(mapping, (1.45, 0.05, 0.55)) is VoxelState.OCCUPIED

    cleared = np.vstack([mapping.integrate(frame_of(robots[1])).cleared for _ in range(4)])
    assert state_at(mapping, (1.45, 0.05, 0.55)) is VoxelState.TRAVERSABLE_FAKE
    assert np.abs(cleared[:, :2] - [1.55, 0]).max() < 0.25
    assert cleared[:, 2].min() > 0.1
    cells = mapping.snapshot()
    there = np.abs(cells.positions[:, :2] - [1.45, 0.05]).max(axis=1) < 0.01
    assert cells.positions[there & (cells.states > 0), 2] == pytest.approx([0.02], abs=0.01)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 0.0, -1.0])
def test_invalid_depth_maps_nothing_and_clears_nothing(site, new_robot, bad):
    site.floor(-2, -2, 3, 2)
    robot = new_robot(site)
    robot.look((0, 0, 0), 0)
    before = robot.navigator.mapping.voxels()
    observation = robot.simulator.observe(0, labels=True)
    for _ in range(5):
        depth = np.full_like(observation.depth, bad)
        robot.navigator.step(dataclasses.replace(observation, depth=depth))
    for old, new in zip(before, robot.navigator.mapping.voxels(), strict=True):
        np.testing.assert_array_equal(old, new)


def test_the_map_has_no_bounds(site, new_robot):
    site.floor(-2, -2, 3, 2, 0.02)
    robot = new_robot(site)
    robot.place((0, 0, 0), 0, -30)
    frame, mapping = frame_of(robot), robot.navigator.mapping
    counts = []
    for shift in ([0, 0, 0], [-4000, 8000, 160], [12000, -800, -80]):
        pose = frame.map_from_camera.copy()
        pose[:3, 3] += shift
        cells = mapping.integrate(dataclasses.replace(frame, map_from_camera=pose)).cells
        assert np.abs(cells.positions - shift).max() < 3.1
        counts.append(len(cells.ids))
    assert counts == pytest.approx([counts[0]] * 3, rel=0.01)


def test_frontiers_tell_a_doorway_from_a_shadow_and_find_the_ways_down(site, new_robot):
    site.floor(-1.5, -1.5, 6, 1.5, 0.02)
    site.box("wall.0", (2, -1.5, 0), (2.1, -0.45, 2.5))
    site.box("wall.0", (2, 0.45, 0), (2.1, 1.5, 2.5))
    site.box("wall.0", (-1.6, -1.5, 0), (-1.5, 1.5, 2.5))
    site.box("bench.0", (-1.0, -0.8, 0), (-0.8, 0.8, 0.5))
    site.floor(-3, 1.5, 6, 5, -0.17)
    site.floor(-3, -9, 6, -1.5, -1.5)
    robot = new_robot(site)
    for y in (-1.1, 0, 1.1):
        robot.look_round((0.4, y, 0))
    frontiers = robot.navigator.update.frontiers
    open_ones = [f for f in frontiers if f.kind is Kind.TRAVERSABLE_FRONTIER and f.position[2] > 0]
    assert max(f.strength for f in open_ones if f.position[0] > 2) >= 5
    shadowed = [f for f in open_ones if f.position[0] < -0.7 and abs(f.position[1]) < 1.1]
    assert max((f.strength for f in shadowed), default=0) < 2
    ways_down = [f for f in frontiers if f.kind is Kind.DESCEND_FRONTIER and f.strength > 8]
    assert any(f.position[1] > 1.3 and f.direction[1] > 0.9 for f in ways_down)
    assert all(abs(f.position[1]) > 1.3 for f in ways_down)
    cells = robot.navigator.mapping.snapshot()
    brink = np.abs(cells.positions - [0.45, -1.45, 0.02]).max(axis=1) < 0.02
    assert cells.distances[brink, DROP] == pytest.approx([0.1], abs=0.11)


@pytest.mark.parametrize("seed", range(4))
def test_the_changes_add_up_to_the_cells_of_the_whole_map(site, new_robot, seed):
    random = np.random.default_rng(seed)
    site.flight(width=1.0, riser=0.18, run=0.25)
    for n in range(8):
        low = np.append(random.uniform([-2, -1], [4, 2]), random.choice([0, 0, 1.2]))
        site.box(f"crate.{n}", low, low + random.uniform(0.03, 0.6, 3))
    robot = new_robot(site, size=160)
    mapping, copy = VoxelMapping(robot.settings), WalkGraph()
    for point in robot.simulator.random_points(12, seed):
        robot.place(point, random.uniform(0, 360), random.choice([0, -30, -60]))
        copy.apply(mapping.integrate(frame_of(robot)).cells)

    afresh = VoxelMapping(robot.settings)
    afresh.restore(mapping.layers())
    whole = afresh.snapshot()
    live = whole.ids[whole.states > 0]
    assert len(live) > 500
    assert np.flatnonzero(copy.states).tolist() == live.tolist()
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(copy, name)[live], getattr(whole, name)[live])


def test_air_seen_from_the_storey_below_is_no_drop(site, new_robot, enclose):
    site.floor(-1, -3, 6, 3, 0.02)
    site.box("floor.1", (-1, -3, 2.27), (6, 3, 2.52))
    enclose(site, -1, -3, 6, 3, 5)
    robot = new_robot(site)
    robot.look((1, 0, 0), 0, 0)
    robot.look((0, 0, 2.52), 0)  # its view of the upper floor ends over air seen from below
    cells = robot.navigator.mapping.snapshot()
    upstairs = (np.abs(cells.positions[:, 2] - 2.52) < 0.01) & (cells.states > 0)
    assert cells.distances[upstairs, DROP].min() > 0.4
    assert {f.kind for f in robot.navigator.update.frontiers} == {Kind.TRAVERSABLE_FRONTIER}
