"""Links over unseen treads reach 1 m, but never through an obstacle or across a seen drop."""

import numpy as np
import pytest

from crossnav.body import Body
from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.integration import Change
from crossnav.mapping.settings import MappingSettings
from crossnav.mapping.walkable import WalkableLayer
from crossnav.walk_graph import CLIFF, WALL


def cells_of(evidence):
    """The cells of a slice of voxels, given as {(x, z): evidence}, from west to east."""
    grid, voxels = VoxelGrid(0.1), np.array([(x, 0, z) for x, z in evidence])
    index = grid.locate(voxels)
    grid.evidence[index] = list(evidence.values())
    return WalkableLayer(grid, Body(), MappingSettings(), False).refresh([Change.of(voxels)])


def is_linked(gap=6, rise=2, between=()):
    evidence = {(5, z): value for z, value in between}
    for x, z in ((2, 20), (2 + gap, 20 + rise)):
        evidence[x, z], evidence[x, z + 1] = 1, -1
    cells = cells_of(evidence)
    return bool(cells.links[0, 0] == cells.ids[-1])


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
    air = {(x, z): -1 for x in (0, 1) for z in range(50)}
    assert cells_of(air | {(0, 20): 1, (1, 20): floor, (1, 31): 1}).sides[0, 0] == side
