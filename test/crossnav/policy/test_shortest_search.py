"""The parts of the default method's search, and what they do together."""

from itertools import permutations

import numpy as np
import pytest

from crossnav.actions import Outcome
from crossnav.mapping.floor_plan import FLOOR, UNSEEN, WALL
from crossnav.messages import (
    FloorPlan,
    MapUpdate,
    MemoryReport,
    Sighting,
    StairReport,
    TravelCosts,
)
from crossnav.policy.context import Context, View
from crossnav.policy.knowledge import NO_IDEA, Knowledge
from crossnav.policy.prospects import Prospects
from crossnav.policy.storey import Storey
from crossnav.policy.tour import IN_VAIN, expected_walks
from crossnav.policy.verification import Verifier
from crossnav.sensing.frame import Pose
from crossnav.settings import load_settings


@pytest.mark.parametrize("seed", range(10))
def test_the_expected_walks_are_the_least_over_all_orders(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 6)
    first, chances, works = 10 * rng.random(count), rng.random(count), rng.random(count)
    between = 10 * rng.random((count, count))
    least = np.full(count, np.inf)
    for order in map(np.array, permutations(range(count))):
        legs = np.append(first[order[0]], between[order[:-1], order[1:]]) + works[order]
        still_looking = np.cumprod(np.append(1, 1 - chances[order[:-1]]))
        still_looking -= (1 - IN_VAIN) * np.prod(1 - chances)
        least[order[0]] = min(least[order[0]], legs @ still_looking)
    assert expected_walks(first, between, chances, works) == pytest.approx(least)


def gain(draw, degrees):
    """What a look round from the middle of a plan shows, in a room turned by so much."""
    angle = np.radians(degrees)
    east, north = (np.indices((128, 128)) - 64) * 0.2
    x, y = (
        east * np.cos(angle) + north * np.sin(angle),
        north * np.cos(angle) - east * np.sin(angle),
    )
    far = np.maximum(abs(x), abs(y))
    tops = np.where(far < 2.45, FLOOR, np.where(far < 2.75, WALL, UNSEEN)).astype(np.uint8)
    draw(tops, x, y)
    plan = FloorPlan(np.array([-12.9, -12.9, 0]), 0.2, tops)
    storey = Storey(plan, 0.88, 6.0, np.zeros((0, 3)))
    return storey.gains(np.zeros((1, 3)), storey.worth)[0]


@pytest.mark.parametrize("degrees", [0, 20, 45, 73])
def test_a_doorway_promises_more_than_an_unseen_corner_and_a_closed_room_nothing(degrees):
    def doorway(tops, x, y):
        tops[(abs(y) < 0.6) & (x > 2) & (x < 2.75)] = FLOOR

    def corner(tops, x, y):
        tops[(x > 1.8) & (y > 1.8)] = UNSEEN

    assert gain(lambda tops, x, y: None, degrees) == 0
    assert gain(doorway, degrees) > 1.5 * gain(corner, degrees) > 0


def test_a_lookout_on_another_floor_is_not_offered_again_once_it_has_been_tried():
    context = Context(load_settings())
    tops = np.full((128, 128), UNSEEN, np.uint8)
    tops[54:74, 54:74] = FLOOR
    for height in (0, 3):
        context.survey.take(FloorPlan(np.array([-12.8, -12.8, height]), 0.2, tops))
    context.pose = Pose(np.array([0, 0, 3.0]), np.array([0, 0, 3.9]), 0.0, 0.0)
    context.update, context.evidence = MapUpdate(0, None, None, ()), MemoryReport(0, (), ())
    context.stairs = StairReport(0, (), (), (), None, None)
    context.travel_costs = lambda _, at, mode: TravelCosts(np.ones(len(at.radii)), at.centres)
    prospects = Prospects(context, "bed")
    (first,) = (p.place for p in prospects.gather() if p.place[2] == 0)
    context.spent.append(first)
    (second,) = (p.place for p in prospects.gather() if p.place[2] == 0)
    assert np.linalg.norm(first - second) > 0.4


