import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crossnav.sensing.frame import Intrinsics
from crossnav.sensing.ingest import Ingest
from crossnav_bridge.robot.camera import RobotCamera
from crossnav_bridge.robot.drivers import DRIVERS
from crossnav_bridge.robot.imitation import Imitation
from crossnav_bridge.robot.localisation import PoseError, pose_matrix
from crossnav_bridge.robot.stereo import StereoNoise
from crossnav_bridge.robot.world import World

K = Intrinsics(424, 240, 212.0, 212.0, 211.5, 119.5)


def measure(depth, frames=8, seed=0):
    """Metres, with NaN for no reading."""
    noise = StereoNoise(K, 0.3, np.random.default_rng(seed))
    exact = np.broadcast_to(depth, (K.height, K.width)).astype(np.float32, order="C")
    readings = np.array([noise.apply(exact) for _ in range(frames)])
    assert readings.dtype == np.uint16
    return np.where(readings > 0, readings / 1000, np.nan)


@pytest.fixture(scope="module")
def room(new_site):
    site = new_site()
    site.floor(-2, -4, 3, 4)
    site.box("wall.0", (2, -4, 0), (2.1, 4, 0.7))
    site.box("chair.0", (1.5, 0.2, 0), (1.6, 0.3, 0.1))
    return World(site.scene())


@pytest.mark.parametrize("z", [1.0, 2.0, 4.0])
def test_the_error_grows_with_the_square_of_depth_and_neighbours_share_half(z):
    errors = (measure(z) - z) / (0.003 * z**2)
    assert np.nanmean(errors) == pytest.approx(0, abs=0.03)
    assert np.nanstd(errors) == pytest.approx(1, abs=0.03)
    assert np.nanmean(errors[..., 1:] * errors[..., :-1]) == pytest.approx(0.47, abs=0.04)
    assert np.nanmean(errors[..., 30:] * errors[..., :-30]) == pytest.approx(0, abs=0.03)
    assert np.nanmean(errors[1:] * errors[:-1]) == pytest.approx(0, abs=0.03)


def test_a_fiftieth_is_lost_in_patches():
    holes = np.isnan(measure(2.0))
    assert holes.mean() == pytest.approx(0.02, abs=0.005)
    assert (holes[..., 1:] & holes[..., :-1]).sum() > 0.8 * holes.sum()


@pytest.mark.parametrize("z", [0.0, 0.29, 10.1])
def test_nothing_is_measured_out_of_range(z):
    assert np.isnan(measure(z, frames=1)).all()


@pytest.mark.parametrize(("row", "lost"), [(170, 0.02), (142, 0.48), (126, 1.0)])
def test_a_floor_gets_holes_as_the_view_grazes_it(row, lost):
    """Those rows meet it at 77, 84 and 88.2 degrees."""
    below = np.maximum(np.arange(K.height) - K.cy, 1e-3)[:, None] / K.fy
    readings = measure(0.25 / below, frames=60)
    assert np.isnan(readings[:, row, 180:244]).mean() == pytest.approx(lost, abs=0.1)


def test_an_edge_has_flying_pixels_and_a_shadow_on_its_left():
    columns = np.arange(K.width)
    readings = measure(np.where((columns >= 200) & (columns < 300), 1.0, 3.0))
    shadow = np.flatnonzero(np.isnan(readings).all(axis=(0, 1)))
    assert shadow.tolist() == list(range(193, 200))  # 212 * 0.05 * (1 - 1 / 3) pixels
    between = ((readings > 1.1) & (readings < 2.85)).mean(axis=(0, 1))
    assert np.flatnonzero(between).tolist() == [200, 299, 300]
    assert between[[200, 299, 300]] == pytest.approx(0.3 * 1.75 / 2, abs=0.03)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_the_pose_error_is_bounded_slow_and_not_negligible(seed):
    error = PoseError(np.random.default_rng(seed))
    shares = np.array([error.at(t) for t in np.arange(0, 120, 0.1)])
    shares /= [0.01, 0.01, 0.005, *[math.radians(0.2)] * 3]
    assert np.abs(shares).max() <= 1
    assert np.abs(np.diff(shares, axis=0)).max() < 0.11
    assert shares.std() > 0.35


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.floats(-3, 3), min_size=6, max_size=6))
def test_a_pose_turns_as_ros_does(pose):
    matrix = pose_matrix(np.array(pose))
    assert matrix[:3, :3] == pytest.approx(Rotation.from_euler("xyz", pose[3:]).as_matrix())
    assert matrix[:, 3].tolist() == [*pose[:3], 1]


