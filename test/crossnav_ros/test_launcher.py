"""How runs end, with the cheapest real nodes, and what a node does by itself."""

import os
import signal

import numpy as np
import pytest
import yaml
from lifelong_crossnav.srv import GetCells, GetTravelCosts
from std_msgs.msg import Header

from crossnav.errors import CrossNavError
from crossnav.messages import Cells, MapUpdate, VoxelState
from crossnav_ros import domains, topics
from crossnav_ros.conversions.basics import point_to_ros
from crossnav_ros.conversions.reports import cells_to_ros, map_update_to_ros


def launch_nodes(ros, folder, *names, **parameters):
    node = {
        "pkg": "lifelong_crossnav",
        "on_exit": "shutdown",
        "param": [{"name": k, "value": v, "type": "str"} for k, v in parameters.items()],
    }
    file = folder / "few.launch.yaml"
    file.write_text(yaml.safe_dump({"launch": [{"node": {**node, "exec": n}} for n in names]}))
    return ros.launch(file)


def wait_until_ready(ros, run, name):
    service = topics.reset_service(name)
    ros.call(service, service.type.Request(), run)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_to_the_launcher_leaves_no_process(ros, tmp_path, is_gone, number, status):
    run = launch_nodes(ros, tmp_path, "rgbd_ingest")
    wait_until_ready(ros, run, "rgbd_ingest")
    (node,) = run.nodes().values()
    assert {end.laddr.ip for end in node.net_connections()} == {"127.0.0.1"}
    os.killpg(run.process.pid, number)  # as a terminal does
    assert run.wait() == status
    assert number == signal.SIGKILL or is_gone(node)
    ros.until(lambda: is_gone(node) and "rgbd_ingest" not in ros.node.get_node_names())
    assert run.output == ""


def test_an_unknown_parameter_is_one_message_from_two_nodes(ros, tmp_path):
    run = launch_nodes(ros, tmp_path, "rgbd_ingest", "rgbd_ingest", **{"mapping.voxel_sise": "1"})
    assert run.wait() == 1
    (line,) = run.output.splitlines()
    assert "Unknown setting mapping.voxel_sise. Did you mean mapping.voxel_size?" in line
    assert "rgbd_ingest" in line


def test_a_missing_model_set_is_one_message(ros, tmp_path):
    run = launch_nodes(ros, tmp_path, "semantic_memory", **{"perception.models": "no such: set"})
    assert run.wait() == 1
    (line,) = run.output.splitlines()
    assert "no such: set" in line


def test_a_planner_that_missed_updates_asks_for_a_snapshot(ros, tmp_path):
    sides = np.zeros((2, 8), np.uint8)
    links = np.full((2, 8), -1, np.int32)
    whole_map = Cells(
        ids=np.arange(2, dtype=np.int32),
        positions=np.array([[5.05, 0.05, 0], [9.05, 0.05, 0]], np.float32),
        states=np.full(2, VoxelState.OCCUPIED, np.uint8),
        links=links,
        distances=np.ones((2, 3), np.float32),
        sides=sides,
        walls=np.stack([sides, sides], axis=-1),
    )
    nothing = Cells(*(column[:0] for column in vars(whole_map).values()))
    snapshots = []

    def get_cells(request, response):
        snapshots.append(request)
        return GetCells.Response(cells=cells_to_ros(whole_map), version=3)

    def cost_after(frame_id, version, map_id=0):
        update = map_update_to_ros(MapUpdate(frame_id, nothing, np.zeros((0, 3)), ()), Header())
        update.version, update.map_id = version, map_id
        updates.publish(update)
        place = np.array([5.05, 0.05, 0.0])
        request = GetTravelCosts.Request(
            frame_id=frame_id,
            start=point_to_ros(place),
            centres=place.tolist(),
            radii=[0.1],
            half_heights=[0.1],
        )
        return ros.call(topics.GET_TRAVEL_COSTS, request, run).costs[0]

    ros.node.create_service(GetCells, topics.GET_CELLS.name, get_cells)
    topic = topics.MAP_UPDATE
    updates = ros.node.create_publisher(topic.type, topic.name, topic.qos)
    run = launch_nodes(ros, tmp_path, "planner")
    assert (cost_after(0, 1), len(snapshots)) == (np.inf, 0)
    assert (cost_after(2, 3), len(snapshots)) == (0.0, 1)
    assert (cost_after(3, 4), len(snapshots)) == (0.0, 1)
    assert (cost_after(4, 1, map_id=7), len(snapshots)) == (np.inf, 1)  # the old cells are void


def test_runs_get_different_domains_and_never_the_users_own(monkeypatch):
    first, claim = domains.claim_domain()
    with claim:
        second, other = domains.claim_domain()
        other.close()
    monkeypatch.setenv("ROS_DOMAIN_ID", str(first))
    third, claim = domains.claim_domain()
    claim.close()
    assert first not in (second, third)


def test_a_second_bridge_on_a_domain_is_refused(ros):
    claims = domains.announce_bridge(ros.domain, takes_goals=False)
    with pytest.raises(CrossNavError, match="Another simulated run"):
        domains.announce_bridge(ros.domain, takes_goals=False)
    claims[0].close()
