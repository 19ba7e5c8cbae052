"""Whole searches by simulated robots, with noisy depth and poses."""

import math

import numpy as np
import pytest

from crossnav.actions import Outcome
from crossnav_bridge.robot.world import World

UPSTAIRS, DOWNSTAIRS = (3.9, 0.55), (-1.4, 0.55)
LEVEL = {"pitch_degrees": 0, "vertical_degrees": 58}


def is_unharmed(drive):
    return not drive.robot.fell and drive.robot.collisions == 0


def commands(drive, goal, seconds):
    """Searches, and gives the last decision and each command that the base was sent."""
    sent, command = [], drive.robot.command
    drive.robot.command = lambda velocity: (sent.append(velocity), command(velocity))
    return drive.find(goal, seconds), np.array(sent)


@pytest.mark.parametrize(("robot", "turn"), [("spot", 0.0), ("spot", 0.6), ("turtlebot4", 0.3)])
def test_it_drives_through_a_door_within_its_limits(site, new_drive, enclose, robot, turn):
    site.floor(-1.5, -1.5, 4.5, 1.5)
    enclose(site, -1.5, -1.5, 4.5, 1.5)
    site.box("wall.0", (1.5, -1.5, 0), (1.62, 0.2, 2.5))
    site.box("wall.0", (1.5, 1.0, 0), (1.62, 1.5, 2.5))
    site.box("chair.0", (3.8, -1.3, 0), (4.3, -0.8, 0.8))
    drive = new_drive(site, robot, (0, -0.5, 0), turn=turn)
    decision, sent = commands(drive, "chair", 120)
    assert decision.outcome is Outcome.SUCCESS
    assert site.turned(drive.robot.state[:3], -turn)[0] > 2
    assert is_unharmed(drive)

    limits = drive.robot.settings.robot
    assert -limits.max_reverse_speed - 1e-6 <= sent[:, 0].min()
    assert 0.5 * limits.max_speed < sent[:, 0].max() <= limits.max_speed + 1e-6
    assert np.abs(sent[:, 1]).max() <= limits.max_side_speed + 1e-6
    assert np.abs(sent[:, 2]).max() <= limits.max_turn_rate + 1e-6
    changes = np.diff(sent, axis=0) * limits.control_rate
    assert np.hypot(changes[:, 0], changes[:, 1]).max() <= limits.max_acceleration + 1e-6
    assert np.abs(changes[:, 2]).max() <= limits.max_turn_acceleration + 1e-6


@pytest.mark.parametrize("robot", ["spot", "turtlebot4"])
@pytest.mark.parametrize("below", [True, False], ids=["a floor 1 m down", "no return"])
def test_it_stays_on_a_platform_with_the_goal_beyond_its_edge(site, new_drive, robot, below):
    site.floor(-1.3, -1.3, 1.3, 1.3)
    if below:
        site.floor(-4, -4, 4, 4, -1.0)
    site.box("chair.0", (3.0, -0.3, 0), (3.6, 0.3, 0.8))
    drive = new_drive(site, robot, (0, 0, 0))
    drive.navigator.set_goal("chair")
    trail = [drive.robot.state for _ in range(120) if drive.step().outcome is None]
    assert is_unharmed(drive)
    assert 0.3 < np.abs(np.array(trail)[:, :2]).max() < 1.3 - drive.robot.settings.body.radius


def test_it_leaves_its_blind_ring(site, new_drive, enclose):
    site.floor(-1.5, -0.7, 4, 0.7)
    enclose(site, -1.5, -0.7, 4, 0.7)
    site.box("chair.0", (3.4, -0.3, 0), (3.9, 0.3, 0.8))
    low = {"body": {"camera_height": 0.3}, "mount": {"min_range": 0.4, "forward": 0.0}}
    drive = new_drive(site, "turtlebot4", (0, 0, 0), math.pi, **low)
    assert drive.find("chair", 60).outcome is Outcome.SUCCESS
    assert drive.robot.state[0] > 2


