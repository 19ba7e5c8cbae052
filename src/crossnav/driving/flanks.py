"""The open side of a flight's lowest treads, which is low enough to pass for a riser."""

from numba import njit

from crossnav.planning.search import Rules, Terrain
from crossnav.walk_graph import CLIFF, SHADOW

TREAD, FLOOR = 0.4, 0.5  # m: the deepest tread, and level ground that is none


@njit(cache=True, inline="always")
def is_flank(terrain: Terrain, rules: Rules, cell: int, way: int) -> bool:
    """Whether the step down from the cell leads off the flight sideways: it ends on a floor, and
    it, or the same step from the next tread, is higher than a riser. A foot may land on the
    stringer there, so the robot leaves a flight only over a nosing."""
    links, p = terrain.links, terrain.positions
    foot = below = int(links[cell, way])
    for _ in range(round(FLOOR / rules.voxel)):
        below = int(links[below, way])
        if below < 0 or abs(p[below, 2] - p[foot, 2]) > rules.max_step:
            return False
    for along in ((way + 2) % 8, (way + 6) % 8):
        other = int(cell)
        for _ in range(round(TREAD / rules.voxel) + 1):
            link, side = links[other, way], terrain.sides[other, way]
            is_high = p[other, 2] - p[foot, 2] > rules.max_riser
            if is_high and (
                p[link, 2] - p[foot, 2] < rules.max_step if link >= 0 else side in (CLIFF, SHADOW)
            ):
                return True
            other = int(links[other, along])
            if other < 0:
                break
    return False
