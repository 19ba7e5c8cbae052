"""Compares the simulator with what habitat-sim did in the same building."""

import json

import numpy as np
import pytest

from crossnav.actions import Action
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.camera import Camera
from crossnav_bridge.embedded.geometry import MAP_FROM_GLTF, flatten
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Agent, Motion

ACTIONS = {action.name.lower(): action for action in Action} | {"move_forward": Action.FORWARD}


def to_map(points):
    return np.reshape(points, (-1, 3)) @ MAP_FROM_GLTF[:3, :3].T


def yaw(record):
    return 2 * np.arctan2(record["rotation"][1], record["rotation"][3])


@pytest.fixture(scope="module")
def trace(test_data):
    return test_data / "habitat_trace"


@pytest.fixture(scope="module")
def shell(trace):
    return load_scene("duplex_shell.glb", trace)


@pytest.fixture(scope="module")
def walk(trace):
    return json.loads((trace / "walk.json").read_text())


@pytest.mark.parametrize(
    ("size", "agent"),
    [("128", Agent(128, 128)), ("160x120", Agent(160, 120, hfov_degrees=79))],
)
def test_depth_is_within_a_centimetre(trace, shell, walk, size, agent):
    recorded, camera = np.load(trace / "depth.npz"), Camera(flatten(shell), agent)
    images = []
    for step in recorded[f"steps_{size}"]:
        record, done = walk["runs"]["sliding_on"][step], walk["actions"][: step + 1]
        tilt = np.radians(30) * (done.count("look_up") - done.count("look_down"))
        state = np.append(to_map(record["position"]), yaw(record))
        images.append(camera.capture(0, state, tilt, colour=False, labels=False).depth)
    assert (np.abs(images - recorded[f"depth_{size}_two_sided"]) <= 0.01).mean() >= 0.999


def test_shortest_paths_agree(trace, shell):
    queries, simulator = (
        json.loads((trace / "geodesics.json").read_text()),
        EmbeddedSimulator(shell),
    )

    def length(query):
        ends = to_map(query["ends"] if "ends" in query else query["end"])
        return simulator.shortest_path(to_map(query["start"])[0], ends)

    errors = [
        abs(length(pair) / min(pair["distance"], pair["reverse_distance"]) - 1)
        for pair in queries["pairs"]
    ]
    assert np.median(errors) < 0.03
    assert np.percentile(errors, 95) < 0.1
    for query in queries["unreachable"] + queries["multi_goal"]:
        assert length(query) == pytest.approx(float(query["distance"]), rel=0.03)


@pytest.mark.parametrize("run", ["sliding_on", "sliding_off"])
def test_each_move_ends_where_habitat_s_did(shell, walk, run):
    simulator = EmbeddedSimulator(shell, Agent(sliding=run == "sliding_on"))
    records = walk["runs"][run]
    for before, after in zip([walk["start"], *records], records, strict=False):
        simulator.reset(to_map(before["position"])[0], yaw(before))
        assert simulator.act(ACTIONS[after["action"]]) == Motion(collided=after["collided"])
        error = simulator.state[:3] - to_map(after["position"])[0]
        assert np.hypot(*error[:2]) < 0.07  # Habitat's walls are up to two of its cells thicker
        assert abs(error[2]) < 0.25  # its stairs are a ramp
        assert np.cos(simulator.state[3] - yaw(after)) == pytest.approx(1)
