import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.actions import Velocity
from crossnav.errors import CrossNavError
from crossnav_bridge.robot.camera import RobotCamera
from crossnav_bridge.robot.world import World

GRID = 0.03  # half a column's diagonal, and one step of the motion


@pytest.fixture(scope="module")
def walled(new_site):
    """A floor with a wall across it at x = 2."""
    site = new_site()
    site.floor(-4, -4, 3, 4)
    site.box("wall.0", (2, -4, 0), (2.1, 4, 2))
    return site


@pytest.fixture(scope="module")
def hall(walled):
    return World(walled.scene())


def test_a_command_takes_effect_after_50_ms_and_within_the_limits(place, hall):
    robot = place(hall, "spot", (-3, 0, 0))
    robot.hold(0.05, forward=5.0)
    assert robot.velocity == Velocity()
    robot.hold(0.5, forward=5.0)
    assert robot.velocity.forward == pytest.approx(0.5)
    assert robot.state[0] == pytest.approx(-3 + 0.5**2 / 2)
    robot.hold(1.0, forward=5.0, left=-5.0, turn=5.0)
    assert robot.velocity == pytest.approx((0.7, -0.3, 1.0))
    robot.hold(2.0, forward=-5.0)
    assert robot.velocity == pytest.approx((-0.25, 0, 0))


def test_wheels_do_not_move_sideways_and_drive_true_arcs(place, hall):
    robot = place(hall, "turtlebot4", (0, 0, 0))
    robot.hold(1.0, left=0.2)
    assert robot.state.tolist() == [0, 0, 0, 0]
    poses = np.array(robot.hold(8.0, forward=0.2, turn=0.5)[20:])
    centres = poses[:, :2] + 0.4 * np.c_[-np.sin(poses[:, 5]), np.cos(poses[:, 5])]
    assert np.ptp(centres, axis=0).max() < 1e-4


def test_the_base_brakes_when_commands_cease(place, hall):
    robot = place(hall, "spot", (-3, 0, 0))
    robot.hold(1.0, forward=0.6)
    before = robot.state[0]
    robot.advance(3.0)
    assert robot.velocity == Velocity()
    assert robot.state[0] - before == pytest.approx(0.6 * 0.25 + 0.6**2 / 2)


def test_a_velocity_that_is_not_finite_is_refused(place, hall):
    with pytest.raises(CrossNavError, match="finite"):
        place(hall, "spot", (0, 0, 0)).command(Velocity(math.nan))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(["spot", "go2", "turtlebot4"]), st.floats(-0.9, 0.9), st.floats(-3, 3))
def test_the_footprint_stops_at_a_wall_and_does_not_slide(place, walled, profile, yaw, turn):
    robot = place(walled.scene(turn), profile, walled.turned((1, 0, 0), turn), yaw + turn)
    robot.hold(7.0, forward=0.25)
    body = robot.settings.body
    corner = body.length / 2 * math.cos(yaw) + body.radius * abs(math.sin(yaw))
    x, y, _ = walled.turned(robot.state[:3], -turn)
    assert x == pytest.approx(2 - (corner if body.length else body.radius), abs=GRID)
    assert y == pytest.approx((x - 1) * math.tan(yaw), abs=1e-6)
    assert (robot.collisions, robot.fell) == (1, False)


def test_a_second_collision_counts_once_the_body_was_free(place, hall):
    robot = place(hall, "turtlebot4", (1.6, 0, 0))
    robot.hold(2.0, forward=0.2)
    robot.hold(2.0, turn=0.2)
    robot.hold(2.0, forward=0.2)
    assert robot.collisions == 1
    robot.hold(1.0, forward=-0.1)
    robot.hold(2.0, forward=0.2)
    assert robot.collisions == 2


