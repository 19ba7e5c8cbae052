from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav import Navigator
from crossnav.actions import Outcome
from crossnav.errors import CrossNavError
from crossnav.messages import Mode, VoxelState
from crossnav.perception.interfaces import Query
from crossnav.perception.loading import load_object_models
from crossnav.perception.truth import TruthEncoder
from crossnav.settings import load_settings
from crossnav.storage import container, limits
from crossnav.storage.map_file import read_map
from crossnav.storage.search import search_map
from crossnav.storage.stages import save_map
from crossnav.storage.summary import summarise

# A floor with a box, a "chair", from (0.6, 0.2, 0) to (0.9, 0.5, 0.45), and 9 stair labels.
FORMAT_1 = Path(__file__).with_name("format_1.map")
TRUTH = load_settings(overrides={"perception": {"source": "truth"}})
START = np.array([-1.0, 0.5, 0.0])


@pytest.fixture(scope="module")
def explored(new_site, new_robot, enclose, tmp_path_factory):
    site = new_site()
    site.flight(width=1.0, riser=0.18, run=0.28, steps=8)
    enclose(site, -2, -1, 4.24, 2, top=4)
    site.box("bed.0", (3.6, -0.9, 1.62), (4.2, -0.2, 2.2))
    robot = new_robot(site, size=160)
    robot.place(START, 0)
    assert robot.find("bed")[0].outcome is Outcome.SUCCESS
    path = tmp_path_factory.mktemp("maps") / "home.map"
    robot.navigator.save_map(path)
    return site, robot, path


def everything(navigator):
    stages = navigator.mapping, navigator.memory, navigator.stairs, navigator.planner
    layers = {name: array for stage in stages for name, array in stage.layers().items()}
    return {name: (array.shape, array.tobytes()) for name, array in layers.items()}


def tampered(folder, facts=None, **changes):
    """The small map with other facts, and with layers changed by a function or left out."""
    with FORMAT_1.open("rb") as file:
        _, old_facts, layers = container.read(file)
    for key in list(layers):
        stage, name = key.split("/")
        change = changes.get(name, changes.get(stage, np.copy))
        if change is None:
            del layers[key]
        else:
            layers[key] = change(layers[key])
    with (path := folder / "odd.map").open("wb") as file:
        container.write(file, {**old_facts, **(facts or {})}, layers)
    return path


def test_queries_and_paths_are_identical_after_a_restart(explored):
    _, robot, path = explored
    before, after = robot.navigator, Navigator(robot.settings)
    after.load_map(FORMAT_1)  # of which nothing may stay
    after.load_map(path)
    assert everything(after) == everything(before)
    assert VoxelState.STAIR in after.mapping.voxels()[1]
    for text in ("bed", "stairs", "giraffe"):
        expected = before.memory.similarity_layer(text)
        np.testing.assert_equal(after.memory.similarity_layer(text), expected)
        np.testing.assert_equal(search_map(path, text), expected)
    cells, climbs = before.mapping.snapshot(), 0
    for target in cells.positions[cells.states > 0][::25]:
        route = after.planner.path(START, target, Mode.POI_NAVIGATION)
        np.testing.assert_equal(route, before.planner.path(START, target, Mode.POI_NAVIGATION))
        climbs += len(route) > 0 and route[-1, 2] > 1.5
    assert climbs


def test_a_restarted_robot_goes_straight_to_what_it_saw_upstairs(explored, new_robot):
    site, _, path = explored
    robot = new_robot(site, size=160)
    robot.navigator.load_map(path)
    robot.place(START, 0)
    decision, walked = robot.find("bed")
    assert decision.outcome is Outcome.SUCCESS
    assert walked < 6
    assert Mode.STAIR_EXPLORE not in {decision.mode for decision in robot.decisions}


def test_stair_entrances_are_known_after_a_restart(explored, new_robot, tmp_path):
    before, after = (new_robot(explored[0], size=160) for _ in range(2))
    before.look_round(START)
    before.navigator.save_map(tmp_path / "stairs.map")
    after.navigator.load_map(tmp_path / "stairs.map")
    after.look((3.5, 1.0, 1.62), 0, 0)  # upstairs, with its back to them
    (known,), (kept,) = (robot.navigator.stair_report.entrances for robot in (before, after))
    np.testing.assert_equal(vars(kept), vars(known))


