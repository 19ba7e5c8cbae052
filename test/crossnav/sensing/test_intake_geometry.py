from dataclasses import replace
from types import SimpleNamespace

import camera_rig as rig
import numpy as np
import pytest
from camera_rig import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, Camera, calibration, pose, rigid
from hypothesis import given, settings
from hypothesis import strategies as st

CAMERA = Camera()
HEAD = rig.header(1, CAMERA.frame)
METRES = CAMERA.render()[0]
START = [*calibration(CAMERA), pose(0), pose(9)]


def depth_at(seconds, pixels):
    encoding = "16UC1" if pixels.dtype == np.uint16 else "32FC1"
    return DEPTH, rig.image(rig.header(seconds, CAMERA.frame), pixels, encoding)


@pytest.mark.parametrize(
    ("value", "encoding"),
    [(np.uint16(1500), "16UC1"), (np.uint16(1500), "mono16"), (np.float32(1.5), "32FC1")],
)
def test_every_unit_gives_the_same_voxels(fed, value, encoding):
    level = Camera(mount=rigid((0.05, 0, 0.6)))
    wall = rig.image(HEAD, np.full((60, 80), value), encoding)
    assert set(fed([*calibration(level), pose(1), (DEPTH, wall)]).occupied()[:, 0]) == {1.55}


@pytest.mark.parametrize(
    ("value", "typical"), [(np.float32(1500), "1500 m"), (np.uint16(2), "0.002 m")]
)
def test_an_absurd_scale_is_reported_and_not_mapped(fed, value, typical):
    run = fed([*START, depth_at(1, np.full((60, 80), value))])
    assert (run.depth, run.intake.drops) == ([], {"depth: scale": 1})
    assert typical in run.intake.depth.problem


@pytest.mark.parametrize(
    "value", [*np.float32([np.nan, np.inf, -np.inf, 0, -1.5]), *np.uint16([0, 65535])]
)
def test_invalid_depth_adds_no_surface_and_clears_none(fed, value):
    run = fed([*START, depth_at(1, METRES)])
    before = run.occupied()
    run.feed(*(depth_at(2 + n / 10, np.full((60, 80), value)) for n in range(8)))
    assert len(run.depth) == 9
    np.testing.assert_array_equal(run.occupied(), before)
    assert "no valid reading" in run.intake.depth.problem


def test_every_byte_layout_gives_the_same_map(fed):
    whole = rig.millimetres(METRES)
    plain = fed([*START, depth_at(1, whole)]).occupied()
    assert len(plain) > 300
    for message in (
        rig.image(HEAD, whole, "16UC1", padding=6, big_endian=True),
        rig.compressed_depth(HEAD, whole, "png"),
        rig.compressed_depth(HEAD, whole, "rvl"),
    ):
        np.testing.assert_array_equal(fed([*START, (DEPTH, message)]).occupied(), plain)


def test_broken_messages_are_counted_and_the_next_frame_works(fed):
    run, info = fed(START), CAMERA.info()
    run.feed(
        (DEPTH, replace(CAMERA.depth(1.0), data=np.zeros(9, np.uint8))),
        (DEPTH, replace(CAMERA.depth(1.1), width=0, height=0)),
        (DEPTH, replace(CAMERA.depth(1.2), encoding="z16")),
    )
    infos = [
        replace(info, k=np.zeros(9), p=np.zeros(12)),
        replace(info, k=info.k * np.nan),
        replace(info, height=40),
        replace(info, distortion_model="omni", d=np.ones(5)),
    ]
    for n, broken in enumerate(infos):
        run.feed((DEPTH_INFO, broken), (DEPTH, CAMERA.depth(2 + n / 10)))
    causes = {"depth: broken": 1, "depth: size": 1, "depth: encoding": 1, "depth: calibration": 4}
    assert (run.depth, run.intake.drops) == ([], causes)
    run.feed((DEPTH_INFO, info), (DEPTH, CAMERA.depth(3)))
    run.feed((COLOUR, replace(CAMERA.colour(3), encoding="?")), (COLOUR, CAMERA.colour(3.01)))
    assert (len(run.depth), len(run.colour), run.intake.depth.problem) == (1, 1, "")
    np.testing.assert_allclose(run.colour[0].depth, METRES, rtol=1e-5)