def test_the_reported_pose_is_25_ms_old(place, room):
    robot = place(room, "spot", (-1, 0, 0))
    robot.hold(1.0, forward=0.5)
    robot.advance(0.025)
    then, believed = robot.now, robot.believed_pose
    robot.advance(0.025)
    assert robot.newest_pose()[0] == then
    assert robot.newest_pose()[1].tolist() == believed.tolist() != robot.believed_pose.tolist()


@pytest.mark.parametrize(
    ("profile", "size", "camera", "tilt"),
    [("spot", (270, 424), (0.35, 0, 0.78), -22), ("turtlebot4", (272, 424), (-0.06, 0, 0.25), 0)],
)
def test_the_camera_is_where_the_profile_says(place, room, profile, size, camera, tilt):
    robot = place(room, profile, (0, 0, 0))
    frame = Ingest(robot.settings).process(RobotCamera(robot).capture(0, labels=True))
    assert frame.depth.shape == size
    assert frame.pose.camera == pytest.approx(camera, abs=0.012)
    assert math.degrees(frame.pose.tilt) == pytest.approx(tilt, abs=0.2)
    for category, axis, value in (("wall", 0, 2.0), ("floor", 2, 0.0)):
        mask = (frame.labels.instances == frame.labels.categories.index(category)) & (
            frame.depth > 0
        )
        assert np.median(frame.points(*np.nonzero(mask))[:, axis]) == pytest.approx(
            value, abs=0.015
        )


def test_a_seed_repeats_a_run(place, room):
    def run(seed):
        robot = place(room, "go2", (0, 0, 0), seed=seed)
        robot.hold(1.0, 0.3, 0.1, 0.5)
        seen = RobotCamera(robot, 64).capture(0)
        return seen.depth.tobytes(), seen.map_from_camera.tobytes()

    assert run(1) == run(1)
    assert all(one != other for one, other in zip(run(1), run(2), strict=True))


@pytest.mark.parametrize("name", DRIVERS)
def test_each_driver_shows_a_cube_where_its_frames_and_intrinsics_put_it(place, room, name):
    robot = place(room, "spot", (0, 0, 0))
    imitation = Imitation(robot, DRIVERS[name], 0.5, labels=True)
    depth, colour, labels = imitation.capture()
    frames = {"body": pose_matrix(np.array([0, 0, 0.52, 0, 0, 0]))}
    for parent, child, transform in imitation.links():
        frames[child] = frames[parent] @ transform
    corners = np.array([(x, y, z, 1) for x in (1.5, 1.6) for y in (0.2, 0.3) for z in (0, 0.1)])

    def project(picture, points):
        k, (x, y, z, _) = (
            picture.intrinsics,
            np.linalg.solve(frames[picture.stream.frame], points.T),
        )
        return np.array([k.fy * y / z + k.cy, k.fx * x / z + k.cx, z])

    pixels = np.array(np.nonzero(labels.instances == labels.categories.index("chair")))
    for end in (np.min, np.max):
        assert end(pixels, axis=1) == pytest.approx(
            end(project(colour, corners)[:2], axis=1), abs=1.3
        )
    row, column, z = project(depth, np.array([1.5, 0.25, 0.05, 1]))
    patch = depth.pixels[round(row) - 2 : round(row) + 3, round(column) - 2 : round(column) + 3]
    assert np.median(patch) == pytest.approx(z * (1 if name == "zed" else 1000), rel=0.01)
    assert (depth.intrinsics == colour.intrinsics) is (name in ("zed", "oak"))


def test_the_zed_gives_bgra_and_marks_invalid_depth_in_three_ways(place, site):
    site.floor(-2, -4, 3, 4).visual.vertex_colors = (200, 60, 20, 255)
    site.box("wall.0", (0.25, 0.05, 0), (0.3, 0.3, 1))
    robot = place(site.scene(), "turtlebot4", (0, 0, 0))
    depth, colour, _ = Imitation(robot, DRIVERS["zed"], 0.25, labels=False).capture()
    assert (depth.pixels[0, -1], depth.pixels[80, 0]) == (np.inf, -np.inf)
    assert np.isnan(depth.pixels).any()
    blue, green, red, alpha = colour.pixels[-1, -1]
    assert (blue < green < red, alpha) == (True, 255)
