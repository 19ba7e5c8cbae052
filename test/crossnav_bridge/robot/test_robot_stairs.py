import math

import numpy as np
import pytest

from crossnav.geometry import heading, wrap
from crossnav_bridge.episodes import from_habitat
from crossnav_bridge.houses import generate_house
from crossnav_bridge.robot.camera import RobotCamera
from crossnav_bridge.robot.world import World

RISER, RUN, STEPS = 0.16, 0.28, 8


def flight(site, riser=RISER, **options):
    ends = site.flight(width=1.0, riser=riser, run=RUN, steps=STEPS, **options)
    return site.scene(), ends


@pytest.mark.parametrize("open_risers", [False, True])
@pytest.mark.parametrize("profile", ["spot", "go2"])
@pytest.mark.parametrize("down", [False, True])
def test_legs_take_a_flight_smoothly_and_pitch_with_it(place, site, profile, down, open_risers):
    scene, ends = flight(site, open_risers=open_risers)
    start, end = ends[::-1] if down else ends
    robot = place(scene, profile, start, math.pi * down)
    assert robot.set_stair_mode(True)
    poses = np.array(robot.hold(17.0, forward=0.25))
    assert (robot.collisions, robot.fell, robot.flight_steps > 0) == (0, False, True)
    assert robot.state[:3] == pytest.approx(end, abs=0.05)
    assert np.abs(np.diff(poses[:, 2])).max() < 0.015
    middle = poses[(poses[:, 0] > 0.6) & (poses[:, 0] < STEPS * RUN - 0.6)]
    assert middle[:, 2] == pytest.approx((middle[:, 0] / RUN + 0.5) * RISER, abs=0.04)
    slope = math.atan2(RISER, RUN)
    assert middle[:, 4] == pytest.approx(slope if down else -slope, abs=math.radians(6))


def test_the_camera_pitches_with_the_body_about_the_base_frame(place, site):
    scene, ends = flight(site)
    robot = place(scene, "spot", ends[0])
    robot.set_stair_mode(True)
    robot.hold(8.0, forward=0.25)
    pitch, pose = -robot.true_pose[4], RobotCamera(robot, 64).capture(0).pose
    assert pitch > 0.45
    assert pose.tilt == pytest.approx(pitch - math.radians(22), abs=0.005)
    cos, sin = math.cos(pitch), math.sin(pitch)
    offset = [0.35 * cos - 0.26 * sin, 0, 0.52 + 0.35 * sin + 0.26 * cos]
    assert pose.camera - pose.feet == pytest.approx(offset, abs=0.005)


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize("asks", [False, True])
def test_a_flight_without_stair_mode_is_a_fall(place, site, down, asks):
    scene, ends = flight(site)
    robot = place(scene, "spot", ends[int(down)], math.pi * down, refuses_stair_mode=True)
    assert robot.set_stair_mode(asks) is not asks
    robot.hold(2.4, forward=0.25)  # the nose is over the first step
    assert (robot.fell, robot.flight_steps, robot.collisions) == (False, 0, 0)
    robot.hold(2.0, forward=0.25)
    assert (robot.fell, robot.flight_steps, robot.collisions) == (True, 1, 0)


def test_leaving_stair_mode_on_the_flight_is_a_fall_at_the_next_step(place, site):
    scene, ends = flight(site)
    robot = place(scene, "spot", ends[0])
    robot.set_stair_mode(True)
    robot.hold(8.0, forward=0.25)
    robot.set_stair_mode(False)
    robot.hold(1.2, forward=0.25)
    assert robot.fell


@pytest.mark.parametrize(("profile", "riser"), [("turtlebot4", 0.16), ("go2", 0.17)])
def test_a_riser_over_the_limit_blocks_the_way_up_and_is_a_drop_from_above(
    place, site, profile, riser
):
    scene, (foot, top) = flight(site, riser)
    below, above = place(scene, profile, foot), place(scene, profile, top, math.pi)
    for robot in (below, above):
        assert robot.set_stair_mode(True) is (profile == "go2")
        robot.hold(6.0, forward=0.25)
    assert (below.collisions, below.fell, below.flight_steps) == (1, False, 0)
    assert (above.collisions, above.fell, above.flight_steps) == (0, True, 1)


def test_the_open_side_of_a_flight_is_a_drop(place, site):
    scene, ends = flight(site)
    robot = place(scene, "spot", ends[0])
    robot.set_stair_mode(True)
    robot.hold(9.0, forward=0.25)
    robot.hold(3.0, left=0.2)
    assert robot.fell
    assert robot.state[1] == pytest.approx(1.0 - 0.65 * 0.25, abs=0.03)


def middle_line(house, number):
    stair, plan, base = house.stairs[number], house.floors[number].up, house.floors[number].height
    edges = [(step.outer[end] + step.inner[end]) / 2 for step in plan.steps for end in (0, -1)]
    return from_habitat([stair.foot, *((x, base, z) for x, z in edges), stair.top])


def follow(robot, line):
    """Keeps the nose and the tail near the line, as a careful driver would."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(line[:, :2], axis=0), axis=1))]

    def point(distance):
        return np.array([np.interp(distance, along, line[:, axis]) for axis in (0, 1)])

    for distance in np.r_[np.zeros(150), np.arange(0, along[-1], 0.008), np.full(20, along[-1])]:
        x, y, _, yaw = robot.state
        dx, dy = 4 * (point(distance) - (x, y))
        turn = 4 * wrap(heading(point(distance + 0.4) - point(distance - 0.4)) - yaw)
        cos, sin = math.cos(yaw), math.sin(yaw)
        robot.hold(0.05, dx * cos + dy * sin, dy * cos - dx * sin, turn)


@pytest.mark.parametrize(("seed", "kind"), [(4, "winding"), (15, "U")])
def test_spot_can_take_the_stairs_of_generated_houses(place, seed, kind):
    house = generate_house(seed)
    assert house.stair_kinds[0] == kind
    world, line = World(house.scene), middle_line(house, 0)
    for way in (line, line[::-1]):
        robot = place(world, "spot", way[0], heading(way[2] - way[0]))
        robot._stance[:2] = way[0, :2]  # nearer to the steps than a start may be
        robot.set_stair_mode(True)
        follow(robot, way)
        assert robot.state[:3] == pytest.approx(way[-1], abs=0.03)
        assert (robot.collisions, robot.fell) == (0, False)
