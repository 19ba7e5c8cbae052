import numpy as np
import pytest
import rclpy
from camera_rig import serialised, tf
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.duration import Duration
from scipy.spatial.transform import Rotation

from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.sensing.transform_tree import TransformTree
from crossnav.settings import Settings, load_settings
from crossnav_ros import topics
from crossnav_ros.camera_publisher import CAMERA_FRAME, poses_to_tf
from crossnav_ros.conversions.basics import stamp_to_ros
from crossnav_ros.transforms import TfFollower


def rigid(position, yaw=0.0, pitch=0.0):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("ZY", [yaw, pitch], degrees=True).as_matrix()
    matrix[:3, 3] = position
    return matrix


def ingested(camera, base):
    images = np.zeros((8, 8, 3), np.uint8), np.zeros((8, 8), np.float32)
    observation = Observation(0, *images, Intrinsics(8, 8, 4.0, 4.0, 3.5, 3.5), camera, base)
    return Ingest(Settings()).process(observation)


half_way = st.integers(-(10**7), 10**7).map(lambda n: (n + 0.5) / 1e6)
coordinates = st.tuples(*[half_way | st.floats(-100, 100)] * 3)
angles = st.integers(-12, 12).map(lambda n: 30.0 * n) | st.floats(-360, 360)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(feet=coordinates, eye=coordinates, yaw=angles, pitch=angles)
def test_a_pose_comes_through_tf_bit_for_bit(assert_identical, feet, eye, yaw, pitch):
    base, camera = rigid(feet, yaw), rigid(eye, yaw, pitch)
    tree = TransformTree()
    tree.add(poses_to_tf(base, camera, stamp_to_ros(7)), static=False)
    looked_up = (tree.lookup(topics.MAP_FRAME, f, 7) for f in (CAMERA_FRAME, topics.BASE_FRAME))
    assert_identical(ingested(camera, base), ingested(*looked_up))


def test_a_busy_node_catches_up_with_tf_in_one_turn(ros):
    node = rclpy.create_node("follower", namespace="r1")
    follower = TfFollower(node, load_settings(robot="spot"))
    publisher = ros.node.create_publisher(topics.TF.type, "/r1/tf", topics.TF.qos)
    ros.until(publisher.get_subscription_count)
    assert follower.newest_base() is None
    for n in range(1, 51):
        publisher.publish(serialised(tf(n / 100, ("map", "body", rigid([n, 0, 0.52], yaw=n)))))
    assert publisher.wait_for_all_acked(Duration(seconds=100))
    while follower.newest_base() is None:
        rclpy.spin_once(node)
    base = follower.newest_base()
    node.destroy_node()
    assert (base.stamp, *base.feet, base.yaw) == pytest.approx((5e8, 50, 0, 0, np.radians(50)))
