import numpy as np
import pytest

from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.houses import generate_house
from crossnav_bridge.scene import load_scene


@pytest.mark.parametrize("seed", [0, 1])
def test_every_floor_and_bed_of_a_generated_house_is_reachable(seed):
    simulator = EmbeddedSimulator(load_scene(f"house:{seed}"))
    points = simulator.random_points(300, seed=0)
    for height in generate_house(seed).floor_heights:
        assert simulator.shortest_path(points[0], points[np.abs(points[:, 2] - height) < 0.1]) < 80
    beds = [one for one in simulator.instances if one.category == "bed"]
    assert beds
    for bed in beds:
        assert simulator.shortest_path(points[0], simulator.viewpoints(bed)) < 80