def test_an_oblong_body_passes_a_door_in_which_it_cannot_turn(place, site):
    site.floor(-3, -2, 3, 2)
    site.box("wall.0", (-1, 0.3, 0), (1, 2, 2))
    site.box("wall.0", (-1, -2, 0), (1, -0.3, 2))
    robot = place(site.scene(), "spot", (-2, 0, 0))
    robot.hold(4.0, forward=0.5)
    robot.hold(1.0)
    assert (robot.collisions, robot.state[0]) == (0, pytest.approx(0))
    robot.hold(2.0, turn=0.5)
    assert robot.collisions == 1
    assert robot.state[3] == pytest.approx(0.093, abs=GRID)


@pytest.mark.parametrize(
    ("profile", "bottom", "top", "passes"),
    [
        ("turtlebot4", 0.37, 0.4, True),
        ("turtlebot4", 0.35, 0.4, False),
        ("spot", 0.86, 0.9, True),
        ("spot", 0.7, 0.74, False),
        ("turtlebot4", 0.0, 0.04, True),
        ("turtlebot4", 0.0, 0.05, False),
        ("spot", 0.0, 0.08, True),
        ("spot", 0.0, 0.1, False),
    ],
)
def test_what_a_body_passes_under_and_over(place, site, profile, bottom, top, passes):
    site.floor(-2, -2, 4, 2)
    site.box("table.0", (1, -2, bottom), (1.5, 2, top))
    robot = place(site.scene(), profile, (0, 0, 0))
    robot.hold(10.0, forward=0.25)
    assert (robot.state[0] > 2, robot.collisions, robot.fell) == (passes, 0 if passes else 1, False)


@pytest.mark.parametrize(("profile", "reach"), [("turtlebot4", 0.114), ("spot", 0.358)])
def test_a_support_over_a_drop_is_a_fall(place, site, profile, reach):
    site.floor(-2, -2, 1, 2)
    site.floor(1, -2, 3, 2, -1.0)
    robot = place(site.scene(), profile, (0, 0, 0))
    robot.set_stair_mode(True)
    robot.hold(6.0, forward=0.25)
    assert (robot.fell, robot.collisions, robot.flight_steps) == (True, 0, 0)
    assert robot.state[0] == pytest.approx(1 - reach, abs=GRID)
    where = robot.state
    robot.hold(1.0, forward=-0.1)
    assert robot.state.tolist() == where.tolist()


def test_glass_is_solid_and_unseen(place, site):
    site.floor(-2, -2, 4, 2)
    site.box("glass.0", (1, -2, 0), (1.01, 2, 2))
    site.box("wall.0", (2, -2, 0), (2.1, 2, 2))
    robot = place(site.scene(), "turtlebot4", (0, 0, 0))
    seen = RobotCamera(robot).capture(0, colour=True, labels=True)
    assert np.median(seen.depth[100:130]) == pytest.approx(2060, abs=5)
    assert seen.labels.categories.index("glass") not in seen.labels.instances
    robot.hold(6.0, forward=0.25)
    assert (robot.collisions, robot.state[0]) == (1, pytest.approx(1 - 0.175, abs=GRID))


def test_a_start_without_room_moves_along_its_floor_and_not_through_a_wall(place, site):
    site.floor(-4, -3, 4, 3)
    site.floor(-4, -3, 4, 3, 2.5)
    for y in (-0.5, 0.4):
        site.box("wall.0", (-4, y, 0), (1, y + 0.1, 2.4))
    world = World(site.scene())
    assert place(world, "turtlebot4", (-1, 0, 0.1)).state[:3] == pytest.approx([-1, 0, 0], abs=1e-6)
    radius = math.hypot(0.55, 0.25) + 0.05
    outside = 1 + math.sqrt(radius**2 - 0.4**2)
    assert place(world, "spot", (-1, 0, 0)).state[:3] == pytest.approx([outside, 0, 0], abs=0.04)


@pytest.mark.parametrize(
    ("start", "words"),
    [((0, 0, 0), "circle 1.31 m"), ((0, 0, 1), "no ground"), ((90, 0, 0), "no ground")],
)
def test_a_start_with_no_room_anywhere_is_refused(place, site, start, words):
    site.floor(-2, -0.5, 2, 0.5)
    with pytest.raises(CrossNavError, match=words):
        place(site.scene(), "spot", start)
