import numpy as np
import pytest
from camera_rig import rigid, tf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from crossnav.sensing.stamps import SECOND
from crossnav.sensing.transform_tree import TransformTree


def grown(*dynamic):
    tree = TransformTree()
    tree.add(tf(0, ("/base", "/camera", rigid([1, 0, 0]))), static=True)
    for seconds, *link in dynamic:
        tree.add(tf(seconds, link), static=False)
    return tree


def test_lookup_interpolates_and_never_extrapolates():
    late_first = (1.25, "map", "base", rigid([4, 0, 0], -3)), (1, "map", "base", rigid(yaw=3))
    tree = grown(*late_first)
    middle = tree.lookup("map", "camera", SECOND * 9 // 8)
    np.testing.assert_allclose(middle, rigid([1, 0, 0], np.pi), atol=1e-12)
    assert tree.lookup("map", "camera", SECOND - 1) is None
    assert tree.lookup("map", "camera", SECOND * 5 // 4 + 1) is None
    np.testing.assert_allclose(tree.lookup("camera", "base", 7), rigid([-1, 0, 0]))
    assert tree.lookup("map", "elsewhere", SECOND) is None


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.floats(-1, 1), min_size=6, max_size=6), st.integers(0, SECOND))
def test_a_turn_is_interpolated_as_scipy_does(angles, stamp):
    ends = [rigid((0, 0, 0), *angles[:3]), rigid((0, 0, 0), 2 + angles[3] / 2, *angles[4:])]
    tree = grown((0, "map", "base", ends[0]), (1, "map", "base", ends[1]))
    turn = Slerp([0, SECOND], Rotation.from_matrix([end[:3, :3] for end in ends]))(stamp)
    np.testing.assert_allclose(
        tree.lookup("map", "base", stamp)[:3, :3], turn.as_matrix(), atol=1e-7
    )


def test_the_newest_stamp_is_that_of_the_slowest_link_on_the_way():
    still = np.eye(4)
    tree = grown((5, "map", "odom", still), (7, "odom", "base", still), (1, "base", "wheel", still))
    assert tree.newest_stamp("map", "camera") == 5 * SECOND
    assert tree.newest_stamp("odom", "camera") == 7 * SECOND
    assert tree.newest_stamp("map", "elsewhere") is None


def test_a_jump_back_forgets_the_old_time_and_keeps_what_is_static():
    old = [(seconds, "map", "base", rigid([9, 0, 0])) for seconds in (1, 2, 3)]
    tree = grown(*old, (1.5, "map", "base", rigid([2, 0, 0])))
    assert tree.newest_stamp("map", "camera") == 1.5 * SECOND
    assert tree.lookup("map", "camera", 2 * SECOND) is None
    assert tree.lookup("map", "camera", SECOND * 3 // 2)[0, 3] == 3


@pytest.mark.parametrize("w", [0.0, float("nan"), float("inf")])
def test_a_transform_that_is_not_rigid_is_left_out(w):
    tree, broken = grown((1, "map", "base", np.eye(4))), tf(2, ("map", "base", np.eye(4)))
    broken.transforms[0].transform.rotation.w = w
    tree.add(broken, static=False)
    assert tree.newest_stamp("map", "base") == SECOND


def test_old_samples_are_dropped_and_a_loop_ends():
    tree = grown((0, "map", "base", np.eye(4)), (10.1, "map", "base", np.eye(4)))
    assert tree.lookup("map", "base", 0) is None
    tree.add(tf(0, ("camera", "map", np.eye(4))), static=True)
    assert tree.lookup("elsewhere", "base", 10 * SECOND) is None
