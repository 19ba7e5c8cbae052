"""Whole searches in small buildings."""

import numpy as np
import pytest

from crossnav.actions import Action, Outcome
from crossnav.messages import Kind, Mode, VoxelState


@pytest.fixture
def two_floors(site, enclose):
    def build(**flight):
        """A sofa downstairs and a bed upstairs. The flight is open on both sides."""
        foot, top = site.flight(**flight)
        end, side = top[0] + 1, 2 * top[1] + 1
        enclose(site, -2, -1, end, side, top[2] + 2.5)
        site.box("sofa.0", (-2, -1, 0), (-1.4, -0.4, 0.7))
        site.box("bed.0", (end - 0.7, side - 0.6, top[2]), (end, side, top[2] + 0.5))
        return foot, top

    return build


def ascents(robot):
    return np.diff([feet[2] for feet in robot.trail])


@pytest.mark.parametrize(
    ("method", "turn", "start_upstairs", "flight"),
    [
        ("paper", 0, False, {"width": 0.9, "riser": 0.18, "run": 0.26}),
        ("paper", 25, True, {"width": 0.9, "riser": 0.2, "run": 0.24, "open_risers": True}),
        ("default", 45, False, {"width": 0.75, "riser": 0.22, "run": 0.18, "open_risers": True}),
        ("default", 10, True, {"width": 0.75, "riser": 0.22, "run": 0.18}),
        ("default", 63, True, {"width": 1.2, "riser": 0.15, "run": 0.3}),
    ],
)
def test_it_takes_open_stairs_both_ways_without_a_fall(
    site, two_floors, new_robot, method, turn, start_upstairs, flight
):
    ends = two_floors(**flight)
    robot = new_robot(site, method, np.radians(turn))
    robot.place(site.turned(ends[int(start_upstairs)], np.radians(turn)), 77)
    legs = [("bed", ends[1][2]), ("sofa", 0.0)]
    for goal, floor in legs[::-1] if start_upstairs else legs:
        decision, _ = robot.find(goal)
        assert decision.outcome is Outcome.SUCCESS
        assert robot.simulator.state[2] == pytest.approx(floor, abs=0.03)
        assert floor < decision.found[2] < floor + 0.8
    assert robot.falls == 0
    modes = {decision.mode for decision in robot.decisions}
    assert modes >= {Mode.BASIC_EXPLORE, Mode.STAIR_EXPLORE, Mode.POI_NAVIGATION}
    # The first flight is taken in Stair Explore from end to end, although the goal comes into view.
    on_the_way = np.flatnonzero(np.abs(ascents(robot)) > 0.1)
    first_flight = on_the_way[np.sign(ascents(robot)[on_the_way]) == (-1 if start_upstairs else 1)]
    assert all(robot.decisions[n].flight is not None for n in first_flight)


def test_planar_stays_on_its_floor_and_says_that_nothing_is_left(site, two_floors, new_robot):
    foot, _ = two_floors(width=0.9, riser=0.18, run=0.26)
    robot = new_robot(site, "planar")
    robot.place(foot, 0)
    assert robot.find("bed")[0].outcome is Outcome.NOTHING_LEFT_TO_EXPLORE
    assert np.abs(ascents(robot)).max() < 0.02
    assert robot.see().action is Action.STOP


def test_a_short_flight_becomes_fake_stairs_and_stays_a_last_resort(site, enclose, new_robot):
    _, top = site.flight(width=1.0, riser=0.17, run=0.28, steps=2)
    site.floor(2, -1, 6, 2, top[2])
    enclose(site, -2, -1, 6, 2)
    site.box("wall.0", (3, -1, 0), (3.1, 1, 2.5))
    site.box("bed.0", (4.5, -1, top[2]), (6, 0, top[2] + 0.5))
    site.box("sofa.0", (-2, -1, 0), (-1.4, -0.4, 0.7))
    robot = new_robot(site)
    robot.place((-1, 0.5, 0), 0)
    assert robot.find("bed")[0].outcome is Outcome.SUCCESS
    states = set(robot.navigator.mapping.voxels()[1])
    assert VoxelState.FAKE_STAIR in states
    assert VoxelState.STAIR not in states
    assert robot.find("sofa")[0].outcome is Outcome.SUCCESS
    assert robot.falls == 0


