"""The policy alone, with a planner for which everything is a straight line away."""

import math
from dataclasses import replace

import numpy as np
import pytest

from crossnav.actions import Outcome
from crossnav.messages import (
    Candidate,
    Kind,
    MapUpdate,
    MemoryReport,
    Mode,
    Sighting,
    StairReport,
    TravelCosts,
)
from crossnav.policy.stage import NavigationPolicy
from crossnav.sensing.frame import Pose
from crossnav.settings import load_settings

POSE = Pose(np.zeros(3), np.array([0, 0, 0.88]), 0.0, math.radians(-30))


def candidate(kind, x, y, z=0.0, way=0.0, strength=9.0):
    return Candidate(kind, np.array([x, y, z], float), np.array([1.0, 0, way]), strength)


def straight_lines(start, regions, mode):
    places = regions.centres.copy()
    places[:, 2] = 3 * np.round(places[:, 2] / 3)
    costs = np.linalg.norm(places - start, axis=1)
    if mode is Mode.BASIC_EXPLORE:
        costs[places[:, 2] != 0] = math.inf
    return TravelCosts(costs, places)


def decide(policy, candidates=(), sightings=()):
    pois = tuple(c for c in candidates if c.kind in (Kind.LIVE_POI, Kind.HISTORY_POI))
    entrances = tuple(c for c in candidates if c.direction[2])
    frontiers = tuple(c for c in candidates if not any(c is other for other in pois + entrances))
    return policy.decide(
        POSE,
        MapUpdate(0, None, None, frontiers),
        StairReport(0, entrances, (), (), None, None),
        MemoryReport(0, sightings, pois),
        straight_lines,
    )


@pytest.fixture
def new_policy():
    def new():
        policy = NavigationPolicy(load_settings("paper"))
        policy.set_goal("first")
        decide(policy)  # the opening scan, which the next goal does not repeat
        policy.set_goal("sofa")
        return policy

    return new


def test_priority_comes_before_distance(new_policy):
    ordered = [
        candidate(Kind.LIVE_POI, 40, 0, 0.5),
        candidate(Kind.HISTORY_POI, 35, 0, 0.5),
        candidate(Kind.LIVE_POI, 30, 0, 3.5),
        candidate(Kind.HISTORY_POI, 25, 0, 3.5),
        candidate(Kind.TRAVERSABLE_FRONTIER, 20, 0),
        candidate(Kind.DESCEND_FRONTIER, 17, 0, way=-1),
        candidate(Kind.DESCEND_FRONTIER, 14, 0),
        candidate(Kind.ASCENT_FRONTIER, 11, 0, way=1),
        candidate(Kind.TRAVERSABLE_FRONTIER, 2, 0, strength=3),
        candidate(Kind.TRAVERSABLE_FRONTIER, 8, 0, 3),
        candidate(Kind.TRAVERSABLE_FRONTIER, 5, 0, strength=3),
    ]
    for n, best in enumerate(ordered):
        decision = decide(new_policy(), ordered[n:][::-1])
        assert decision.target[0] == pytest.approx(best.position[0], abs=1)
        assert (decision.mode is Mode.POI_NAVIGATION) == (n < 4)


def test_the_lock_holds_for_its_grace_and_gives_way_to_a_poi_at_once(new_policy):
    far = candidate(Kind.TRAVERSABLE_FRONTIER, 10, 0)
    near = candidate(Kind.TRAVERSABLE_FRONTIER, 2, 0)
    policy = new_policy()
    decide(policy, [far])
    assert [decide(policy, [far, near]).target[0] for _ in range(4)] == [10, 10, 2, 2]

    policy = new_policy()
    decide(policy, [far])
    shifted = candidate(Kind.TRAVERSABLE_FRONTIER, 10.3, 0)
    assert decide(policy, [shifted, near]).target[0] == 10.3
    assert decide(policy, [near]).target[0] == 2
    poi = candidate(Kind.LIVE_POI, 8, 0, 0.5)
    assert decide(policy, [near, poi]).mode is Mode.POI_NAVIGATION


GOOD = Sighting(np.array([1.4, 0, 0.5]), np.array([1.2, 0, 0.5]), 0.75, 0.02, 0.5, False, 0.7)


@pytest.mark.parametrize(
    "flaw",
    [
        {"score": 0.65},
        {"similarity": 0.4},
        {"mask_fill": 0.01},
        {"image_share": 0.01},
        {"at_border": True},
        {"position": np.array([1.1, 0.8, 0.5])},
        {"nearest": np.array([1.35, 0, 0.5])},
        {"position": np.array([1.0, 0, 3.2])},
        {"position": np.array([1.0, 0, -2.0])},
    ],
)
def test_a_view_must_pass_every_check(new_policy, flaw):
    policy = new_policy()
    assert decide(policy, sightings=(replace(GOOD, **flaw),)).outcome is None
    decision = decide(policy, sightings=(GOOD,))
    assert decision.outcome is Outcome.SUCCESS
    assert decision.found.tolist() == [1.4, 0, 0.5]


def test_a_robot_that_cannot_move_ends_as_stuck(new_policy):
    policy = new_policy()
    frontiers = [candidate(Kind.TRAVERSABLE_FRONTIER, x, 0) for x in range(2, 12)]
    outcomes = [decide(policy, frontiers).outcome for _ in range(99)]
    assert [outcome for outcome in outcomes if outcome] == [Outcome.STUCK]
