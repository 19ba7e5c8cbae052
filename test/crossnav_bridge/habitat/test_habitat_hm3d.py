"""A small scene in HM3D's format; see BOXES in conftest.py. Map (x, y) is Habitat's (-z, -x)."""

import math

import numpy as np
import pytest

from crossnav.actions import Action
from crossnav.errors import CrossNavError
from crossnav.perception.naming import category_name
from crossnav_bridge.generation import CATEGORIES, draw_episodes
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.habitat import HabitatSimulator
from crossnav_bridge.habitat.labels import category_of
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.simulator import Agent

SMALL = Agent(width=64, height=48)


@pytest.fixture(scope="module")
def simulator(python, write_scan, tmp_path_factory):
    scenes = tmp_path_factory.mktemp("scenes")
    return HabitatSimulator(python, write_scan(scenes), scenes, agent=SMALL)


def only(simulator, category):
    (instance,) = (one for one in simulator.instances if one.category == category)
    return instance


def test_objects_have_their_own_boxes_and_the_benchmarks_categories(simulator):
    others = {"floor", "wall", "stairs", "other flowers"}
    assert {one.category for one in simulator.instances} == {*CATEGORIES, *others} - {"plant"}
    assert only(simulator, "chair").name.startswith("armchair")  # the chair has no surface
    bed = only(simulator, "bed")
    assert [*bed.low, *bed.high] == pytest.approx([-7, -5, 0, -5, -3, 0.55], abs=1e-3)


def test_true_labels_and_colour_follow_the_camera(simulator):
    simulator.reset(np.array([-3.5, -8.8, 0]), -math.pi / 2)
    simulator.act(Action.LOOK_UP)
    seen = simulator.observe(0, labels=True)
    names = np.array(seen.labels.categories)[seen.labels.instances]
    assert seen.labels.instances.dtype == np.uint16
    assert (names[18, 32], names[40, 32]) == ("tv_monitor", "wall")
    assert seen.colour[18, 32] == pytest.approx([200, 100, 50], abs=2)

    simulator.reset(np.array([-3.5, -4, 0]), 0.0)
    for _ in range(5):
        simulator.act(Action.LOOK_UP)
    seen = simulator.observe(1, labels=True)
    assert seen.pose.tilt == pytest.approx(math.pi / 2, abs=1e-3)
    assert seen.depth[24, 32] == 0
    assert seen.labels.categories[seen.labels.instances[24, 32]] == ""


def test_viewpoints_of_a_high_object_are_on_its_own_floor(simulator):
    tv = only(simulator, "tv_monitor")
    points = simulator.viewpoints(tv)
    assert len(points) > 50
    assert np.abs(points[:, 2]).max() < 0.1
    outside = points[:, :2] - np.clip(points[:, :2], tv.low[:2], tv.high[:2])
    assert 0.85 < np.linalg.norm(outside, axis=1).max() <= 1.0


def test_a_wall_hides_an_object_and_turning_away_does_not(simulator):
    toilet = only(simulator, "toilet")
    assert simulator.viewpoints(toilet)[:, 1].max() < -8.1
    simulator.reset(np.array([-6.5, -7.6, 0]), -math.pi / 2)
    assert not simulator.in_sight(toilet)
    simulator.reset(np.array([-5.5, -8.5, 0]), 0.0)
    before = simulator.observe(0, colour=False)
    assert simulator.in_sight(toilet)
    assert (simulator.observe(0, colour=False).depth == before.depth).all()


def test_random_points_are_on_both_floors_and_not_on_stairs_or_furniture(simulator):
    points = simulator.random_points(300, seed=4)
    upstairs = np.abs(points[:, 2] - 2.8) < 0.2
    assert (upstairs | (np.abs(points[:, 2]) < 0.2)).all()
    assert 0.2 < upstairs.mean() < 0.5
    assert (points == simulator.random_points(300, seed=4)).all()
    assert (points != simulator.random_points(300, seed=5)).any()


def test_a_wall_is_a_collision(simulator):
    simulator.reset(np.array([-5.5, -7.2, 0]), -math.pi / 2)
    motions = [simulator.act(Action.FORWARD) for _ in range(4)]
    assert [motion.collided for motion in motions] == [False, False, True, True]
    assert not any(motion.fell for motion in motions)


@pytest.mark.habitat
def test_episodes_can_be_drawn_in_a_scan(real_python, write_scan, tmp_path):
    simulator = HabitatSimulator(real_python, write_scan(tmp_path), tmp_path, agent=SMALL)
    episodes = draw_episodes(GroundTruth(simulator, load_protocol()), 8, seed=0)
    assert len(episodes) == 8
    for episode in episodes:
        upstairs = episode["start_position"][1] > 2
        assert episode["cross_floor"] == (upstairs or "sofa" in episode["object_goals"])


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("Hall.basis.glb", "Hall.basis.glb does not exist"),
        ("Hall.semantic.txt", "Hall.semantic.txt is missing"),
        ("*_config.json", "hm3d_annotated_basis.scene_dataset_config.json"),
    ],
)
def test_a_missing_file_is_named(write_scan, tmp_path, missing, message):
    scene_id = write_scan(tmp_path)
    next(tmp_path.rglob(missing)).unlink()
    with pytest.raises(CrossNavError, match=message):
        HabitatSimulator("unused", scene_id, tmp_path)


@pytest.mark.habitat
@pytest.mark.parametrize(
    ("damaged", "message"),
    [("Hall.basis.glb", "ESP_CHECK failed"), ("Hall.semantic.txt", "no annotated object")],
)
def test_a_damaged_file_is_reported(real_python, write_scan, tmp_path, damaged, message):
    scene_id = write_scan(tmp_path)
    next(tmp_path.rglob(damaged)).write_text("damaged")
    with pytest.raises(CrossNavError, match=message):
        HabitatSimulator(real_python, scene_id, tmp_path)


@pytest.mark.parametrize(
    ("label", "category"),
    [
        ("Bean_Bag-chair", "chair"),
        ("sofa chair", "chair"),
        ("L-shaped sofa", "sofa"),
        ("wall/mounted  TV", "tv_monitor"),
        ("dried flowers", "plant"),
        ("bed small", "bed"),
        ("toilet seat", "toilet"),
        ("staircase", "stairs"),
        ("tv stand", "tv_stand"),
        ("toilet paper", "toilet_paper"),
        ("flowers", "other_flower"),
        ("toilet bowl", "other_toilet_bowl"),
    ],
)
def test_only_the_benchmarks_labels_count_for_a_goal(label, category):
    assert category_name(category_of(label)) == category
