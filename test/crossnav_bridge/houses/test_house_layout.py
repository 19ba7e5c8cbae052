from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.layout import choose_storeys, lay_out
from crossnav_bridge.houses.rect import subtract
from crossnav_bridge.houses.stair_plan import SLAB, STAIR_KINDS, plan_stair

seeds = st.integers(0, 999)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(STAIR_KINDS), st.floats(2.62, 3.05), seeds)
def test_a_stair_climbs_its_storey_step_by_step_under_its_hole(kind, rise, seed):
    plan = plan_stair(kind, rise, Chance(str(seed)))
    assert plan.rise == pytest.approx(rise)
    assert 0.15 <= plan.riser <= 0.22
    assert 0.75 <= plan.width <= 1.2
    assert 0.19 <= plan.run <= 0.31
    for lower, upper in pairwise(plan.steps):
        assert upper.level - lower.level in (0, 1)
        assert np.allclose([lower.outer[-1], lower.inner[-1]], [upper.outer[0], upper.inner[0]])
    for step in plan.steps:
        if rise - SLAB - step.level * plan.riser < 2.0:
            assert not subtract([step.rect], plan.hole)
    assert not plan.top.hits(plan.hole)
    assert not plan.foot.hits(plan.footprint)

    first, last = (step.outer[-1] - step.outer[0] for step in (plan.steps[0], plan.steps[-1]))
    turn = round(np.degrees(np.arccos(np.clip(first @ last / plan.run**2, -1, 1))))
    assert turn in {"straight": [0], "L": [90], "U": [180], "winding": [90, 180]}[kind]
    pointed = [step.level for step in plan.steps if len(step.inner) == 1]
    assert (len(set(pointed)) >= 3) == (kind == "winding")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seeds)
def test_a_layout_keeps_to_the_stated_ranges(seed):
    chance = Chance(str(seed))
    floors = lay_out(choose_storeys(chance), chance)
    assert 2 <= len(floors) <= 4
    assert 120 <= sum(room.area for floor in floors for room in floor.rooms) <= 400
    kinds = {room.kind for floor in floors for room in floor.rooms}
    assert kinds >= {"hall", "living_room", "kitchen", "bedroom", "bathroom"}
    for lower, upper in pairwise(floors):
        assert lower.up is upper.down
        assert lower.height + lower.up.rise == pytest.approx(upper.height)
        assert not subtract([lower.up.foot, *lower.up.footprint], lower.hall.interior)
        assert not subtract([upper.down.top, *upper.down.hole], upper.hall.interior)
    for floor in floors:
        assert abs(floor.height - round(floor.height, 1)) > 0.005
        assert floor.ceiling - floor.height > 2.3
        parts = [part for room in floor.rooms for part in room.parts]
        assert not any(a.overlaps(b) for a, b in combinations(parts, 2))
        assert all(0.75 <= door.width <= 1.0 for door in floor.doors if not door.archway)
        assert not any(door.clearance.hits(floor.stair_space) for door in floor.doors)
        reached = {0}
        for _ in floor.rooms:
            reached.update(*(door.rooms for door in floor.doors if reached & set(door.rooms)))
        assert len(reached) == len(floor.rooms)


def test_stair_kinds_are_about_equally_frequent_and_every_height_of_house_occurs():
    houses = [choose_storeys(Chance(str(seed))) for seed in range(300)]
    kinds = Counter(stair.kind for house in houses for stair in house.stairs)
    assert all(0.19 < kinds[kind] / kinds.total() < 0.31 for kind in STAIR_KINDS)
    shapes = {(len(house.stairs) + 1, house.heights[0] < 0) for house in houses}
    assert shapes == {(count, basement) for count in (2, 3, 4) for basement in (False, True)}
