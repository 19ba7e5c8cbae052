import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.mapping.floor_plan import AIR, FLOOR, UNSEEN, WALL, draw_plan
from crossnav.mapping.grid import FREE, VoxelGrid

EVIDENCE = {"#": 3, ".": FREE, " ": 0}
PLACES = st.tuples(*[st.integers(-300, 300)] * 3)


@pytest.mark.parametrize(
    ("column", "expected"),  # voxels of 0.1 m, upwards from the one under that of the feet
    [
        (" #.....", FLOOR),
        ("#......", FLOOR),
        (".......", AIR),
        ("      .", AIR),
        (" ##....", AIR),  # the slab of a floor that is a step higher
        (" #.....#.", 6),
        (" ###########..", 10),
        (" ###########", WALL),
        (" #################", WALL),
        (" #", UNSEEN),
        ("..##...", 2),
    ],
)
@settings(max_examples=10, derandomize=True, deadline=None)
@given(feet=PLACES)
def test_a_column_is_drawn_alike_anywhere(column, expected, feet):
    assert drawn(column, feet) == expected


def drawn(column, feet):
    """What the plan shows for one column of voxels, 3 m from the voxel of the feet."""
    grid = VoxelGrid(0.1)
    voxels = np.add(feet, [(30, -7, z - 1) for z in range(len(column))])
    where = grid.locate(voxels)
    grid.evidence[where] = [EVIDENCE[mark] for mark in column]
    plan = draw_plan(grid, np.multiply(feet, 0.1) + np.array([0.05, 0.05, 0.03]))
    square = tuple((((voxels[0, :2] + 0.5) * 0.1 - plan.corner[:2]) // plan.square).astype(int))
    others = plan.tops.copy()
    others[square] = UNSEEN
    assert np.all(others == UNSEEN)
    return plan.tops[square]
