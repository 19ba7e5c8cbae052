import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav_bridge.houses.free_space import FreeSpace
from crossnav_bridge.houses.rect import Rect, spot, subtract

rects = st.builds(
    lambda x, z, width, depth: Rect(x, z, x + width, z + depth),
    *[st.integers(0, 8)] * 2,
    *[st.integers(1, 7)] * 2,
)


def cover(pieces):
    counts = np.zeros((16, 16), int)
    for x0, z0, x1, z1 in pieces:
        counts[x0:x1, z0:z1] += 1
    return counts


@settings(derandomize=True, deadline=None)
@given(rects, st.lists(rects, max_size=4))
def test_subtraction_covers_what_is_left_exactly_once(rect, holes):
    assert np.array_equal(cover(subtract([rect], holes)), cover([rect]) * (cover(holes) == 0))


def test_a_gap_joins_two_places_only_if_the_body_fits_through_it():
    room = FreeSpace.inside([Rect(0, 0, 4, 3)], radius=0.3)
    places = [spot((1, 1), 0.1), spot((3, 1), 0.1)]
    assert room.without([Rect(1.9, 0, 2.1, 2.3)]).joins(places)
    assert not room.without([Rect(1.9, 0, 2.1, 2.45)]).joins(places)


def test_a_door_that_leads_only_into_a_pocket_is_not_joined():
    room = FreeSpace.inside([Rect(0, 0, 5, 2)], radius=0.3).without([Rect(1, 0, 1.4, 2)])
    assert not room.joins([spot((0.5, 1), 0.1)])
