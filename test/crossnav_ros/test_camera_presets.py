"""robot.launch.yaml against each driver's imitation. test_robot_graph.py always runs one."""

import os

import pytest

from crossnav_bridge.robot.drivers import DRIVERS


@pytest.mark.skipif(not os.environ.get("CROSSNAV_SLOW_TESTS"), reason="set CROSSNAV_SLOW_TESTS=1")
@pytest.mark.parametrize(
    ("camera", "robot"), list(zip(DRIVERS, ["spot", "go2", "generic", "turtlebot4"], strict=True))
)
def test_a_goal_is_found(ros, small_world, camera, robot):
    graph = ros.launch(
        "simulated_robot.launch.yaml",
        robot=robot,
        camera=camera,
        scene=small_world / "room.glb",
        start="1.3 1.2 0 1.0",
        perception="truth",
        scale=0.25,
        domain=ros.domain,
    )
    try:
        ros.until(lambda: "stands in" in graph.output, graph)
        find = ros.start("find", "sofa")
        assert find.wait() == 0, find.output
        assert "Found sofa at x 3." in find.output
    finally:
        graph.process.terminate()
        graph.wait()
    assert "hit something" not in graph.output and "Restarting" not in graph.output