def odds(knowledge, *things, shared=1.0):
    return np.mean(knowledge.odds({thing: np.array([shared]) for thing in things}))


def test_knowledge_tells_rooms_and_floors_apart_and_is_silent_on_what_it_lacks():
    bed = Knowledge("The double beds")
    assert odds(bed, "nightstand") > 2 and odds(bed, "oven") < 0.5
    assert odds(bed, "nightstand", shared=0.0) == 1
    toilet = Knowledge("toilet")
    assert odds(toilet, "sink", "mirror") > odds(toilet, "tiled_floor") > 2
    assert odds(toilet, "sink", "oven") < 0.5
    kitchen = ["oven", "refrigerator", "sofa"]
    assert bed.chance_on_floor([kitchen], 0, 1) > bed.chance_on_floor([kitchen], 0, -1)
    assert bed.chance_on_floor([["wardrobe"]], 0) > bed.chance_on_floor([kitchen], 0)
    assert bed.chance_on_floor([kitchen, []], 1) > 2 * bed.chance_on_floor([[], kitchen], 0)
    assert odds(Knowledge("a red sofa"), "toilet") < 0.5
    unknown = Knowledge("oscilloscope")
    assert (odds(unknown, "oven"), unknown.chance_on_floor([kitchen], 0, 1)) == (1, NO_IDEA)


@pytest.fixture
def corridor(new_site, enclose):
    """Three rooms, 3 m deep, off one side of a corridor. The last has a bed."""
    site = new_site()
    site.floor(0, 0, 9, 4.3)
    enclose(site, 0, 0, 9, 4.3)
    for x in (0, 3, 6):
        site.box("wall.0", (x, 1.2, 0), (x + 1, 1.3, 2.5))
        site.box("wall.0", (x + 2, 1.2, 0), (x + 3, 1.3, 2.5))
        site.box("wall.0", (x - 0.05, 1.2, 0), (x + 0.05, 4.3, 2.5))
    site.box("plant.0", (3.2, 3.6, 0), (3.7, 4.1, 0.9))
    site.box("bed.0", (7.5, 2.8, 0), (8.9, 4.2, 0.5))
    return site


def test_rooms_are_searched_from_their_doors_and_what_was_seen_is_kept(corridor, new_robot):
    robot = new_robot(corridor, size=160, mapping={"max_range": 5.0})
    robot.place((0.5, 0.6, 0), 0)
    decision, walked = robot.find("bed")
    assert decision.outcome is Outcome.SUCCESS and walked < 12
    assert max(y for x, y, _ in robot.trail if x < 6) < 2.3
    decision, walked = robot.find("plant")
    assert decision.outcome is Outcome.SUCCESS and walked < 7
    assert robot.find("toilet", budget=400)[0].outcome is Outcome.NOTHING_LEFT_TO_EXPLORE
    assert robot.collisions == 0


def test_a_television_that_hangs_beside_the_door_is_seen_in_passing(corridor, new_robot):
    corridor.box("tv_monitor.0", (2.89, 1.5, 1.3), (2.95, 2.4, 1.8))
    robot = new_robot(corridor, size=160)
    robot.place((2.4, 1.8, 0), 0)
    decision, walked = robot.find("tv")
    assert decision.outcome is Outcome.SUCCESS and walked < 6


def test_a_television_that_its_door_does_not_show_is_found_before_the_far_rooms(
    corridor, new_robot
):
    corridor.box("tv_monitor.0", (0.15, 1.3, 1.0), (0.75, 1.32, 1.4))
    corridor.box("sofa.0", (0.3, 3.4, 0), (2.3, 4.2, 0.5))
    robot = new_robot(corridor, size=160, mapping={"max_range": 5.0})
    robot.place((1.5, 0.9, 0), 90)
    decision, walked = robot.find("tv")
    assert decision.outcome is Outcome.SUCCESS and walked < 5


