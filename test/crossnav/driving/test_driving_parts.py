import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.actions import Velocity
from crossnav.body import Body
from crossnav.driving.braking import way_to_stop
from crossnav.driving.footprint import Footprint, gap
from crossnav.driving.guard import DepthGuard
from crossnav.driving.settings import RobotSettings
from crossnav.driving.traction import Traction
from crossnav.messages import Decision, Mode
from crossnav.sensing.flying import without_flying_pixels
from crossnav.sensing.ingest import Ingest
from crossnav_bridge.robot.camera import RobotCamera

SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
metres, angles = st.floats(-2, 2), st.floats(-math.pi, math.pi)
AHEAD, BACK = Velocity(0.25), Velocity(-0.1)


@SEEDED
@given(metres, metres, angles, st.sampled_from([0.0, 1.1]))
def test_the_gap_is_the_distance_to_the_outline(ahead, left, yaw, length):
    body, cos, sin = Body(radius=0.25, length=length), math.cos(yaw), math.sin(yaw)
    rays = np.exp(1j * np.linspace(0, math.tau, 4000))
    reach = 1 / np.maximum(abs(rays.real) / 0.55, abs(rays.imag) / 0.25) if length else 0.25
    distance = abs(rays * reach - complex(ahead, left)).min()
    found = gap(Footprint.of(body), cos * ahead - sin * left, sin * ahead + cos * left, cos, sin)
    assert found == pytest.approx(-distance if body.covers(ahead, left) else distance, abs=0.002)


def test_the_way_to_a_stop_allows_for_delay_and_braking():
    robot = RobotSettings(max_speed=1.0, max_acceleration=0.5)
    end = way_to_stop(np.array([1.0, 2.0, math.pi / 2]), Velocity(1.0), robot)[-1]
    assert end == pytest.approx([1.0, 2.0 + 0.15 + 1.0, math.pi / 2])


@pytest.mark.parametrize(
    ("speed", "asked", "stalls"), [(0, 0.2, True), (0.2, 0.2, False), (0, 0, False)]
)
def test_only_commands_that_move_nothing_are_a_stall(speed, asked, stalls):
    traction = Traction()
    for now in np.arange(0, 3, 0.05):
        traction.record(now, np.array([speed * now, 0, 0]), Velocity(asked))
    assert (traction.take_stall() is not None) == stalls


@pytest.mark.parametrize("slope", [0, 0.3, 1, 3])
def test_flying_pixels_go_and_surfaces_stay(slope):
    rows, columns = np.indices((120, 160))
    side = columns - 80 + slope * (rows - 60)
    depth = np.where(side < 0, 1.5, 2.5).astype(np.float32)
    edge = np.abs(side + 0.25) < 0.6 * max(1, slope)
    depth[edge] = np.random.default_rng(0).uniform(1.7, 2.3, edge.sum())
    kept = without_flying_pixels(depth, 0.003, 200.0)
    assert not kept[edge].any()
    assert (kept > 0).mean() > 0.9
    assert np.isin(kept.round(3), np.float32([0, 1.5, 2.5])).all()


def guard_after_a_look(drive):
    settings, guard = drive.robot.settings, DepthGuard(drive.robot.settings)
    guard.see(Ingest(settings).process(RobotCamera(drive.robot).capture(0)))
    return guard


@pytest.mark.parametrize(
    ("hazard", "cause"),
    [("box", "an obstacle is in the way"), ("pit", "the ground ends ahead"), (None, "")],
)
def test_the_guard_remembers_what_is_too_near_to_see(site, new_drive, hazard, cause):
    site.floor(-2, -2, 0.8 if hazard == "pit" else 3, 2)
    site.floor(-2, -2, 6, 2, -1.0)
    site.box("wall.0", (3, -2, -1), (3.1, 2, 2))
    if hazard == "box":
        site.box("box.0", (0.8, -0.1, 0), (1.0, 0.1, 0.12))
    guard = guard_after_a_look(new_drive(site, "turtlebot4", (0, 0, 0)))
    assert guard.limit(AHEAD, np.zeros(3), 0.0, False) == (AHEAD, "")
    near = np.array([0.59, 0, 0])
    assert guard.limit(AHEAD, near, 0.0, False) == (Velocity() if cause else AHEAD, cause)
    assert guard.limit(BACK, near, 0.0, False) == (BACK, "")


def test_the_guard_lets_no_blind_robot_go_ahead(site, new_drive):
    site.floor(-2, -2, 0.3, 2)
    guard = guard_after_a_look(new_drive(site, "turtlebot4", (0, 0, 0)))
    assert guard.limit(AHEAD, np.zeros(3), 0.0, False)[1] == "the camera sees no ground ahead"


def test_the_guard_lets_a_robot_onto_stairs_only_in_stair_mode(site, new_drive, two_floors):
    two_floors(site)
    guard = guard_after_a_look(new_drive(site, "spot", (-1.1, 0.55, 0)))
    at_the_foot = np.array([-0.57, 0.55, 0])
    assert guard.limit(AHEAD, at_the_foot, 0.0, False)[0] == Velocity()
    assert guard.limit(AHEAD, at_the_foot, 0.0, True)[0] == AHEAD


@pytest.mark.parametrize("fault", ["no new plan", "the pose jumps", "the search ends"])
def test_the_planner_brakes_and_then_falls_silent(site, new_drive, fault):
    site.floor(-2, -2, 8, 2)
    site.box("chair.0", (5.4, -0.3, 0), (5.9, 0.3, 0.8))
    drive = new_drive(site, "spot", (0, 0, 0))
    drive.navigator.set_goal("chair")
    while drive.robot.velocity[0] < 0.6:
        drive.step()
    planner, (*feet, yaw) = drive.navigator.planner, drive.robot.state
    if fault == "the pose jumps":
        feet, yaw = np.add(feet, [0, 0.4, 0]), yaw + math.radians(5)
    if fault == "the search ends":
        planner.act(drive.navigator.policy._context.pose, Decision(0, Mode.IDLE))
    sent = [planner.drive(drive.robot.now + n / 20, np.array(feet), yaw) for n in range(50)]
    moving = np.array([velocity for velocity in sent if velocity is not None])
    assert sent[-1] is None
    assert not moving[-1].any()
    assert np.abs(np.diff(moving[:, :2], axis=0)).max() <= 0.05 + 1e-6
    assert len(moving) <= (42 if fault == "no new plan" else 16)


@pytest.mark.parametrize("way", [1, -1], ids=["forwards", "backwards"])
@pytest.mark.parametrize("robot", ["spot", "turtlebot4"])
def test_no_path_leads_the_feet_over_an_edge(site, new_drive, robot, way):
    site.floor(-1.2, -2, 1.2, 2)
    site.floor(-3, -2, 3, 2, -0.17)
    drive = new_drive(site, robot, (0, 0, 0))
    drive.navigator.set_goal("chair")
    for _ in range(18):
        drive.step()
    base, driver = drive.robot, drive.navigator.planner._driver
    x, y, _, yaw = base.state
    line = np.linspace([x, y, yaw], [x, y, 0], 30), np.linspace([x, y, 0], [3 * way, y, 0], 60)
    driver._follower.follow(np.vstack(line[robot != "spot" :]), retraces=True)
    for _ in range(400):
        driver._planned_at, (_, pose) = None, base.newest_pose()
        base.command(driver.drive(base.now, pose[:3], pose[5]))
        base.advance(0.05)
    assert not base.fell
    assert 0.4 < way * base.state[0] < 1.2
