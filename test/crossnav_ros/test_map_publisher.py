"""A saved map in RViz with no graph, and a graph that refuses its map."""

from pathlib import Path

import numpy as np
from lifelong_crossnav.srv import ShowText

from crossnav_ros import topics

SMALL_MAP = Path(__file__).parents[1] / "crossnav" / "storage" / "format_1.map"
CHAIR = (0.75, 0.35, 0.2)


def test_a_saved_map_is_published_on_its_own(ros):
    publisher = ros.start("map", "publish", SMALL_MAP, "--text", "chair")
    layers = topics.VOXEL_LAYER, topics.FLOOR_LAYERS[0], topics.TEXT_LAYER
    voxels, floor, matches = map(ros.listen, layers)
    ros.until(lambda: voxels and floor and matches, publisher)
    assert voxels[0].width > floor[0].width > matches[0].width > 10
    points = np.frombuffer(matches[0].data, "<f4").reshape(-1, 4)[:, :3]
    assert matches[0].header.frame_id == "map" and np.abs(points - CHAIR).max() < 0.4

    assert ros.call(topics.SHOW_TEXT, ShowText.Request(text=""), publisher).matches == 0
    ros.until(lambda: matches[-1].width == 0, publisher)
    publisher.process.terminate()
    assert publisher.wait() == 0, publisher.output


def test_a_refused_map_ends_the_launch_and_stays_as_it_is(ros, tmp_path):
    cut, launch = tmp_path / "cut.map", tmp_path / "mapping.launch.yaml"
    cut.write_bytes(content := SMALL_MAP.read_bytes()[:-1])
    parameter = f"{{name: map, value: '{cut}', type: str}}"
    node = f"{{pkg: lifelong_crossnav, exec: voxel_mapping, respawn: 'true', param: [{parameter}]}}"
    launch.write_text(f"launch:\n- node: {node}\n")
    graph = ros.launch(launch)
    assert graph.wait() == 1
    assert f"Cannot load the map {cut}. It is cut off" in graph.output
    assert cut.read_bytes() == content