def test_a_start_in_a_slot_as_wide_as_the_body_is_left(corridor, new_robot):
    corridor.box("shower.0", (0, 0.26, 0), (1.1, 0.9, 0.12))
    robot = new_robot(corridor, size=160)
    robot.place((0.3, 0.13, 0), 0)
    assert robot.find("plant")[0].outcome is Outcome.SUCCESS


def test_a_nook_is_left_though_the_ground_under_its_sides_cannot_be_seen(corridor, new_robot):
    corridor.box("radiator.0", (6.14, 1.32, 0.12), (6.7, 1.54, 0.7))
    corridor.box("cabinet.0", (6.77, 1.32, 0), (7.0, 1.72, 0.9))
    corridor.box("shelves.0", (6.1, 1.82, 0), (6.51, 2.26, 1.8))
    robot = new_robot(corridor, size=160)
    robot.place((6.34, 1.68, 0), -99)
    assert robot.find("plant")[0].outcome is Outcome.SUCCESS
    walked = robot.navigator.planner.layers()["walked"]
    assert walked.sum() * 0.1**2 < 0.35 * len(set(map(tuple, robot.trail))) * 0.25


def test_a_large_thing_is_declared_as_soon_as_its_near_side_is_at_hand(corridor, new_robot):
    robot = new_robot(corridor, size=160)
    robot.place((7.5, 0.3, 0), 90)
    decision, walked = robot.find("bed")
    assert decision.outcome is Outcome.SUCCESS
    assert 2.8 - 0.3 - 1.5 <= walked <= 1.5


@pytest.mark.parametrize(
    ("near_side", "middle", "found"), [(1.3, 2.0, True), (0.15, 0.7, True), (0.15, 2.0, False)]
)
def test_what_touches_the_camera_is_not_taken_for_the_near_side_of_a_distant_goal(
    near_side, middle, found
):
    verifier = Verifier(load_settings().policy, fixed_camera=False)
    pose = Pose(np.zeros(3), np.array([0, 0, 0.9]), 0.0, 0.0)
    points = (np.array([x, 0, 0.5]) for x in (middle, near_side))
    verifier.take(MemoryReport(0, (Sighting(*points, 1.0, 0.3, 0.8, False, 1.0),), ()), pose)
    assert bool(verifier.proofs(pose)) == found


@pytest.mark.parametrize(("score", "is_plain"), [(0.99, True), (0.85, False)])
def test_a_doubtful_find_waits_for_the_close_view(score, is_plain):
    verifier = Verifier(load_settings().policy, fixed_camera=False)
    pose, point = Pose(np.zeros(3), np.array([0, 0, 0.9]), 0.0, 0.0), np.array([1.3, 0, 0.5])
    verifier.take(
        MemoryReport(0, (Sighting(point, point, score, 0.3, 0.8, False, 0.97),), ()), pose
    )
    others = [View(point, pose.feet, False), View(-point, pose.feet, True)]
    assert bool(verifier.proofs(pose, others)) == is_plain
    assert verifier.proofs(pose, [View(point, pose.feet, True)])


@pytest.mark.parametrize(("share", "is_found"), [(0.02, False), (0.4, True)])
def test_a_doubtful_small_thing_gives_way_to_a_plain_one_behind_it(share, is_found):
    verifier = Verifier(load_settings().policy, fixed_camera=False)
    pose = Pose(np.zeros(3), np.array([0, 0, 0.9]), 0.0, 0.0)
    for x, score in ((2.1, 1.0), (1.2, 0.85)):
        point = np.array([x, 0, 0.5])
        sighting = Sighting(point, point, score, share, 0.8, False, 0.97)
        verifier.take(MemoryReport(0, (sighting,), ()), pose)
    assert bool(verifier.proofs(pose, [View(point, pose.feet, True)])) == is_found


def test_a_crumb_nearby_does_not_come_before_a_likely_place():
    first, between = np.array([3.0, 8.0]), np.array([[0, 11.0], [11.0, 0]])
    assert expected_walks(first, between, np.array([0.002, 0.15]), np.zeros(2)).argmin() == 1
