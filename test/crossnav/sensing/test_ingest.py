from dataclasses import replace

import numpy as np
import pytest
from camera_rig import rigid
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crossnav.errors import CrossNavError
from crossnav.limits import MAX_POSE_DISTANCE
from crossnav.mapping.stage import VoxelMapping
from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.settings import Settings, load_settings
from crossnav.storage.limits import check_extent

K = Intrinsics(16, 12, 10.0, 11.0, 7.5, 5.5)
GOOD = Observation(0, np.zeros((12, 16, 3), np.uint8), np.full((12, 16), 1.5), K, *[np.eye(4)] * 2)
process = Ingest(Settings()).process


@pytest.mark.filterwarnings("error")
def test_millimetres_and_metres_give_the_same_frame():
    millimetres = np.full((12, 16), 1500, np.uint16)
    millimetres[0, :2] = 0, 65535
    metres = np.full((12, 16), 1.5)
    metres[0, :2] = np.nan, 1e300
    a, b = (process(replace(GOOD, depth=depth)).depth for depth in (millimetres, metres))
    np.testing.assert_array_equal(a, b)
    assert a[0, :3].tolist() == [0, 0, 1.5]
    assert np.isnan(metres[0, 0])  # the caller's array is left alone


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"depth": np.ones((16, 12))}, "shape"),
        ({"depth": np.ones((12, 16), np.uint8)}, "uint8"),
        ({"intrinsics": replace(K, fx=0.0)}, "intrinsics"),
        ({"intrinsics": replace(K, fx=np.inf)}, "intrinsics"),
        ({"intrinsics": replace(K, width=5000, height=5000)}, "no more than 16,777,216"),
        ({"map_from_base": rigid((4.5e5, 5.4e6, 0))}, "limit is 9,900 m.*utm"),
        ({"map_from_camera": np.full((4, 4), np.nan)}, "camera pose"),
        ({"map_from_base": np.diag([1.0, -1, 1, 1])}, "base pose"),
    ],
)
def test_a_broken_observation_is_refused_by_name(change, message):
    with pytest.raises(CrossNavError, match=message):
        process(replace(GOOD, **change))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.floats(-3, 3), min_size=6, max_size=6), st.integers(0, 11), st.integers(0, 15))
def test_a_lifted_pixel_projects_back_onto_itself(numbers, row, column):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec(numbers[:3]).as_matrix(), numbers[3:]
    point = process(replace(GOOD, map_from_camera=pose)).points(np.array(row), np.array(column))
    x, y, z, _ = np.linalg.inv(pose) @ np.append(point, 1)
    pixel = (K.fy * y / z + K.cy, K.fx * x / z + K.cx, z)
    assert pixel == pytest.approx((row, column, 1.5), abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_what_is_seen_from_the_farthest_pose_can_be_saved(sign):
    settings = load_settings(overrides={"mapping": {"max_range": 10}})
    pose, mapping = rigid([sign * MAX_POSE_DISTANCE] * 3), VoxelMapping(settings)
    far = replace(GOOD, depth=np.full((12, 16), 9.9), map_from_camera=pose, map_from_base=pose)
    mapping.integrate(process(far))
    assert len(mapping.layers()["blocks"])
    check_extent(mapping.layers(), settings.mapping.voxel_size)
