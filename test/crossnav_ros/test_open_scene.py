"""One graph with no goals of its own, used as a person would. The last test ends it."""

import math
import signal
from dataclasses import replace

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from lifelong_crossnav.action import FindObjects
from lifelong_crossnav.srv import GetPath, GetTravelCosts, QueryMemory, ShowText
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.action import ActionClient
from std_msgs.msg import Header

from crossnav.messages import Mode
from crossnav.paths import share_dir
from crossnav.settings import Settings
from crossnav.storage.fit import CONTRADICTION
from crossnav.storage.map_file import read_map, write_map
from crossnav_ros import topics
from crossnav_ros.conversions.basics import point_from_ros, point_to_ros
from crossnav_ros.doctor import Survey

CHAIR, SOFA = np.array([0.4, 2.6, 0.45]), np.array([3.55, 0.85, 0.4])


@pytest.fixture(scope="module")
def graph(ros, small_world):
    graph = ros.launch(
        "habitat.launch.yaml",
        scene=small_world / "room.glb",
        perception="truth",
        protocol=small_world / "small.yaml",
        domain=ros.domain,
    )
    ros.until(lambda: "is open" in graph.output, graph)
    return graph


@pytest.fixture(scope="module")
def send(ros, graph):
    client = ActionClient(
        ros.node,
        FindObjects,
        topics.FIND_OBJECTS,
        feedback_sub_qos_profile=topics.SEARCH_FEEDBACK.qos,
    )
    ros.until(client.server_is_ready, graph)

    def send(*goals):
        feedback = []
        request = FindObjects.Goal(goals=list(goals))
        sent = client.send_goal_async(request, lambda message: feedback.append(message.feedback))
        handle = ros.result(sent, graph)
        return handle, handle.get_result_async(), feedback

    return send


@pytest.fixture(scope="module")
def first_search(ros, graph, send):
    layers = (topics.VOXEL_LAYER, topics.SIMILARITY_LAYER, topics.MODE_LAYER, topics.PATH_LAYER)
    heard = {topic.name: ros.listen(topic) for topic in layers}
    _, answer, feedback = send("  the   chair ", "sofa")
    return ros.result(answer, graph), feedback, heard


def test_goals_are_found_in_order_with_feedback(first_search):
    answer, feedback, _ = first_search
    assert (answer.status, answer.result.outcome) == (GoalStatus.STATUS_SUCCEEDED, "success")
    found = [point_from_ros(point) for point in answer.result.found]
    np.testing.assert_allclose(found, [CHAIR, SOFA], atol=0.8)
    starts = [(one.goal_index, one.goal) for one in feedback if one.steps == 0]
    assert starts == [(0, "the chair"), (1, "sofa")]
    steps = [one.steps for one in feedback if one.goal_index == 1]
    assert steps == list(range(len(steps)))
    assert Mode.POI_NAVIGATION in {one.mode for one in feedback}


def test_layers_are_built_only_for_subscribers(ros, graph, first_search):
    heard = first_search[2]
    assert heard[topics.VOXEL_LAYER.name][-1].width > 1000
    assert heard[topics.SIMILARITY_LAYER.name][-1].width > 100
    assert "POI_NAVIGATION" in {marker.text for marker in heard[topics.MODE_LAYER.name]}
    assert max(len(path.poses) for path in heard[topics.PATH_LAYER.name]) > 2


def test_an_unwatched_layer_was_never_built(ros, graph, send, first_search):
    last = ros.listen(topics.DECISION)
    candidates = ros.listen(topics.CANDIDATE_LAYER)  # latched: an earlier one would arrive
    ros.until(lambda: len(last) == topics.DECISION.qos.depth, graph)
    before = last[-1].header.stamp
    ros.result(send("chair")[1], graph)
    ros.until(lambda: candidates, graph)
    first = candidates[0].markers[0].header.stamp
    assert (first.sec, first.nanosec) > (before.sec, before.nanosec)


def test_memory_answers_a_text_query(ros, graph, first_search):
    answer = ros.call(topics.QUERY_MEMORY, QueryMemory.Request(text="sofa", count=3), graph)
    assert list(answer.scores) == sorted(answer.scores, reverse=True)
    np.testing.assert_allclose([point_from_ros(p) for p in answer.positions], [SOFA] * 3, atol=0.9)
    assert "empty" in ros.call(topics.QUERY_MEMORY, QueryMemory.Request(text=" "), graph).refusal


