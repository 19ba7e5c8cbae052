"""Masks of scenes made of blocks. The camera stands at the origin and looks along x."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crossnav.perception.depth_masker import DepthMasker
from crossnav.perception.interfaces import Detection
from crossnav.sensing.frame import Frame, Intrinsics

CAMERA = Intrinsics(240, 200, 120, 120, 119.5, 99.5)
FLOOR = ((-9, -9, -1), (9, 9, 0))
SOFA = [((2.0, -0.8, 0.12), (2.8, 0.8, 0.45)), ((2.6, -0.8, 0.45), (2.8, 0.8, 0.85))]


def wall(x):
    return (x, -9, 0), (x + 1, 9, 3)


def view(thing, others, tilt=-30.0, yaw=0.0, storey=0.0):
    """The frame, and which pixels show the thing."""
    pose, base = np.eye(4), np.eye(4)
    turn = Rotation.from_euler("ZY", [yaw, -tilt], degrees=True).as_matrix()
    pose[:3, :3] = turn @ [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]
    rows, columns = np.indices((200, 240))
    optical = np.stack([(columns - 119.5) / 120, (rows - 99.5) / 120, np.ones_like(rows)], -1)
    rays, hits = optical @ pose[:3, :3].T, []
    for block in [*thing, *others, FLOOR]:
        ends = (np.array(block)[:, None, None] - [0, 0, 0.88]) / (rays + 1e-12)
        enter, leave = ends.min(0).max(-1), ends.max(0).min(-1)
        hits.append(np.where((enter > 0) & (enter < leave), enter, np.inf))
    depth = np.nan_to_num(np.min(hits, axis=0), posinf=0).astype(np.float32)
    pose[2, 3], base[2, 3] = storey + 0.88, storey
    frame = Frame(0, np.zeros((200, 240, 3), np.uint8), depth, CAMERA, pose, base)
    return frame, (np.argmin(hits, axis=0) < len(thing)) & (depth > 0)


def mask_of(frame, box):
    return DepthMasker().masks(frame, [Detection("thing", 1.0, box)])[0]


def assert_masked(frame, truth, slack=2, precision=0.93):
    rows, columns = np.nonzero(truth)
    box = [columns.min() - slack, rows.min() - slack, columns.max() + slack, rows.max() + slack]
    mask = mask_of(frame, tuple(np.clip(box, 0, [240, 200, 240, 200])))
    assert truth[mask].mean() > precision
    assert mask[truth].mean() > 0.7


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(-30, 0), st.floats(-20, 20), st.floats(-6, 6), st.floats(0, 2), st.integers(0, 4))
def test_a_sofa_is_told_from_the_floor_and_the_wall(tilt, yaw, storey, gap, slack):
    assert_masked(*view(SOFA, [wall(2.8 + gap)], tilt, yaw, storey), slack)


def test_a_post_in_front_is_left_out():
    assert_masked(*view(SOFA, [wall(2.8), ((1.0, -0.05, 0), (1.05, 0.05, 2))]), precision=0.97)


def test_an_open_frame_is_kept_and_not_what_shows_through_it():
    legs = [((1.5, y, 0), (1.54, y + 0.04, 0.9)) for y in (-0.25, 0.21)]
    rails = [((1.5, -0.25, z), (1.54, 0.25, z + 0.06)) for z in (0.4, 0.84)]
    assert_masked(*view(legs + rails, [wall(2.5)]))


def test_a_screen_is_told_from_the_cabinet_under_it():
    screen = [((1.7, -0.5, 0.55), (1.75, 0.5, 1.15))]
    assert_masked(*view(screen, [((1.5, -0.8, 0), (1.9, 0.8, 0.5)), wall(1.9)], tilt=0), slack=4)


def test_a_picture_flush_with_its_wall_has_a_mask():
    picture = [((1.99, -0.5, 1.0), (2.0, 0.5, 1.6))]
    assert_masked(*view(picture, [wall(2.0)], tilt=0), slack=1)


def test_the_top_of_a_near_bed_is_not_taken_for_the_floor():
    assert_masked(*view([((0.1, -0.9, 0), (2.1, 0.9, 0.5))], [wall(2.1)]))


def test_a_rug_has_a_mask():
    assert_masked(*view([((1.0, -0.6, 0), (1.8, 0.6, 0.01))], []), precision=0.6)


def test_noise_and_holes_in_depth():
    frame, truth = view(SOFA, [wall(2.85)])
    random = np.random.default_rng(0)
    frame.depth[:] *= random.normal(1, 0.005, truth.shape) * (random.random(truth.shape) > 0.1)
    assert_masked(frame, truth & (frame.depth > 0))


@pytest.mark.parametrize("box", [(0, 0, 240, 200), (239, 199, 240, 200), (0, 150, 240, 151)])
def test_a_mask_stays_in_its_box_and_needs_depth(box):
    frame, _ = view(SOFA, [wall(3)])
    mask = mask_of(frame, box)
    assert 0 < mask.sum() == mask[box[1] : box[3], box[0] : box[2]].sum()
    frame.depth[:] = 0
    assert not mask_of(frame, box).any()


@pytest.mark.parametrize("width", range(95, 200, 7))
def test_boxes_of_any_size_end_at_the_border(width):
    frame, _ = view([], [wall(1)], tilt=0)
    assert mask_of(frame, (240 - width, 0, 240, width)).sum() > 0.8 * width**2
