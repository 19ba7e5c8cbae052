"""Plain glTF scenes and generated houses in real habitat-sim."""

import math

import numpy as np
import pytest
import trimesh

from crossnav.actions import Action
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.habitat import HabitatSimulator
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Agent, Motion

pytestmark = pytest.mark.habitat
SMALL = Agent(width=96, height=96)
# In glTF axes: a terrace with a wall at x = 0 and a drop at x = 4.
BOXES = {
    "floor.0": ((0, -0.1, 0), (4, 0, 4)),
    "wall.0": ((-0.1, 0, 0), (0, 2.5, 4)),
    "sofa.0": ((0, 0, 3), (2, 0.8, 4)),
}


@pytest.fixture(scope="module")
def terrace(real_python, tmp_path_factory):
    scene, file = trimesh.Scene(), tmp_path_factory.mktemp("terrace") / "terrace.glb"
    for name, bounds in BOXES.items():
        scene.add_geometry(trimesh.creation.box(bounds=bounds), node_name=name, geom_name=name)
    scene.export(file)
    return HabitatSimulator(real_python, str(file), agent=SMALL)


@pytest.mark.parametrize(("yaw", "falls"), [(math.pi / 2, False), (-math.pi / 2, True)])
def test_a_drop_is_a_fall_and_a_wall_is_not(terrace, yaw, falls):
    terrace.reset(np.array([-1.5, -2, 0]), yaw)
    motions = [terrace.act(Action.FORWARD) for _ in range(9)]
    assert motions[:6] == [Motion()] * 6
    assert motions[-1] == Motion(collided=True, fell=falls)


def test_viewpoints_can_be_walked_to_and_see_the_object(terrace):
    sofa = next(one for one in terrace.instances if one.name == "sofa.0")
    points = terrace.viewpoints(sofa)
    assert terrace.shortest_path(np.array([-0.5, -1, 0]), points) == pytest.approx(1.5, abs=0.1)
    terrace.reset(points[0], 0.0)
    assert terrace.state[:3] == pytest.approx(points[0], abs=1e-3)
    assert terrace.in_sight(sofa)


def test_a_house_is_upright_connected_and_looks_as_in_the_embedded_simulator(real_python):
    habitat = HabitatSimulator(real_python, "house:1", agent=SMALL)
    embedded = EmbeddedSimulator(load_scene("house:1"), SMALL)
    points = habitat.random_points(10, seed=0)
    assert np.ptp(points[:, 2]) > 2
    likeness = []
    for point in points:
        length = habitat.shortest_path(points[0], point[None])
        assert length == pytest.approx(embedded.shortest_path(points[0], point[None]), rel=0.15)
        habitat.reset(point, 1.0)
        embedded.reset(point, 1.0)
        ours, theirs = habitat.observe(0, labels=True), embedded.observe(0, labels=True)
        assert np.mean(ours.labels.instances < len(habitat.instances)) > 0.97
        likeness.append(np.median(np.abs(ours.colour.astype(int) - theirs.colour)))
    assert np.mean(likeness) < 25
