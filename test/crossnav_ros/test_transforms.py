import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings
from crossnav_ros import topics
from crossnav_ros.camera_publisher import CAMERA_FRAME, poses_to_tf
from crossnav_ros.conversions.basics import stamp_to_ros
from crossnav_ros.conversions.sensing import transform_from_ros
from crossnav_ros.transforms import HISTORY, TransformTree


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
    for link in poses_to_tf(base, camera, stamp_to_ros(7)).transforms:
        tree.add(link.header.frame_id, link.child_frame_id, transform_from_ros(link.transform), 7)
    looked_up = (tree.lookup(topics.MAP_FRAME, f, 7) for f in (CAMERA_FRAME, topics.BASE_FRAME))
    assert_identical(ingested(camera, base), ingested(*looked_up))


def test_lookup_interpolates_and_never_extrapolates():
    tree = TransformTree()
    tree.add("base", "camera", rigid([1, 0, 0]), None)
    tree.add("map", "base", rigid([4, 0, 0], yaw=-170), 200)  # out of order
    tree.add("map", "base", rigid([0, 0, 0], yaw=170), 100)
    np.testing.assert_allclose(
        tree.lookup("map", "camera", 150), rigid([1, 0, 0], yaw=180), atol=1e-12
    )
    assert tree.lookup("map", "camera", 99) is None
    assert tree.lookup("map", "camera", 201) is None
    np.testing.assert_allclose(tree.lookup("camera", "base", 201), rigid([-1, 0, 0]))
    assert tree.lookup("map", "elsewhere", 150) is None


def test_old_samples_are_dropped_and_a_loop_ends():
    tree = TransformTree()
    tree.add("a", "b", np.eye(4), 0)
    tree.add("a", "b", np.eye(4), HISTORY + 1)
    assert tree.lookup("a", "b", 0) is None
    tree.add("b", "a", np.eye(4), None)
    assert tree.lookup("c", "b", HISTORY + 1) is None