def colour_camera(width, height, focal, aside=0.015, roll=0.0, **lens):
    mount = CAMERA.mount @ rigid((0, aside, 0), roll=roll)
    return Camera("colour_optical", width, height, focal, mount, **lens)


def seen(fed, depth, colour, **topics):
    images = (DEPTH, depth.depth(1)), (COLOUR, colour.colour(1))
    return fed([*calibration(depth, colour), pose(1), *images], **topics)


@pytest.mark.parametrize(
    ("depth", "colour"),
    [
        (Camera(width=848, height=480, focal=425), colour_camera(1280, 720, 910)),
        (Camera(width=320, height=240, focal=190), colour_camera(320, 240, 290, aside=0)),
        (
            Camera(width=320, height=240, focal=250),
            colour_camera(320, 240, 290, d=(-0.2, 0.03, 0.002, -0.003, 0)),
        ),
    ],
)
def test_a_label_lands_on_a_10_cm_cube(fed, depth, colour):
    frame = seen(fed, depth, colour).colour[0]
    red = rig.red_points(frame)
    assert len(red) > 0.95 * (frame.colour[..., 0] > 200).sum() > 500
    assert rig.on_cube(red, 0.005).mean() > 0.95
    assert rig.on_cube(rig.surface_points(frame), 0.005).sum() < 1.1 * len(red)


def test_what_the_colour_camera_cannot_see_does_not_show_through(fed):
    depth, colour = Camera(width=160, height=120, focal=120), colour_camera(240, 180, 200, 0.12)
    frame, truth = seen(fed, depth, colour).colour[0], colour.render()[0]
    known = frame.depth > 0
    assert (np.abs(frame.depth - truth)[known] > 0.05).mean() < 0.003
    assert 0.9 < known.mean() < 0.995  # the cube's shadow in the depth camera stays unknown


def test_colour_and_depth_from_different_moments_of_a_turn_agree(fed):
    camera, turned = Camera(width=320, height=240, focal=250), rigid(yaw=0.2)
    images = (DEPTH, camera.depth(1.2, turned)), (COLOUR, camera.colour(1))
    run = fed([*calibration(camera), pose(1), pose(1.2, turned), *images])
    assert rig.on_cube(rig.red_points(run.colour[0]), 0.005).mean() > 0.95


WIDE = Camera(width=240, height=180, focal=200, mount=rigid((0, 0, 0.6), pitch=0.4))


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", (-0.2, 0, 0, 0, 0)),
        ("plumb_bob", (0.15, -0.05, 0.02, -0.03, 0.01)),
        ("rational_polynomial", (0.5, -0.1, 0.001, 0.002, 0.02, 0.8, -0.05, 0.03)),
        ("equidistant", (-0.05, 0.03, -0.02, 0.01)),
    ],
)
def test_a_room_seen_through_a_lens_is_flat(fed, model, d):
    camera = replace(WIDE, model=model, d=d)
    run = seen(fed, camera, camera)
    points = rig.surface_points(run.depth[0])
    assert len(points) > 0.85 * 240 * 180
    assert rig.off_room(points).max() < 0.015
    assert rig.on_cube(rig.red_points(run.colour[0]), 0.005).all()
    ignored = fed([*calibration(WIDE), pose(1), (DEPTH, camera.depth(1))]).depth[0]
    assert rig.off_room(rig.surface_points(ignored)).max() > 0.03


def test_a_lens_curve_that_folds_back_brings_no_second_image(fed):
    info = replace(Camera(focal=20).info(), d=np.array([-0.2, 0, 0, 0, 0]))
    depth = fed([*START, (DEPTH_INFO, info), depth_at(1, np.ones((60, 80), "f4"))]).depth[0].depth
    assert depth[28, [0, 14, 17, 41, 66, 68]].tolist() == [0, 0, 1, 1, 1, 0]  # it folds at 25.8 px


