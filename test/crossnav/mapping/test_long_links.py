"""Links over unseen treads reach 1 m, but never through an obstacle or across a seen drop."""

import numpy as np
import pytest

from crossnav.mapping.support import CLIFF, WALL, Limits, Window, find_places, link_places

LIMITS = Limits(height=15, step=0.8, climb=3.0, long_link=10.0, margin=4.5)


def is_linked(gap=6, rise=2, between=()):
    evidence = np.zeros((20, 1, 50), np.int8)
    for x, z in ((2, 20), (2 + gap, 20 + rise)):
        evidence[x, 0, z], evidence[x, 0, z + 1] = 1, -1
    for z, value in between:
        evidence[5, 0, z] = value
    window = Window(evidence, *np.zeros((2, *evidence.shape), np.uint8))
    places, heights = find_places(window, LIMITS)
    _, links = link_places(window, LIMITS, places, heights)
    return bool(links[0, 0] == len(places) - 1)


@pytest.mark.parametrize(
    ("case", "linked"),
    [
        ({}, True),
        ({"gap": 10}, True),
        ({"gap": 11}, False),
        ({"rise": 4}, False),
        ({"between": [(29, 1)]}, False),
        ({"between": [(z, -1) for z in range(15, 25)]}, False),
        ({"between": [(z, -1) for z in range(22, 30)]}, True),
    ],
    ids=["plain", "1 m", "too far", "too high", "a rail", "a hole", "air above"],
)
def test_long_links(case, linked):
    assert is_linked(**case) == linked


@pytest.mark.parametrize(("floor", "side"), [(1, WALL), (-1, CLIFF)])
def test_something_overhead_hides_no_drop(floor, side):
    evidence = np.full((2, 1, 50), -1, np.int8)
    evidence[0, 0, 20], evidence[1, 0, 20], evidence[1, 0, 31] = 1, floor, 1
    window = Window(evidence, *np.zeros((2, *evidence.shape), np.uint8))
    sides, _ = link_places(window, LIMITS, *find_places(window, LIMITS))
    assert sides[0, 0] == side