@pytest.mark.parametrize(
    ("point", "outcome", "end"),
    [
        ((3.0, 1.2, 1.65), Outcome.SUCCESS, (3.0, 1.2, 1.62)),
        ((3.7, -0.3, 2.2), Outcome.SUCCESS, (3.5, -0.1, 1.62)),
        ((-1.0, 0.5, 2.6), Outcome.UNREACHABLE, START),
    ],
    ids=["upstairs", "on the bed", "overhead"],
)
def test_it_goes_to_a_point_on_the_right_floor(explored, new_robot, point, outcome, end):
    robot = new_robot(explored[0], size=160)
    robot.navigator.load_map(explored[2])
    robot.place(START, 0)
    robot.navigator.go_to(point)
    for _ in range(100):
        action = robot.see().action
        if robot.navigator.decision.outcome is not None:
            break
        assert not robot.simulator.act(action).fell
    assert robot.navigator.decision.outcome is outcome
    assert np.linalg.norm(robot.simulator.state[:3] - end) < 0.6


def test_a_larger_body_does_not_trust_where_a_smaller_one_walked(explored):
    larger = Navigator(
        load_settings(overrides={"perception": {"source": "truth"}, "body": {"radius": 0.2}})
    )
    larger.load_map(explored[2])
    assert explored[1].navigator.planner.layers()["walked"].any()
    assert not larger.planner.layers()["walked"].any()


def test_format_1_still_opens():
    navigator = Navigator(TRUTH)
    navigator.load_map(FORMAT_1)
    centres, similarity = navigator.memory.similarity_layer("chair")
    assert np.abs(centres[similarity > 0.9] - [0.75, 0.35, 0.2]).max() < 0.3
    centres, states = navigator.mapping.voxels()
    np.testing.assert_allclose(centres[states == VoxelState.STAIR], [[1.05, 1.05, 0.05]])
    ends = np.array([[0.5, 1.0, 0.05], [1.2, 0.9, 0.05]])
    assert len(navigator.planner.path(*ends, Mode.POI_NAVIGATION)) >= 7


def test_format_2_still_opens():
    """A floor with a chair at (-0.15, 1.25), and three steps up from x = 0."""
    navigator = Navigator(TRUTH)
    navigator.load_map(FORMAT_1.with_name("format_2.map"))
    centres, similarity = navigator.memory.similarity_layer("chair")
    assert np.abs(centres[similarity > 0.9] - [-0.15, 1.25, 0.2]).max() < 0.35
    assert bytes(navigator.memory.layers()["object_names"][0]).rstrip(b"\0") == b"chair"
    np.testing.assert_allclose(
        navigator.stairs.layers()["entrances"][:, :3], [[-0.5, 0.5, 0]], atol=0.1
    )
    assert navigator.planner.layers()["walked"].sum() == 10
    ends = np.array([[-1.2, 0.5, 0.0], [-0.5, 0.5, 0.0]])
    assert len(navigator.planner.path(*ends, Mode.POI_NAVIGATION)) >= 7


def test_each_format_has_its_small_map():
    for version in range(1, container.FORMAT + 1):
        assert read_map(FORMAT_1.with_name(f"format_{version}.map")).format == version