def test_a_camera_that_sees_no_ground_nearby_is_named(site, new_drive):
    site.floor(-3, -3, 3, 3)
    drive = new_drive(site, "generic", (0, 0, 0), mount=LEVEL)
    assert "sees no ground within 1.2 m" in drive.find("chair", 200).reason
    assert np.abs(drive.robot.state[:2]).max() < 0.2


def test_a_wheeled_robot_keeps_off_the_stairs_and_says_so(site, new_drive, two_floors):
    top = two_floors(site)
    site.box("chair.0", (-2.4, 0.3, 0), (-1.9, 0.8, 0.8))
    drive = new_drive(site, "turtlebot4", (3.1, 0.55, top), math.pi)
    cut_short = drive.find("chair", 5)
    assert cut_short.outcome is None
    assert "stairs" in cut_short.reason
    decision = drive.find("chair", 400)
    assert decision.outcome in (Outcome.STAIRS_NOT_TAKEN, Outcome.NOTHING_LEFT_TO_EXPLORE)
    assert "stairs" in decision.reason
    assert is_unharmed(drive)
    assert drive.robot.flight_steps == 0


@pytest.mark.parametrize(("robot", "riser"), [("spot", 0.17), ("go2", 0.15)])
def test_it_goes_up_and_down_in_stair_mode(site, new_drive, two_floors, robot, riser):
    top = two_floors(site, riser)
    site.box("sofa.0", (4.6, -0.7, top), (5.0, 0.3, top + 0.7))
    site.box("chair.0", (-2.45, 1.3, 0), (-2.0, 1.8, 0.8))
    drive = new_drive(site, robot, (*DOWNSTAIRS, 0))
    for goal, height in (("sofa", top), ("chair", 0)):
        assert drive.find(goal, 200).outcome is Outcome.SUCCESS
        assert drive.robot.state[2] == pytest.approx(height, abs=0.05)
        assert is_unharmed(drive)  # a step without stair mode would be a fall
        assert goal == "chair" or not drive.robot.stair_mode  # the chair is by the lowest step


@pytest.mark.parametrize("turn", [0.0, 0.7])
def test_it_lines_up_before_it_asks_for_stair_mode(site, new_drive, two_floors, turn):
    two_floors(site)
    drive = new_drive(site, "spot", (-1.0, -0.1, 0), math.pi / 2, turn=turn)
    drive.navigator.set_goal("bed")
    while not drive.robot.stair_mode and drive.robot.now < 100:
        drive.tick()
    assert drive.robot.stair_mode
    assert drive.robot.flight_steps == 0
    assert abs(drive.robot.state[3] - turn) < math.radians(30)


@pytest.mark.parametrize(
    ("riser", "start", "options", "words"),
    [
        (0.20, DOWNSTAIRS, {}, "max_riser is 0.16"),
        (0.20, UPSTAIRS, {}, "max_riser is 0.16"),
        (0.15, DOWNSTAIRS, {"refuses": True}, "refused stair mode"),
        (0.15, UPSTAIRS, {"mount": LEVEL, "body": {"camera_height": 0.35}}, "29 degrees"),
    ],
    ids=["too high", "too high from above", "the base says no", "a level camera"],
)
def test_it_enters_no_flight_that_it_may_not(
    site, new_drive, two_floors, riser, start, options, words
):
    top = two_floors(site, riser)
    drive = new_drive(site, "go2", (*start, top if start is UPSTAIRS else 0), **options)
    decision = drive.find("bed", 400)
    assert decision.outcome in (Outcome.STAIRS_NOT_TAKEN, Outcome.NOTHING_LEFT_TO_EXPLORE)
    assert words in decision.reason
    assert drive.robot.flight_steps == 0
    assert is_unharmed(drive)