def test_a_lone_step_leads_to_the_rest_of_the_floor(site, enclose, new_robot):
    site.floor(-2, -1.5, 0.5, 1.5, 0.18)
    site.floor(0.5, -1.5, 7, 1.5)
    enclose(site, -2, -1.5, 7, 1.5)
    site.box("sofa.0", (6, -1, 0), (7, 1, 0.7))
    robot = new_robot(site)
    robot.place((-1, 0, 0.18), 0)
    assert robot.find("sofa")[0].outcome is Outcome.SUCCESS
    assert robot.falls == 0


@pytest.mark.parametrize("below", [-1.0, None], ids=["a floor below", "no depth at all"])
@pytest.mark.parametrize("turn", [0, 40])
def test_it_never_steps_off_a_platform(site, new_robot, below, turn):
    site.floor(-1.2, -1.2, 1.2, 1.2, 0.03)
    site.floor(1.2, -0.13, 3.5, 0.13, 0.03)  # a plank too narrow to be safe
    site.floor(3.5, -1, 5, 1, 0.03)
    site.box("sofa.0", (4.2, -0.5, 0.03), (5, 0.5, 0.8))
    if below is not None:
        site.floor(-6, -6, 9, 6, below)
    robot = new_robot(site, turn=np.radians(turn))
    robot.place((0, 0, 0), 0)
    assert robot.find("sofa", 900)[0].outcome in (Outcome.NOTHING_LEFT_TO_EXPLORE, Outcome.STUCK)
    assert robot.falls == 0
    assert max(site.turned(robot.trail, -np.radians(turn))[:, 0]) < 1.3


def test_history_pois_shorten_the_way_to_a_goal_seen_earlier(new_site, enclose, new_robot):
    """A corridor with rooms off it. The plant is seen at the start, and wanted after the bed."""
    lengths = {}
    for method in ("paper", "paper_no_history"):
        site = new_site()
        site.floor(0, -3, 12, 1.2)
        enclose(site, 0, -3, 12, 1.2)
        for x in (0, 3, 6, 9):
            site.box("wall.0", (x, -0.1, 0), (x + 2, 0, 2.5))
            site.box("wall.0", (x - 0.1, -3, 0), (x, 0, 2.5))
        site.box("plant.0", (0, -1.2, 0), (0.5, -0.7, 1.0))
        site.box("bed.0", (8.2, 0.6, 0), (9, 1.2, 0.6))
        robot = new_robot(site, method)
        robot.place((2.4, -0.9, 0), 180)
        assert robot.find("bed")[0].outcome is Outcome.SUCCESS
        searched = len(robot.decisions)
        decision, lengths[method] = robot.find("plant")
        assert decision.outcome is Outcome.SUCCESS
        kinds = {c.kind for d in robot.decisions[searched:] for c in d.candidates}
        assert (Kind.HISTORY_POI in kinds) == (method == "paper")
    assert lengths["paper"] < 10
    assert lengths["paper"] < 0.8 * lengths["paper_no_history"]


def test_no_goal_and_a_cancelled_goal_move_nothing(site, enclose, new_robot):
    site.floor(-3, -3, 3, 3)
    enclose(site, -3, -3, 3, 3)
    robot = new_robot(site)
    robot.place((0, 0, 0), 0)
    assert robot.see().action is Action.STOP
    robot.navigator.set_goal("bed")
    assert robot.see().action is not Action.STOP
    robot.navigator.policy.cancel()
    assert robot.see().action is Action.STOP
