"""A long body on stairs that turn or have an open side, with a camera that cannot see its feet."""

import math

import numpy as np
import pytest
import trimesh

from crossnav.actions import Outcome
from crossnav.messages import Decision, Mode
from crossnav_bridge.robot.contact import ground_at, support_place

WIDTH, RUN, RISER = 0.95, 0.28, 0.17


def half_turn(site, enclose, winders):
    """Five steps along +x, a turn to the left, and five back. Gives the upper floor's height."""
    end, far = 5 * RUN, 2 * WIDTH + 0.15
    site.floor(-2.4, 0, end + WIDTH, far)
    for n in range(5):
        site.box("stairs.0", (n * RUN, 0, 0), (end, WIDTH, (n + 1) * RISER))
    level = 6
    if winders:
        for pivot, first in ((WIDTH, -90), (WIDTH + 0.15, 0)):
            for start in range(first, first + 90, 30):
                ways = np.exp(1j * np.radians([start, start + 15, start + 30]))
                rim = WIDTH * ways / np.maximum(abs(ways.real), abs(ways.imag))
                corners = [
                    (end + p.real, pivot + p.imag, z)
                    for p in (0j, *rim)
                    for z in (0, level * RISER)
                ]
                site.add("stairs.0", trimesh.convex.convex_hull(corners))
                level += 1
        site.box("stairs.0", (end, WIDTH, 0), (end + WIDTH, WIDTH + 0.15, 8 * RISER))
    else:
        site.box("stairs.0", (end, 0, 0), (end + WIDTH, far, level * RISER))
        level += 1
    for n in range(5):
        site.box("stairs.0", (0, far - WIDTH, 0), (end - n * RUN, far, (level + n) * RISER))
    top = (level + 5) * RISER
    site.floor(-2.4, 0, 0, far, top)
    site.box("wall.0", (0, WIDTH, 0), (end, WIDTH + 0.15, top + 2))  # it hides the turn's inside
    enclose(site, -2.4, 0, end + WIDTH, far, top + 2)
    return top


def assumed_ground(drive):
    """A list that fills with the middles of the voxels that the map takes on trust."""
    footing, laid = drive.navigator.mapping._footing, []
    lay = footing._lay
    footing._lay = lambda voxels, top: (laid.extend((voxels + 0.5) * 0.1), lay(voxels, top))
    return laid


@pytest.mark.parametrize(("winders", "turn"), [(False, 0.0), (True, 0.5)], ids=["U", "winders"])
def test_it_climbs_round_a_narrow_turn(site, new_drive, enclose, winders, turn):
    top = half_turn(site, enclose, winders)
    site.box("chair.0", (-2.35, 1.3, top), (-1.9, 1.8, top + 0.8))
    drive = new_drive(site, "spot", (-1.2, 0.8, 0), turn=turn)
    assert drive.find("chair", 150).outcome is Outcome.SUCCESS
    assert drive.robot.state[2] == pytest.approx(top, abs=0.05)
    assert not drive.robot.fell
    assert drive.robot.collisions == 0


def test_it_leaves_an_open_flight_over_the_nosing_and_assumes_no_tread_beside_it(
    site, new_drive, enclose
):
    site.floor(-2, -2, 3.4, 1.0)
    for n in range(5):
        site.box("stairs.0", (n * RUN, 0, 0), (5 * RUN, 1.0, (n + 1) * RISER))
    site.box("floor.1", (5 * RUN, -2, 0), (3.4, 1.0, 6 * RISER))
    enclose(site, -2, -2, 3.4, 1.0, 3)
    drive = new_drive(site, "spot", (-1.1, 0.2, 0))
    robot, laid = drive.robot, assumed_ground(drive)
    drive.navigator.set_goal("bed")
    while robot.state[2] < 4 * RISER and robot.now < 90:
        drive.step()
    assert robot.stair_mode
    treads = [p for p in laid if p[2] > 2 * RISER and p[1] < 1.0]
    assert treads
    assert all(
        ground_at(robot.world.terrain, x, y + 0.05, z + 0.3)[0] > z - 0.3 for x, y, z in treads
    )

    beside = np.array([0.5, -1.3, 0.0])
    drive.navigator.policy.decide = lambda *_: Decision(0, Mode.STAIR_EXPLORE, target=beside)
    while math.dist(robot.state[:3], beside) > 0.5 and robot.now < 150:
        drive.tick()
        feet = np.array([support_place(robot._shape, robot._stance, n) for n in range(4)])
        assert not (np.abs(feet - (0.7, 0)) < (0.6, 0.05)).all(axis=1).any()  # the open side
    assert math.dist(robot.state[:3], beside) <= 0.5


def test_a_slot_between_the_floor_and_a_wall_is_not_taken_for_floor(site, new_drive, enclose):
    site.floor(-1.5, -1.5, 1.5, 0.95, 0.02)
    enclose(site, -1.5, -1.5, 1.5, 1.25)
    drive = new_drive(site, "spot", (0, -0.2, 0.02))
    laid = assumed_ground(drive)
    drive.navigator.set_goal("bed")
    for _ in range(40):
        drive.step()
    assert laid
    assert not [p for p in laid if 1.0 < p[1] < 1.2 and abs(p[0]) < 1.4]