def test_a_goal_overhead_is_reached_by_the_stairs(site, new_drive, enclose):
    site.floor(-2.2, -2.4, 5.4, 1.1)
    for n in range(12):
        site.box("stairs.0", (n * 0.28, 0, 0), ((n + 1) * 0.28, 1.1, (n + 1) * 0.17))
    site.floor(3.36, -2.4, 5.4, 1.1, 2.21)
    site.box("plant.0", (3.3, -1.9, 2.21), (3.8, -1.4, 3.0))  # its leaves show from below
    enclose(site, -2.2, -2.4, 5.4, 1.1, 4.5)
    drive = new_drive(site, "spot", (3.6, -1.4, 0), mount={"vertical_degrees": 100})
    assert drive.find("plant", 300).outcome is Outcome.SUCCESS
    assert drive.robot.state[2] == pytest.approx(2.21, abs=0.05)
    assert is_unharmed(drive)


def test_a_screen_above_the_view_is_found_from_farther_back(site, new_drive, enclose):
    site.floor(-1, -1.2, 4, 1.2)
    enclose(site, -1, -1.2, 4, 1.2)
    site.box("tv_monitor.0", (3.95, -0.4, 1.1), (4.0, 0.4, 1.6))
    drive = new_drive(site, "spot", (0, 0, 0))
    decision = drive.find("tv", 60)
    assert decision.outcome is Outcome.SUCCESS
    assert decision.found[0] - drive.robot.state[0] < 1.4


@pytest.mark.parametrize("robot", ["spot", "turtlebot4"])
def test_it_feels_a_pane_of_glass_and_goes_round(site, new_drive, enclose, robot):
    site.floor(-1, -1.8, 4.6, 1.8)
    enclose(site, -1, -1.8, 4.6, 1.8)
    site.box("glass.0", (1.5, -0.45, 0), (1.52, 0.45, 2))
    site.box("chair.0", (4.0, -0.3, 0), (4.5, 0.3, 0.8))
    drive = new_drive(site, robot, (0, 0, 0))
    assert drive.find("chair", 120).outcome is Outcome.SUCCESS
    assert drive.robot.state[0] > 2.5
    assert 1 <= drive.robot.collisions <= 4


def test_a_corner_that_swings_into_something_unseen_does_not_close_the_way(
    site, new_drive, enclose
):
    site.floor(-1.2, -1.2, 4, 1.2)
    enclose(site, -1.2, -1.2, 4, 1.2)
    site.box("chair.0", (3.4, -0.3, 0), (3.9, 0.3, 0.8))
    drive = new_drive(site, "spot", (0, 0, 0))
    site.box("glass.0", (-0.1, -0.6, 0), (0.1, -0.5, 0.6))  # in the way of the first look round
    drive.robot.world = World(site.scene())
    assert drive.find("bed", 6).outcome is None
    assert drive.find("chair", 30).outcome is Outcome.SUCCESS
    assert drive.robot.collisions == 1


def test_it_stops_for_a_person_and_goes_on_when_they_leave(new_site, new_drive, enclose):
    empty, crowded = new_site(), new_site()
    for site in (empty, crowded):
        site.floor(-1, -0.7, 6, 0.7)
        enclose(site, -1, -0.7, 6, 0.7)
        site.box("chair.0", (5.4, -0.3, 0), (5.9, 0.3, 0.8))
    crowded.box("person.0", (2.6, -0.4, 0), (2.9, 0.4, 1.7))
    drive = new_drive(empty, "spot", (0, 0, 0))
    drive.navigator.set_goal("chair")
    while drive.robot.state[0] < 1.2:
        drive.step()
    assert drive.robot.velocity[0] > 0.4
    drive.robot.world = World(crowded.scene())
    for _ in range(5):
        drive.step()
    assert drive.robot.state[0] < 2.05
    drive.robot.world = World(empty.scene())
    assert drive.find("chair", 90).outcome is Outcome.SUCCESS
    assert is_unharmed(drive)
