"""The `robot_simulator` node by itself, as a robot's drivers would be used."""

import contextlib
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_srvs.srv import SetBool

from crossnav.errors import CrossNavError
from crossnav.settings import load_settings
from crossnav.validation import validate
from crossnav_bridge.robot.node import TRUTH
from crossnav_bridge.robot.options import Options
from crossnav_ros import topics
from crossnav_ros.conversions.basics import image_from_ros, stamp_from_ros
from crossnav_ros.transforms import TfFollower

MAIN = "from crossnav_bridge.robot.node import main; raise SystemExit(main())"


@contextlib.contextmanager
def simulator(**parameters):
    given = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    command = [sys.executable, "-c", MAIN, "--ros-args", "--disable-external-lib-logs", *given]
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("robot", "camera", "options", "depth_format", "colour_format"),
    [
        ("spot", "realsense", {}, ("16UC1", 106), ("rgb8", 160)),
        ("turtlebot4", "zed", {"best_effort": "true"}, ("32FC1", 120), ("bgra8", 120)),
    ],
)
def test_it_stands_in_for_a_base_a_localiser_and_a_driver(
    ros, site, tmp_path, robot, camera, options, depth_format, colour_format
):
    site.floor(-2, -2, 2, 2)
    site.box("wall.0", (-2, 1.5, 0), (2, 1.6, 2))
    site.scene().export(tmp_path / "room.glb")
    settings, node = load_settings(robot=robot, camera=camera), ros.node
    names = settings.camera.depth_topic, settings.camera.colour_topic
    depths, colours, infos = [], [], []
    node.create_subscription(Image, names[0], depths.append, qos_profile_sensor_data)
    node.create_subscription(Image, names[1], colours.append, qos_profile_sensor_data)
    info_topic = names[0].rpartition("/")[0] + "/camera_info"
    node.create_subscription(CameraInfo, info_topic, infos.append, qos_profile_sensor_data)
    follower, labels, truths = (
        TfFollower(node, settings),
        ros.listen(topics.TRUE_LABELS),
        ros.listen(TRUTH),
    )
    twist = Twist(linear=Vector3(x=0.25))
    command = twist if robot == "spot" else TwistStamped(twist=twist)
    commands = node.create_publisher(type(command), "cmd_vel", 1)
    timer = node.create_timer(0.02, lambda: commands.publish(command))
    start = f"0 0.5 0 {math.pi / 2}"
    with simulator(
        scene=tmp_path / "room.glb",
        robot=robot,
        camera=camera,
        start=start,
        scale=0.125,
        speed=4.0,
        perception="truth",
        **options,
    ):
        ros.until(lambda: truths and json.loads(truths[-1].data)["collisions"])
        granted = ros.call(topics.STAIR_MODE, SetBool.Request(data=True)).success
        hit = json.loads(truths[-1].data)
        ros.until(lambda: depths and colours and labels and infos)
        ros.until(lambda: (base := follower.newest_base()) and base.stamp > hit["time"] * 1e9)
        (offer,) = node.get_publishers_info_by_topic(f"/{names[0]}")
    node.destroy_timer(timer)
    node.destroy_publisher(commands)

    assert granted is (robot == "spot")
    nose = settings.body.length / 2 or settings.body.radius
    assert hit["state"] == pytest.approx([0, 1.5 - nose, 0, math.pi / 2], abs=0.03)
    assert follower.newest_base().feet == pytest.approx(hit["state"][:3], abs=0.03)
    assert (depths[-1].encoding, depths[-1].width) == depth_format
    assert (colours[-1].encoding, colours[-1].width) == colour_format
    assert image_from_ros(labels[-1].instances).shape == (colours[-1].height, colours[-1].width)
    assert (offer.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT) is bool(options)
    assert (offer.qos_profile.durability == DurabilityPolicy.VOLATILE) is bool(options)
    assert infos[-1].k[0] == pytest.approx(
        depths[-1].width / 2 / math.tan(math.radians(settings.mount.horizontal_degrees) / 2)
    )
    mount = follower.tree.lookup(
        settings.robot.base_frame,
        depths[-1].header.frame_id,
        stamp_from_ros(depths[-1].header.stamp),
    )
    up = settings.body.camera_height - settings.robot.base_height
    assert mount[:3, 3] == pytest.approx([settings.mount.forward, 0, up])
    assert np.degrees(np.arcsin(mount[2, 2])) == pytest.approx(settings.mount.pitch_degrees)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"camera": "kinect"}, "imitates realsense, zed, orbbec, oak"),
        ({"start": "1 2 3"}, "four numbers"),
        ({"start": "1 2 nan 0"}, "start.2"),
        ({"speed": "0"}, "speed"),
        ({"sped": "1"}, "sped"),
    ],
)
def test_wrong_parameters_are_named(wrong, words):
    with pytest.raises(CrossNavError, match=words):
        validate(Options, {"robot": "spot", "camera": "zed", **wrong}, "Wrong parameter")
