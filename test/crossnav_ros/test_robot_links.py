"""What joins the graph to a robot's drivers, over real DDS."""

import pytest
from geometry_msgs.msg import Twist
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_srvs.srv import SetBool

from crossnav.planning.stage import Planner
from crossnav.settings import load_settings
from crossnav_ros import doctor
from crossnav_ros.control_loop import STAIR_MODE_SECONDS, StairModeClient
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.guard_health import TWISTS
from crossnav_ros.silence import IMAGE_TYPES, why_silent, why_unheard

SPOT = load_settings(robot="spot")


@pytest.fixture
def node(ros):
    node = GraphNode("ours")
    node.settings = SPOT
    yield node
    node.destroy_node()


def test_silence_is_explained_with_candidates(ros, node):
    def says(phrase):
        ros.until(lambda: phrase in why_silent(node, "cam/depth", IMAGE_TYPES, "Choose."))

    node.create_subscription(Image, "cam/depth", print, 1)
    says("Nothing publishes /cam/depth, or any other Image topic")
    for name in ("/zed/rgb", "/cam/depth_raw"):
        ros.node.create_publisher(Image, name, 1)
    says("Nothing publishes /cam/depth. Candidates: /cam/depth_raw, /zed/rgb. Choose.")
    ros.node.create_publisher(Image, "/dog/cam/depth", 1)
    says("launch with namespace:=/dog")
    ros.node.create_publisher(Image, "/cam/depth", qos_profile_sensor_data)
    says("The QoS of test and ours differ on /cam/depth: best effort publisher and reliable")


def test_a_base_that_cannot_hear_is_explained(ros, node):
    def why():
        return why_unheard(node, "cmd_vel", TWISTS, "Choose.", "Retype.")

    node.create_publisher(Twist, "cmd_vel", 1)
    assert "Start the base's driver" in why()
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    ros.node.create_subscription(Twist, "cmd_vel", print, latched)
    ros.until(lambda: "QoS of ours and test differ" in why() and "what test asks for" in why())
    ros.node.create_subscription(Twist, "cmd_vel", print, qos_profile_sensor_data)
    ros.until(lambda: why() == "")


def test_stair_mode_is_entered_only_on_a_yes(ros, node):
    planner, client = Planner(SPOT), StairModeClient(node)
    wish, requests, answers = planner._driver.stair_mode, [], [False, True, True, True, True]

    def until(condition, now=0.0):
        def step():
            client.follow(planner, now)
            node.spinner.spin_once(timeout_sec=0.0)
            return condition()

        ros.until(step)

    def answer(request, response):
        requests.append(request.data)
        return SetBool.Response(success=answers.pop(0), message="" if answers[3:] else "ok")

    wish.request()
    client.follow(planner, 0.0)
    assert wish.refused and not planner.in_stair_mode  # nobody offers it
    client.follow(planner, 0.0)

    ros.node.create_service(SetBool, "stair_mode", answer)
    ros.until(client._client.service_is_ready)
    wish.request()
    until(lambda: requests == [True, False])
    assert not planner.in_stair_mode
    assert "did not grant stair mode: it said no" in node.diagnostics.status().message

    wish.request()
    client.follow(planner, 0.0)
    assert planner.wants_stair_mode and not planner.in_stair_mode
    until(lambda: planner.in_stair_mode)
    client.follow(planner := Planner(SPOT), 0.0)  # after a new map: the robot may be on a flight

    planner._driver.stair_mode.request()
    client.follow(planner, 0.0)
    client.follow(planner, STAIR_MODE_SECONDS + 0.1)
    until(lambda: len(requests) == 5)
    assert requests == [True, False, True, True, False]  # a late yes is taken back
    assert not planner.in_stair_mode


def test_doctor_names_a_missing_guard_and_sees_no_graph_in_anothers_planner():
    survey = doctor.Survey()
    survey.present = {"/nav/planner"}
    assert survey.namespaces() == set()
    survey.present = {"/a/semantic_memory"}
    assert survey.namespaces() == {"/a"}
    problems = "\n".join(survey.problems("/a"))
    assert "semantic_memory is silent" in problems and "motion_guard is not running" in problems
