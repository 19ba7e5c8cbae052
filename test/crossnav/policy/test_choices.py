"""What the default method chooses, given a drawn plan and made-up news."""

import numpy as np
import pytest

from crossnav.mapping.floor_plan import AIR, FLOOR, UNSEEN, WALL
from crossnav.messages import (
    Candidate,
    FloorPlan,
    Kind,
    MapUpdate,
    MemoryReport,
    StairReport,
    Thing,
    TravelCosts,
)
from crossnav.policy.approach import open_pois
from crossnav.policy.context import Context, View
from crossnav.policy.lookouts import look_out
from crossnav.policy.orders import MOST_TRIES, ShortestSearch
from crossnav.policy.prospect import Prospect, lookout_at
from crossnav.policy.prospects import Prospects
from crossnav.policy.rounds import Rounds
from crossnav.sensing.frame import Pose
from crossnav.settings import load_settings

EAST = np.array([1.0, 0, 0])


def context_of(tops, frontiers=(), pois=(), things=(), robot=None):
    """The robot stands in the plan's middle, and every place is a metre away."""
    context = Context(load_settings(robot=robot))
    context.survey.take(FloorPlan(np.array([-12.8, -12.8, 0]), 0.2, tops))
    context.pose = Pose(np.zeros(3), np.array([0, 0, context.body.camera_height]), 0.0, 0.0)
    context.update = MapUpdate(0, None, None, frontiers)
    context.evidence = MemoryReport(0, (), pois, things)
    context.stairs = StairReport(0, (), (), (), None, None)
    context.travel_costs = lambda _, at, mode: TravelCosts(np.ones(len(at.radii)), at.centres)
    return context


def plan(value=FLOOR):
    return np.full((128, 128), value, np.uint8)


def edge(x, cells):
    return Candidate(Kind.TRAVERSABLE_FRONTIER, x * EAST, EAST, cells)


def poi_at(*position, direction=EAST, chance=0.9):
    return Candidate(Kind.LIVE_POI, np.array(position, float), np.array(direction), chance)


def chance_at(frontier, context):
    return sum(p.chance for p in Prospects(context, "bed").gather() if p.candidate is frontier)


def test_ground_that_is_seen_but_cut_off_is_sought_through_the_nearest_frontier():
    tops, gap = plan(UNSEEN), edge(0.5, 2)
    tops[58:86, 60:69], tops[59:85, 61:68], tops[79:84, 68] = WALL, FLOOR, FLOOR
    context = context_of(tops, (gap,))
    context.travel_costs = lambda _, at, mode: TravelCosts(
        np.where(at.centres[:, 0] < 0.6, 1, np.inf), at.centres
    )
    best = max(Prospects(context, "bed").gather(), key=lambda prospect: prospect.chance)
    assert best.candidate is gap and best.chance > 0.3


def test_air_with_no_floor_under_it_may_be_a_way_down():
    tops, head = plan(), edge(1.75, 2)
    tops[74:76, 40:90] = AIR  # as at the end of the camera's range
    assert chance_at(head, context_of(tops, (head,))) == 0
    tops[74:84, 61:67] = AIR
    assert chance_at(head, context_of(tops, (head,))) > 0.1
    tops[74] = WALL
    assert chance_at(head, context_of(tops, (head,))) == 0


def test_a_ramp_is_worth_one_look_from_in_front():
    tops = plan()
    tops[74:83, 62:67] = np.array([2, 4, 6, 8, 8, 10, WALL, WALL, WALL])[:, None]
    chair = Thing("chair", np.array([2.3, 0.1, 0.5]))
    assert not Prospects(context_of(tops, things=(chair,)), "bed").gather()
    context = context_of(tops)
    (lead,) = Prospects(context, "bed").gather()
    assert lead.chance > 0.3 and lead.place == pytest.approx([1.1, 0.1, 0], abs=0.15)
    context.pose = Pose(lead.place, lead.place + np.array([0, 0, 0.9]), 2.0, 0.0)
    assert next(look_out(context, lead.place)).yaw == pytest.approx(0, abs=0.1)
    assert not Prospects(context, "bed").gather()


def test_a_doubtful_object_counts_for_less_beside_a_rival_or_a_look_alike():
    poi = poi_at(3, 0, 0.5, chance=0.7)
    context = context_of(plan(), pois=(poi,), things=(Thing("bed", poi.position),))
    alone = chance_at(poi, context)
    context.views.append(View(np.array([3, 1.5, 0.5]), np.array([9, 9, 0]), True))
    rivalled = context_of(plan(), pois=(poi,), things=(Thing("sofa", poi.position),))
    assert alone > 0.7 > chance_at(poi, context) > chance_at(poi, rivalled)