def test_the_planner_serves_paths_and_costs(ros, graph, first_search):
    start, target = np.array([1.3, 1.5, 0.0]), np.array([2.5, 1.5, 0.0])
    request = GetPath.Request(start=point_to_ros(start), target=point_to_ros(target))
    path = [point_from_ros(point) for point in ros.call(topics.GET_PATH, request, graph).path]
    np.testing.assert_allclose([path[0], path[-1]], [start, target], atol=0.15)

    request = GetTravelCosts.Request(
        start=point_to_ros(start),
        centres=[*target, 50.0, 0.0, 0.0],
        radii=[0.2, 0.2],
        half_heights=[0.5, 0.5],
    )
    costs = ros.call(topics.GET_TRAVEL_COSTS, request, graph).costs
    assert list(costs) == [pytest.approx(1.2, abs=0.2), np.inf]
    request.radii = [0.2]
    assert "radius" in ros.call(topics.GET_TRAVEL_COSTS, request, graph).refusal


def test_settings_are_read_only_parameters(ros, graph):
    names = ["perception.source", "mapping.voxel_size"]
    service = topics.Service("planner/get_parameters", GetParameters)
    source, voxel = ros.call(service, GetParameters.Request(names=names), graph).values
    assert (source.string_value, voxel.double_value) == ("truth", Settings().mapping.voxel_size)
    service = topics.Service("planner/describe_parameters", DescribeParameters)
    source, _ = ros.call(service, DescribeParameters.Request(names=names), graph).descriptors
    assert source.read_only and "true labels" in source.description


def test_each_rviz_display_matches_a_publisher(ros, graph):
    view = yaml.safe_load((share_dir() / "config" / "crossnav.rviz").read_text())
    displays = [one for one in view["Visualization Manager"]["Displays"] if "Topic" in one]
    assert len(displays) == 11 and not any(one["Topic"]["Value"][0] == "/" for one in displays)
    for display in displays:  # relative, so that they follow a namespace
        topic = display["Topic"]
        ros.until(lambda topic=topic: ros.node.count_publishers(topic["Value"]), graph)
        (publisher,) = ros.node.get_publishers_info_by_topic(topic["Value"])
        assert publisher.topic_type.split("/")[-1] == display["Class"].split("/")[-1]
        qos = publisher.qos_profile
        assert qos.reliability.name == topic["Reliability Policy"].upper()
        assert qos.durability.name == topic["Durability Policy"].upper().replace(" ", "_")


def points_of(cloud):
    return np.frombuffer(cloud.data, "<f4").reshape(-1, 4)[:, :3]


def test_a_floor_and_a_text_are_shown_without_a_search(ros, graph, first_search):
    lowest, second = map(ros.listen, topics.FLOOR_LAYERS[:2])
    shown, decisions = ros.listen(topics.TEXT_LAYER), ros.listen(topics.DECISION)
    answer = ros.call(topics.SHOW_TEXT, ShowText.Request(text="a couch"), graph)
    ros.until(lambda: lowest and second and shown, graph)
    assert second[-1].width == 0 < lowest[-1].width
    x, y, z = points_of(lowest[-1]).T
    assert z[(abs(x - 2) < 1.8) & (abs(y - 1.5) < 1.3)].max() < 1  # no ceiling hides it
    assert answer.matches == shown[-1].width > 20
    np.testing.assert_allclose(np.median(points_of(shown[-1]), axis=0), SOFA, atol=0.5)
    assert "empty" in ros.call(topics.SHOW_TEXT, ShowText.Request(text=" "), graph).refusal
    assert len(decisions) <= topics.DECISION.qos.depth  # only the latched ones


def test_a_clicked_point_sends_the_robot_there(ros, graph, first_search):
    poses, topic = ros.listen(topics.POSE), topics.CLICKED_POINT
    clicks = ros.node.create_publisher(topic.type, topic.name, topic.qos)
    ros.until(clicks.get_subscription_count, graph)
    for frame, point, told in [
        ("odom", (1.0, 1.0, 0.0), "Ignored a point in 'odom'"),
        ("map", (1.0, 1.0, 3.0), "No known way leads there"),
        ("map", (np.nan, 1.0, 0.0), "A place is x, y and z"),
        ("map", (1.0, 0.8, 0.05), "Reached the clicked point"),
    ]:
        clicks.publish(topic.type(header=Header(frame_id=frame), point=point_to_ros(point)))
        ros.until(lambda told=told: told in graph.output, graph)
    ros.until(lambda: math.dist(point_from_ros(poses[-1].feet), point) < 0.35, graph)


