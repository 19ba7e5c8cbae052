"""The bridge gives in the map frame what habitat-sim 0.3.3 recorded in its own."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from crossnav.actions import Action
from crossnav.errors import CrossNavError
from crossnav_bridge.habitat import HabitatSimulator
from crossnav_bridge.simulator import Agent

SMALL = Agent(width=128, height=128)
ACTIONS = {
    "move_forward": Action.FORWARD,
    "turn_left": Action.TURN_LEFT,
    "turn_right": Action.TURN_RIGHT,
    "look_up": Action.LOOK_UP,
    "look_down": Action.LOOK_DOWN,
}


def to_map(point):
    x, y, z = point
    return np.array([-z, -x, y])


def direction(rotation, axis):
    return to_map(Rotation.from_quat(rotation).apply(axis))


@pytest.fixture(scope="module")
def trace(test_data):
    return test_data / "habitat_trace"


@pytest.fixture(scope="module")
def simulator(python, trace):
    return HabitatSimulator(python, "duplex_shell.glb", trace, agent=SMALL)


def walk(simulator, trace, run="sliding_on"):
    """Takes the recorded actions, and gives each one's record and motion."""
    recorded = json.loads((trace / "walk.json").read_text())
    ahead = direction(recorded["start"]["rotation"], [0, 0, -1])
    simulator.reset(to_map(recorded["start"]["position"]), math.atan2(ahead[1], ahead[0]))
    for record in recorded["runs"][run]:
        yield record, simulator.act(ACTIONS[record["action"]])


@pytest.mark.parametrize("run", ["sliding_on", "sliding_off"])
def test_the_walk_passes_the_recorded_poses(python, trace, simulator, run):
    if run == "sliding_off":
        agent = replace(SMALL, sliding=False)
        simulator = HabitatSimulator(python, "duplex_shell.glb", trace, agent=agent)
    for record, motion in walk(simulator, trace, run):
        *feet, yaw = simulator.state
        assert feet == pytest.approx(to_map(record["position"]), abs=1e-3)
        ahead = direction(record["rotation"], [0, 0, -1])
        assert (math.cos(yaw), math.sin(yaw)) == pytest.approx(ahead[:2], abs=1e-4)
        assert motion.collided is record["collided"]


@pytest.mark.parametrize("name", ["128", "160x120"])
def test_observations_have_the_recorded_depth_and_camera(python, trace, simulator, name):
    if name == "160x120":
        agent = Agent(width=160, height=120, hfov_degrees=79)
        simulator = HabitatSimulator(python, "duplex_shell.glb", trace, agent=agent)
    arrays = np.load(trace / "depth.npz")
    depths = dict(zip(arrays[f"steps_{name}"], arrays[f"depth_{name}_two_sided"], strict=True))
    for step, (record, _) in enumerate(walk(simulator, trace)):
        if step in depths:
            seen = simulator.observe(step)
            assert (seen.id, seen.depth.dtype, seen.labels) == (step, np.float32, None)
            assert np.mean(np.abs(seen.depth - depths.pop(step)) < 0.01) > 0.999
            assert (seen.colour.shape, seen.colour.dtype) == ((*seen.depth.shape, 3), np.uint8)
            right_down_forward = [[1, 0, 0], [0, -1, 0], [0, 0, -1]]
            columns = [direction(record["sensor_rotation"], axis) for axis in right_down_forward]
            columns.append(to_map(record["sensor_position"]))
            assert seen.map_from_camera[:3] == pytest.approx(np.transpose(columns), abs=1e-3)
    assert not depths


def test_true_labels_cover_what_habitat_sees(python, trace, tmp_path):
    scene = trimesh.Scene()
    shell = trimesh.load_mesh(trace / "duplex_shell.glb", process=False)
    scene.add_geometry(shell, node_name="shell.0")
    scene.export(tmp_path / "named.glb")
    simulator = HabitatSimulator(python, "named.glb", tmp_path, agent=SMALL)
    assert list(tmp_path.iterdir()) == [tmp_path / "named.glb"]
    steps = np.load(trace / "depth.npz")["steps_128"]
    for step, _ in enumerate(walk(simulator, trace)):
        if step in steps:
            seen = simulator.observe(step, labels=True)
            named = np.array(seen.labels.categories)[seen.labels.instances] == "shell"
            assert np.mean(named == (seen.depth > 0)) > 0.999


def test_the_floor_unprojects_flat_through_the_intrinsics(trace, simulator):
    for step, _ in enumerate(walk(simulator, trace)):
        if step == 38:  # looking 60 degrees down
            break
    seen = simulator.observe(0, colour=False)
    k, (rows, columns) = seen.intrinsics, np.indices(seen.depth.shape)
    rays = np.stack([(columns - k.cx) / k.fx, (rows - k.cy) / k.fy, np.ones(rows.shape)], axis=-1)
    heights = (rays * seen.depth[..., None]) @ seen.map_from_camera[2, :3] + seen.pose.camera[2]
    assert seen.pose.tilt == pytest.approx(-math.pi / 3, abs=1e-4)
    assert np.mean(np.abs(heights - 0.019) < 0.001) > 0.3
    assert not seen.colour.any()


def test_shortest_paths_are_the_recorded_ones(trace, simulator):
    recorded = json.loads((trace / "geodesics.json").read_text())
    for query in recorded["pairs"] + recorded["unreachable"] + recorded["multi_goal"]:
        ends = np.array([to_map(end) for end in query.get("ends") or [query["end"]]])
        length = simulator.shortest_path(to_map(query["start"]), ends)
        assert length == pytest.approx(float(query["distance"]), abs=0.01)


def test_the_height_at_which_an_end_is_held_adds_nothing(trace, simulator):
    pair = json.loads((trace / "geodesics.json").read_text())["pairs"][0]
    start, end = (to_map(pair[name]) + np.array([0, 0, 0.4]) for name in ("start", "end"))
    assert simulator.shortest_path(start, end[None]) == pytest.approx(pair["distance"], abs=0.01)
    assert simulator.shortest_path(start, np.zeros((0, 3))) == math.inf


@pytest.mark.parametrize(
    ("position", "yaw", "message"),
    [
        ((50, 50, 0), 0, r"no ground near \(50.00, 50.00, 0.00\)"),
        ((math.nan, 0, 0), 0, "no ground near"),
        ((-16.5, -3.7, 0), math.inf, "finite"),
    ],
)
def test_a_start_that_cannot_be_is_refused(simulator, position, yaw, message):
    with pytest.raises(CrossNavError, match=message):
        simulator.reset(np.array(position), yaw)
