import re

import camera_rig as rig
import numpy as np
import pytest
from camera_rig import COLOUR, DEPTH, Camera, calibration, pose, rigid

CAMERA = Camera(width=48, height=36, focal=36)


def arriving(*timed):
    return [message for _, message in sorted(timed, key=lambda pair: pair[0])]


def turning(seconds):
    return rigid(yaw=seconds)


def poses(count, late=0.0):
    return [(n / 50 + late, pose(n / 50, turning(n / 50))) for n in range(count)]


def depths(stamps):
    return [(t, (DEPTH, CAMERA.depth(t, turning(t)))) for t in stamps]


def test_walls_stay_one_voxel_thick_when_tf_is_late(fed):
    run = fed([*calibration(CAMERA), *arriving(*poses(110, 0.08), *depths(np.arange(60) / 30))])
    assert (len(run.depth), run.intake.drops, run.intake.depth.problem) == (60, {}, "")
    assert rig.off_room(run.occupied()).max() < 1e-6


def test_tf_too_late_to_drive_by_is_named(fed):
    run = fed([*calibration(CAMERA), *arriving(*poses(20, 0.61), *depths(np.arange(10) / 10))])
    assert len(run.depth) == 4
    assert "waited 0.60 s" in run.intake.depth.problem
    assert "map to base_link" in run.intake.depth.problem


@pytest.mark.parametrize(("images", "tf"), [(1.7e9, 3), (3, 1.7e9)])
def test_a_gap_between_clocks_is_reported(fed, images, tf):
    run = fed(calibration(CAMERA))
    for n in range(4):
        run.feed(pose(tf + n), (DEPTH, CAMERA.depth(images + n)))
    assert (run.depth, set(run.intake.drops)) == ([], {"depth: clocks"})
    assert "gap of 169999999" in run.intake.depth.problem


@pytest.mark.parametrize(
    ("links", "complaint"),
    [
        ([], "No TF has arrived"),
        (
            [("odom", "base_link"), ("base_link", "depth_optical")],
            "no frame 'map'; it starts from odom",
        ),
        ([("map", "base_link"), ("mount", "depth_optical")], "nothing is above 'mount'"),
        ([("map", "body"), ("body", "depth_optical")], "no frame 'base_link'.*map, body"),
    ],
)
def test_a_missing_link_is_named(fed, links, complaint):
    run = fed([("/tf_static", rig.tf(0, *((*link, rig.OPTICAL) for link in links)))])
    run.feed(calibration(CAMERA)[1], *((DEPTH, CAMERA.depth(t)) for t in (1, 2, 3)))
    assert run.intake.drops == {"depth: no TF": 1}
    assert re.search(complaint, run.intake.depth.problem)


@pytest.mark.parametrize("tf_first", [True, False])
def test_after_time_jumps_back_the_old_poses_are_not_used(fed, tf_first):
    run = fed(calibration(CAMERA))
    for base in (rigid(yaw=0.5), rigid((0.3, 0, 0), yaw=-1)):
        for t in np.arange(20) / 10:
            image, colour = (DEPTH, CAMERA.depth(t, base)), (COLOUR, CAMERA.colour(t, base))
            run.feed(*([pose(t, base), image] if tf_first else [image, pose(t, base)]), colour)
    assert [frame.id for frame in run.depth] == list(range(40))
    assert (len(run.colour), run.intake.counts["time jumps"], run.intake.drops) == (14, 1, {})
    assert max(rig.off_room(rig.surface_points(frame)).max() for frame in run.depth) < 1e-4


def test_stamps_that_stand_still_are_reported(fed):
    run = fed([*calibration(CAMERA), pose(0), *[(DEPTH, CAMERA.depth(0))] * 3])
    assert (len(run.depth), run.intake.drops) == (1, {"depth: out of order": 2})


def test_geometry_never_waits_for_uneven_colour(fed):
    rng = np.random.default_rng(0)
    stamps = np.arange(90)[rng.random(90) > 0.7] / 30
    late = (np.arange(45)[rng.random(45) > 0.7] + 0.2) / 15
    colours = [(t + 0.2, (COLOUR, CAMERA.colour(t, turning(t)))) for t in late]
    run, sent = fed(calibration(CAMERA)), 0
    for topic, message in arriving(*poses(160, -0.03), *depths(stamps), *colours):
        run.feed((topic, message))
        sent += topic == DEPTH
        assert len(run.depth) == sent
    assert (sent, run.intake.drops) == (len(stamps), {})
    assert 5 <= len(run.colour) <= 12
    for frame in run.colour:
        floor = rig.surface_points(frame, (frame.colour == 90).all(axis=2))
        assert np.median(np.abs(floor[:, 2] + 0.05)) < 0.02


def test_colour_comes_a_few_times_a_second_with_the_newest_depths_id(fed):
    run = fed([*calibration(CAMERA), pose(0), pose(5)])
    for n in range(30):
        run.feed((DEPTH, CAMERA.depth(n / 30 + 0.1)), (COLOUR, CAMERA.colour(n / 30)))
    assert [frame.id for frame in run.colour] == [0, 8, 16, 24]


def test_images_wait_for_a_camera_info_but_not_for_ever(fed):
    static, depth_info, _ = calibration(CAMERA)
    run = fed([static, pose(0), pose(9), *((DEPTH, CAMERA.depth(t)) for t in range(5))])
    assert (run.depth, run.intake.drops) == ([], {"depth: no camera info": 3})
    run.feed(depth_info)
    assert len(run.depth) == 2