def test_the_map_is_saved_and_loaded_through_services(ros, graph, send, first_search, tmp_path):
    def answers():
        ends = {"start": point_to_ros([1.3, 0.4, 0.0]), "target": point_to_ros([2.5, 2.4, 0.0])}
        query = QueryMemory.Request(text="sofa", count=50)
        path = ros.call(topics.GET_PATH, GetPath.Request(**ends), graph)
        return ros.call(topics.QUERY_MEMORY, query, graph), path

    def refusal(service, path):
        return ros.call(service, service.type.Request(path=str(path)), graph).refusal

    home, other, cut = (tmp_path / f"{name}.map" for name in ("home", "other", "cut"))
    before = answers()
    assert len(before[1].path) > 5
    assert "map:=FILE" in refusal(topics.SAVE_MAP, "")
    save = ros.start("map", "save", home)
    assert (save.wait(), save.output) == (0, f"Saved {home}.\n")

    saved = read_map(home)
    assert all(saved.stages.values())
    cut.write_bytes(whole := home.read_bytes()[:-1])
    assert "cut.map. It is cut off" in refusal(topics.LOAD_MAP, cut)
    assert "left alone" in refusal(topics.SAVE_MAP, cut) and cut.read_bytes() == whole
    write_map(other, replace(saved, stages={**saved.stages, "routes": {"walked": np.zeros(1)}}))
    assert "other.map. The routes lack" in refusal(topics.LOAD_MAP, other)
    assert answers() == before

    # The same room, 0.8 m along both walls from where it is.
    moved = dict(saved.stages["geometry"])
    moved.update(blocks=moved["blocks"] + np.int32([1, 1, 0]), cells=moved["cells"][:0])
    write_map(other, replace(saved, stages={**saved.stages, "geometry": moved}))
    assert refusal(topics.LOAD_MAP, other) == "" and answers()[1] != before[1]
    result = ros.result(send("bed")[1], graph).result
    assert result.outcome == "not_localised" and "not localised" in result.reason
    assert "contradicts" in refusal(topics.SAVE_MAP, other)
    survey = Survey()
    ros.node.create_subscription(DiagnosticArray, "/diagnostics", survey.hear, 50)
    ros.until(lambda: CONTRADICTION in survey.problems("/"), graph)

    assert refusal(topics.LOAD_MAP, home) == "" and answers() == before
    assert refusal(topics.SAVE_MAP, other) == "" and other.read_bytes() == home.read_bytes()
    assert ros.result(send("chair")[1], graph).result.outcome == "success"


@pytest.mark.parametrize(
    ("goals", "reason"), [((), "list of goals is empty"), (("sofa", "  "), "goal is empty")]
)
def test_an_empty_goal_is_refused_with_a_reason(ros, graph, send, goals, reason):
    _, answer, feedback = send(*goals)
    answer = ros.result(answer, graph)
    assert (answer.status, answer.result.outcome) == (GoalStatus.STATUS_ABORTED, "invalid_goal")
    assert reason in answer.result.reason
    assert not feedback


def test_a_search_can_be_cancelled_or_replaced(ros, graph, send):
    (bridge,) = [node for name, node in graph.nodes().items() if name == "habitat_bridge"]
    bridge.suspend()  # so that no search can end by itself
    _, replaced, _ = send("toilet")
    handle, cancelled, feedback = send("bed")
    ros.until(lambda: feedback, graph)
    handle.cancel_goal_async()
    replaced, cancelled = ros.result(replaced, graph), ros.result(cancelled, graph)
    assert (replaced.status, replaced.result.outcome) == (GoalStatus.STATUS_ABORTED, "cancelled")
    assert "newer request" in replaced.result.reason
    assert (cancelled.status, cancelled.result.outcome) == (GoalStatus.STATUS_CANCELED, "cancelled")

    find = ros.start("find", "toilet")
    ros.until(lambda: "Goal 1 of 1: toilet" in find.output, graph, find)
    find.process.send_signal(signal.SIGINT)
    assert find.wait() == 130
    assert "The search was cancelled." in find.output

    decisions = ros.listen(topics.DECISION)
    ros.until(lambda: decisions, graph)
    bridge.resume()
    ros.until(lambda: decisions[-1].mode == Mode.IDLE and not decisions[-1].outcome, graph)


def test_find_shows_what_it_found_and_names_a_failure(ros, graph):
    find = ros.start("find", "sofa", "[bold]toilet")
    assert find.wait() == 1, find.output
    assert "Found sofa at x 3." in find.output
    assert "'[bold]toilet' failed" in find.output
    assert "(nothing_left_to_explore)" in find.output


def test_doctor_misses_no_guard_in_a_benchmarks_graph(ros, graph):
    survey = Survey()
    ros.node.create_subscription(DiagnosticArray, "/diagnostics", survey.hear, 50)
    ros.until(lambda: len(survey.heard("/")) == 6, graph)
    survey.present = {"/habitat_bridge"}
    assert survey.problems("/") == []


def test_only_seven_processes_run_and_true_labels_need_no_torch(graph):
    nodes = graph.nodes()
    assert set(nodes) == {*topics.STAGE_NODES, "habitat_bridge"}
    for node in nodes.values():
        assert not [area.path for area in node.memory_maps() if "libtorch" in area.path]


def test_a_dead_node_ends_the_run_and_is_named(graph, is_gone):
    nodes = graph.nodes()
    nodes["stair_perception"].kill()
    assert graph.wait() == 1
    assert "The node stair_perception died of signal 9" in graph.output
    assert "Traceback" not in graph.output
    assert all(map(is_gone, nodes.values()))
