"""Two rooms with a door between them, in which things come and go."""

import math
from dataclasses import replace

import numpy as np
import pytest
from trimesh.transformations import compose_matrix

from crossnav.actions import Outcome
from crossnav.messages import VoxelState

START, BEYOND = (-2.0, 0.0, 0.0), (1.5, 0.0, 0.0)
SOFA = ("sofa.0", (2.2, -0.8, 0), (2.9, 0.8, 0.8))
DOOR = ("door.0", (-0.02, -0.45, 0), (0.02, 0.45, 2.5))


@pytest.fixture(scope="module")
def rooms(new_site, enclose):
    def rooms(*things, second_door=False):
        site = new_site()
        site.floor(-3, -2, 3, 3)
        site.box("ceiling.0", (-3, -2, 2.5), (3, 3, 2.6))
        enclose(site, -3, -2, 3, 3)
        site.box("wall.0", (-0.05, -2, 0), (0.05, -0.45, 2.5))
        site.box("wall.0", (-0.05, 0.45, 0), (0.05, 2.1 if second_door else 3, 2.5))
        for name, low, high in things:
            site.box(name, low, high)
        return site

    return rooms


@pytest.fixture
def knowing(new_robot):
    def knowing(site):
        robot = new_robot(site, size=160)
        for place in (START, (-0.6, 0, 0), (0.6, 0, 0), BEYOND, (-1, 2.3, 0), (1, 2.3, 0)):
            robot.look_round(place)
        return robot

    return knowing


def change(robot, site, tilt=0):
    robot.simulator = site.simulator(width=160, height=160)
    robot.place(START, 0, tilt)


@pytest.mark.parametrize("tilt", [0, -30], ids=["level", "the view's edge cuts them"])
def test_a_doorway_reopens_within_ten_frames_of_a_person_leaving_it(rooms, knowing, tilt):
    robot = knowing(rooms())
    for things, frames in [([("person.0", (-0.15, -0.3, 0), (0.15, 0.3, 1.7))], 100), ([], 10)]:
        change(robot, rooms(*things), tilt)
        for _ in range(frames):
            robot.see()
        assert robot.can_reach(BEYOND) == (not things)


def test_new_views_overwrite_the_old_after_a_pose_jump(rooms, knowing):
    robot = knowing(rooms())
    jump = compose_matrix(angles=(0, 0, math.radians(5)), translate=(-0.4, 0, 0))
    robot.place(START, 180)
    for frame_id in range(10):
        seen = robot.simulator.observe(frame_id, colour=False, labels=True)
        poses = {name: jump @ getattr(seen, name) for name in ("map_from_camera", "map_from_base")}
        robot.navigator.step(replace(seen, **poses))
    centres, states = robot.navigator.mapping.voxels()
    x, y, z = centres[states == VoxelState.OCCUPIED].T
    wall = x[(x < -2.5) & (abs(y + 0.2) < 0.3) & (abs(z - 0.8) < 0.3)]
    assert len(wall) >= 30 and np.abs(wall + 3.4).max() < 0.12


def test_an_object_that_was_moved_is_forgotten_and_found_again(rooms, knowing):
    robot = knowing(rooms(SOFA))
    change(robot, rooms(("sofa.0", (0.2, -1.95, 0), (1.4, -1.3, 0.8))))
    decision, _ = robot.find("sofa")
    assert decision.outcome is Outcome.SUCCESS and decision.found[1] < -1.2
    centres, similarity = robot.navigator.memory.similarity_layer("sofa")
    assert (centres[similarity > 0.7, 0] > 2).mean() < 0.05


def test_a_closed_door_leads_to_another_route(rooms, knowing):
    robot = knowing(rooms(SOFA, second_door=True))
    change(robot, rooms(SOFA, DOOR, second_door=True))
    assert robot.find("sofa")[0].outcome is Outcome.SUCCESS
    assert max(place[1] for place in robot.trail) > 2.1
    assert len(robot.navigator.update.closures) == 0  # it cuts nothing off


def test_a_closed_door_is_tried_again_later_even_after_a_restart(
    rooms, knowing, new_robot, tmp_path
):
    robot = knowing(rooms(SOFA))
    assert len(robot.navigator.update.closures) == 0
    change(robot, rooms(SOFA, DOOR))
    for _ in range(20):
        robot.see()
    np.testing.assert_allclose(robot.navigator.update.closures, [[0, 0, 0]], atol=0.15)
    robot.navigator.save_map(tmp_path / "closed.map")

    robot = new_robot(rooms(SOFA), size=160)
    robot.navigator.load_map(tmp_path / "closed.map")
    robot.look((-2, -1.5, 0), 180)
    np.testing.assert_allclose(robot.navigator.update.closures, [[0, 0, 0]], atol=0.15)
    decision, walked = robot.find("sofa")
    assert decision.outcome is Outcome.SUCCESS and walked < 7


def test_a_door_that_stays_closed_is_given_up_until_the_next_goal(rooms, knowing):
    robot = knowing(rooms(SOFA))
    change(robot, rooms(SOFA, DOOR))
    assert robot.find("sofa")[0].outcome is Outcome.NOTHING_LEFT_TO_EXPLORE
    change(robot, rooms(SOFA))
    robot.place((-1.0, 2.5, 0), 180)
    decision, walked = robot.find("sofa")
    assert decision.outcome is Outcome.SUCCESS and walked < 12


def test_a_restarted_robot_searches_explored_rooms_for_what_is_new(
    rooms, knowing, new_robot, tmp_path
):
    knowing(rooms()).navigator.save_map(tmp_path / "empty.map")
    robot = new_robot(rooms(("plant.0", (0.1, 2.5, 0), (0.5, 2.9, 0.9))), size=160)
    robot.navigator.load_map(tmp_path / "empty.map")
    robot.place(START, 0)
    assert robot.find("plant")[0].outcome is Outcome.SUCCESS
    assert (robot.navigator.update.posts[:, 0] > 0.3).any()


def test_a_blocked_stair_is_not_forced_and_is_taken_again_once_it_is_clear(
    new_site, enclose, new_robot
):
    def house(blocked):
        site = new_site()
        site.floor(-3, -2, 4, 2)
        enclose(site, -3, -2, 4, 2, 5)
        for n in range(12):
            site.box("stairs.0", (0.25 * n - 1.5, -2, 0), (0.25 * n - 1.25, -1, 0.18 * (n + 1)))
        site.box("wall.1", (-1.5, -1, 0), (1.5, -0.9, 5))
        site.floor(1.5, -2, 4, 2, 2.34)
        site.box("sofa.0", (-3, 1.3, 0), (-2.2, 2, 0.7))
        site.box("bed.0", (3, 1, 2.34), (4, 2, 2.84))
        if blocked:
            site.box("gate.0", (-0.4, -2, 0.9), (-0.35, -1, 2.4))
        return site

    robot = new_robot(house(False), size=200)
    robot.place(START, 0)
    for goal in ("bed", "sofa"):
        assert robot.find(goal)[0].outcome is Outcome.SUCCESS
    for blocked, outcome in ((True, Outcome.NOTHING_LEFT_TO_EXPLORE), (False, Outcome.SUCCESS)):
        robot.simulator = house(blocked).simulator(width=200, height=200)
        robot.place(START, 0, -30)
        assert robot.find("bed", budget=800)[0].outcome is outcome
    assert robot.falls == 0