def test_maps_without_features_or_without_anything_load(tmp_path):
    navigator, path = Navigator(TRUTH), tmp_path / "plain.map"
    navigator.save_map(tmp_path / "empty.map")
    navigator.load_map(FORMAT_1)
    save_map(path, load_settings(), navigator.mapping, None)
    assert read_map(path).facts.encoder is None
    navigator.load_map(path)
    assert len(navigator.mapping.voxels()[0]) > 0
    assert len(navigator.memory.similarity_layer("chair")[0]) == 0
    with pytest.raises(CrossNavError, match="no features"):
        search_map(path, "chair")
    navigator.load_map(tmp_path / "empty.map")
    assert (
        len(navigator.mapping.voxels()[0]) == summarise(tmp_path / "empty.map")["free_voxels"] == 0
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"facts": {"frame": "odom"}}, "'odom', which starts anew"),
        ({"facts": {"frame": "spot/odom"}}, "starts anew"),
        ({"facts": {"frame": "world"}}, "'world', and robot.map_frame is 'map'"),
        ({"facts": {"voxel_size": 0.05}}, "voxel size is 0.05"),
        ({"facts": {"voxel_size": 0}}, "voxel_size"),
        ({"facts": {"encoder": "acme/clip"}}, "another encoder, 'acme/clip'"),
        ({"probe": lambda a: 2 * a}, "another encoder"),
        ({"geometry": None}, "lacks the layers of its geometry"),
        ({"features": None}, "lacks the layers of its features"),
        ({"label": None}, "'label'"),
        ({"codes": None}, "'codes'"),
        ({"codes": lambda a: a[1:]}, "'codes'"),
        ({"steps": lambda a: a * np.nan}, "'steps'"),
        ({"weights": lambda a: -a}, "'weights'"),
        ({"voxels": lambda a: 0 * a}, "twice"),
        ({"voxels": lambda a: a + 200_000}, "limit is 10,000 m"),
        ({"blocks": lambda a: a * 10**6}, "limit is 10,000 m"),
        ({"cells": lambda a: a * 100}, "'cells'"),
    ],
)
def test_a_refused_map_leaves_the_stages_and_the_file_alone(explored, tmp_path, changes, cause):
    navigator, path = explored[1].navigator, tampered(tmp_path, **changes)
    before = (everything(navigator), navigator.planner, path.read_bytes())
    with pytest.raises(CrossNavError, match=rf"odd\.map.*{cause}"):
        navigator.load_map(path)
    assert (everything(navigator), navigator.planner, path.read_bytes()) == before


def test_an_encoder_is_known_by_its_answers_up_to_rounding():
    def with_error(error):
        class Encoder(TruthEncoder):
            def query(self, text):
                return Query(super().query(text).prompts + np.float32(error))

        return Navigator(TRUTH, replace(load_object_models(TRUTH.perception), encoder=Encoder()))

    with_error(1e-4).load_map(FORMAT_1)
    with pytest.raises(CrossNavError, match="another encoder"):
        with_error(0.1).load_map(FORMAT_1)


def test_a_map_past_the_limits_never_replaces_one_that_opens(explored, tmp_path, monkeypatch):
    path = tampered(tmp_path)
    before = path.read_bytes()
    monkeypatch.setattr(limits, "MAX_BLOCKS", 20)
    with pytest.raises(CrossNavError, match=r"Cannot save.*limit is 20"):
        explored[1].navigator.save_map(path)
    assert path.read_bytes() == before


NAMES = [name for layers in read_map(FORMAT_1).stages.values() for name in layers]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(name=st.sampled_from(NAMES), kind=st.integers(0, 7), seed=st.integers(0, 2**32 - 1))
def test_any_layer_with_a_good_checksum_loads_or_is_refused(tmp_path_factory, name, kind, seed):
    random = np.random.default_rng(seed)

    def scrambled(array, share):
        raw = np.frombuffer(array.tobytes(), np.uint8).copy()
        places = random.integers(len(raw), size=1 + int(share * len(raw)))
        raw[places] = random.integers(256, size=len(places))
        return raw.view(array.dtype).reshape(array.shape)

    change = [
        lambda a: scrambled(a, 0),
        lambda a: scrambled(a, 1),
        lambda a: a + random.integers(-3, 4, a.shape).astype(a.dtype),
        lambda a: a[: random.integers(len(a))],
        lambda a: a.astype(random.choice(["i1", "i8", "f4", "f8"])),
        lambda a: a.ravel()[0].reshape(()),
        lambda a: a.T,
        np.zeros_like,
    ][kind]
    path, navigator = tampered(tmp_path_factory.getbasetemp(), **{name: change}), Navigator(TRUTH)
    try:
        summarise(path)
        navigator.load_map(path)
    except CrossNavError:
        return
    navigator.set_goal("chair")
    assert np.isfinite(navigator.memory.similarity_layer()[1]).all()
    navigator.planner.path(np.array([0.5, 1.0, 0.05]), np.array([1.2, 0.9, 0.05]), Mode.IDLE)