@pytest.mark.parametrize(
    ("colour_topic", "depth_topic", "rectified"),
    [
        ("color/image_raw", "depth/image_rect_raw", True),
        ("rgb/color/rect/image", "depth/depth_registered", True),
        ("rgb/image_rect/compressed", "depth/image/compressedDepth", True),
        ("color/image_rect", "aligned_depth_to_color/image_raw", False),
    ],
)
def test_depth_is_undistorted_once(fed, colour_topic, depth_topic, rectified):
    lens, straight = replace(WIDE, d=(-0.2, 0, 0, 0, 0)), replace(WIDE, focal=170)
    info = replace(lens.info(), p=straight.info().p)
    image = (straight if rectified else lens).depth(1)
    messages = [*calibration(lens), (DEPTH_INFO, info), pose(1), (DEPTH, image)]
    run = fed(messages, colour_topic=colour_topic, depth_topic=depth_topic)
    assert rig.off_room(rig.surface_points(run.depth[0])).max() < 0.015


def test_a_binned_or_cropped_image_and_a_shared_info_are_understood(fed):
    info, depth = WIDE.info(), WIDE.render()[0]
    window = replace(info.roi, x_offset=40, y_offset=20, width=160, height=100)
    for shown, pixels in [
        (info, depth[1::3, 1::3]),
        (replace(info, roi=window), depth[20:120, 40:200]),
    ]:
        run = fed([calibration(WIDE)[0], (COLOUR_INFO, shown), pose(1), depth_at(1, pixels)])
        assert rig.off_room(rig.surface_points(run.depth[0])).max() < 1e-4


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(0, 3), st.floats(-0.6, 0.6), st.floats(-3, 3))
def test_any_mounting_reaches_the_models_upright(fed, quarters, lean, yaw):
    mount = rigid((0, 0, 0.6), -yaw, 0.2, quarters * np.pi / 2 + lean)
    camera, base = Camera(width=120, height=90, mount=mount), rigid(yaw=yaw)
    head, (_, colour) = rig.header(1, camera.frame), camera.render(base)
    instances = rig.image(head, (colour[..., 0] > 200).astype(np.uint16), "16UC1")
    labels = SimpleNamespace(header=head, instances=instances, categories=["", "cube"])
    images = (DEPTH, camera.depth(1, base)), (COLOUR, camera.colour(1, base)), ("labels", labels)
    frame = fed([*calibration(camera), pose(1, base), *images], source="truth").colour[0]
    assert frame.map_from_camera[2, 1] < -0.75  # down the image is down
    assert frame.depth.shape == ((120, 90) if quarters % 2 else (90, 120))
    assert rig.off_room(rig.surface_points(frame)).max() < 1e-4
    cube = rig.surface_points(frame, frame.labels.instances == 1)
    np.testing.assert_array_equal(cube, rig.red_points(frame))
    assert len(cube) > 20 and rig.on_cube(cube, 1e-4).all()


@pytest.mark.parametrize(
    ("stamped", "roll", "fix"),
    [
        ("camera_link", 0, "'depth_optical'"),
        ("camera_link", np.pi / 2, "'depth_optical'"),
        ("base_link", 0, "an optical frame"),
        ("unturned_optical", 0, "an optical frame"),
    ],
)
def test_depth_stamped_with_a_body_frame_is_reported(fed, stamped, roll, fix):
    links = (
        ("base_link", "camera_link", rigid((0, 0, 0.6), pitch=0.4, roll=roll)),
        ("camera_link", "depth_optical", rig.OPTICAL),
        ("camera_link", "unturned_optical", np.eye(4)),
    )
    image = Camera(stamped).depth(1)
    run = fed([("/tf_static", rig.tf(0, *links)), START[1], pose(1), (DEPTH, image)])
    assert (run.depth, run.intake.drops) == ([], {"depth: body frame": 1})
    assert f"{stamped!r}, which is likely a body frame" in run.intake.depth.problem
    assert fix in run.intake.depth.problem.partition("stamp it with")[2]