@pytest.mark.parametrize(("height", "is_lead"), [(0.7, False), (1.5, True)])
def test_the_railing_of_the_way_down_is_no_lead_to_a_way_up(height, is_lead):
    beside, stairs = edge(-2.0, 2), Thing("stairs", np.array([-2.9, 0, height]))
    context = context_of(plan(), (beside,), things=(stairs,))
    assert chance_at(beside, context) > 0
    context.survey.take(FloorPlan(np.array([-12.8, -12.8, -2.8]), 0.2, plan()))
    assert (chance_at(beside, context) > 0) == is_lead


@pytest.mark.parametrize(("height", "is_floor"), [(1.4, False), (2.8, True), (-2.6, True)])
def test_a_narrow_head_of_stairs_is_a_floor_and_a_half_landing_is_not(height, is_floor):
    context, tops = context_of(plan()), plan(UNSEEN)
    tops[60:68, 59:69] = FLOOR
    context.survey.take(FloorPlan(np.array([-12.8, -12.8, height]), 0.2, tops))
    assert (context.survey.here is not None) == is_floor


@pytest.mark.parametrize(("height", "is_new"), [(0.0, True), (1.9, False)])
def test_an_edge_on_a_flight_between_known_floors_leads_to_no_new_one(height, is_new):
    dip = Candidate(Kind.DESCEND_FRONTIER, np.array([2, 0, height]), EAST, 8)
    context = context_of(plan(), (dip,))
    context.survey.take(FloorPlan(np.array([-12.8, -12.8, 2.8]), 0.2, plan()))
    assert (chance_at(dip, context) > 0.1) == is_new


def test_a_bathroom_seen_from_its_door_gets_a_second_look_for_a_toilet_and_none_for_a_bed():
    tops = plan(WALL)
    tops[62:78, 60:68] = FLOOR
    things = tuple(Thing(name, np.array([2.0, 0.5, 0.6])) for name in ("bathtub", "sink"))
    context = context_of(tops, things=things)
    context.survey.views.add(context.pose)
    assert max(p.place[0] for p in Prospects(context, "toilet").gather()) > 2
    assert not Prospects(context, "bed").gather()
    context.evidence = MemoryReport(0, (), (poi_at(1, 0, 0.5),), things)
    assert all(p.is_poi for p in Prospects(context, "toilet").gather())


def test_places_that_appeal_only_from_afar_do_not_draw_the_robot_to_and_fro(monkeypatch):
    context = context_of(plan())

    def gather(_):
        far = (-5 if context.pose.feet[0] > 0 else 5) * EAST
        is_spent = any((place == far).all() for place in context.spent)
        return [] if is_spent else [Prospect(lookout_at(far), far, 0.3)]

    monkeypatch.setattr(Prospects, "gather", gather)
    search, turns = ShortestSearch(context, "bed"), 0
    while search.next_task() is not None and turns < 50:
        turns += 1
        feet = (1 if turns % 2 else -1) * EAST
        context.pose = Pose(feet, feet + np.array([0, 0, 0.9]), 0.0, 0.0)
    assert turns == 2 * (MOST_TRIES + 1)


def test_a_loaded_post_is_stale_until_the_robot_has_been_near_it():
    context, rounds, posts = context_of(plan()), Rounds(), np.array([[6.0, 0, 0], [0, 6.0, 0]])
    for feet in (np.zeros(3), posts[0]):
        rounds.pass_by(feet, posts)
    rounds.restart()
    assert (next(rounds.next_visit(context, only_stale=True)).target == posts[1]).all()
    assert rounds.next_visit(context, only_stale=True) is None
    assert rounds.next_visit(context) is not None


def test_no_poi_is_viewed_twice_from_one_place_though_the_robot_was_called_away():
    context = context_of(plan(), pois=(poi := poi_at(3, 0, 0.5),))
    ((_, first),) = open_pois(context)
    context.views.append(View(poi.position, first.place, first.close))
    ((_, second),) = open_pois(context)
    assert np.linalg.norm(first.place - second.place) >= 0.5


def test_a_spot_behind_a_wall_is_a_last_resort_and_no_close_view():
    tops = plan()
    tops[:, 66] = WALL
    context = context_of(tops, pois=(poi_at(0, 0, 0.9, direction=(0, 1.0, 0)),))
    for afar, side in ((20.0, -1), (np.inf, 1)):
        context.travel_costs = lambda _, at, mode, afar=afar: TravelCosts(
            np.select([at.centres[:, 1] > 0.7, at.centres[:, 1] < -2.5], [1, afar], np.inf),
            at.centres,
        )
        ((_, spot),) = open_pois(context)
        assert np.sign(spot.place[1]) == side and not spot.close


@pytest.mark.parametrize(("cells", "is_visited"), [(8, True), (2, False)])
def test_a_round_robot_tries_a_wide_frontier_that_promises_no_view(cells, is_visited):
    context = context_of(plan(), (edge(2.0, cells),), robot="turtlebot4")
    assert (ShortestSearch(context, "bed").leftover() is not None) == is_visited
