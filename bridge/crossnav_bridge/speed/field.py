"""The travel cost to every cell, beside scipy's Dijkstra."""

from functools import partial
from typing import Any

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from crossnav.arrays import Floats
from crossnav.messages import Cells, Mode
from crossnav.planning.routes import Routes
from crossnav.planning.search import Rules, Terrain, cost_per_metre, length, may_link, search
from crossnav.settings import Settings
from crossnav_bridge.speed.timing import Result, time_calls


def field_scipy(settings: Settings, cells: Cells, starts: list[Floats]) -> Result:
    """We apply the planner's rules as we search. scipy is given the finished matrix of edges."""
    routes = Routes(settings)
    routes.update(cells)
    terrain, rules = routes.terrain(), routes.rules(Mode.STAIR_EXPLORE)
    sources = [cell for cell in map(routes.cell_at, starts) if cell >= 0]
    ours = [partial(search, terrain, rules, cell, -1, cell, 0.0) for cell in sources]
    peer = [partial(dijkstra, _edges(terrain, rules, cell), indices=cell) for cell in sources]
    fields = np.array([call()[0] for call in ours])
    equal = np.array_equal(fields, [call() for call in peer])
    reached = np.isfinite(fields)
    note = (
        f"costs {'equal' if equal else 'differ'}; {reached.sum(axis=1).mean():.0f} cells reached, "
        f"over {np.ptp(terrain.positions[reached.any(axis=0), 2]):.1f} m of height"
    )
    return Result(time_calls(ours), time_calls(peer), note, equal)


def _edges(terrain: Terrain, rules: Rules, robot: int) -> csr_array:
    weights = _weights(terrain, rules, robot)
    usable = np.isfinite(weights)
    ends = (np.nonzero(usable)[0].astype(np.int32), terrain.links[usable])
    return csr_array((weights[usable], ends), shape=(len(weights), len(weights)))


@njit(cache=False)  # a cache would miss a change to the rules, which are in another file
def _weights(terrain: Terrain, rules: Rules, robot: int) -> Floats:
    weights = np.full(terrain.links.shape, np.inf)
    rates = [cost_per_metre(terrain, rules, cell, robot) for cell in range(len(weights))]
    for cell, d in np.ndindex(weights.shape):
        link: Any = terrain.links[cell, d]
        if link < 0 or terrain.links[link, (d + 4) % 8] != cell:
            continue
        if may_link(terrain, rules, cell, link):
            weights[cell, d] = (rates[cell] + rates[link]) / 2 * length(terrain, cell, link)
    return weights
