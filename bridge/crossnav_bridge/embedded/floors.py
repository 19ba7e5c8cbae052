"""Tells a building's floors from the rest of the ground: stairs, furniture, roofs and gardens."""

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.geometry import Geometry
from crossnav_bridge.embedded.ground import Ground, connect
from crossnav_bridge.embedded.solids import CELL
from crossnav_bridge.simulator import Instance

NOT_FLOORS = ("stairs", "roof", "ceiling")
LEVEL_STEP = 0.05  # metres; a rug or a threshold does not divide a floor
SPLIT_LEVEL = 0.5  # metres; floors this close in height are one storey
SMALLEST_FLOOR = 5.0  # square metres; more than the top of a bed or a landing
MAIN_SHARE = 0.25  # a main region has at least this share of the floor of the largest
VIEW_RANGE = 1.0  # metres from an object's box
VIEW_SPACING = 4  # cells, so 0.1 m


class Floors:
    """The large level patches of a ground."""

    def __init__(self, ground: Ground, geometry: Geometry) -> None:
        self._ground = ground
        excluded = np.isin(geometry.categories, NOT_FLOORS)[geometry.owners[ground.triangles]]
        allowed = (ground.regions >= 0) & ~excluded
        patches = connect(ground.neighbours, ground.heights, allowed, LEVEL_STEP, 0.0)
        areas = np.bincount(patches[allowed], minlength=1) * CELL**2
        smallest = min(SMALLEST_FLOOR, float(areas.max()))
        is_floor = allowed & (areas[patches] >= smallest)

        indoors = is_floor & ground.covered
        if indoors.sum() * CELL**2 < smallest:  # a model without a roof
            indoors = is_floor
        sizes = np.bincount(ground.regions[indoors], minlength=ground.regions.max() + 1)
        is_main = sizes >= MAIN_SHARE * sizes.max()
        self.main_nodes: Ints = np.flatnonzero(indoors & is_main[ground.regions])

        on_lattice = (ground.cells[:, 0] % VIEW_SPACING == 0) & (
            ground.cells[:, 1] % VIEW_SPACING == 0
        )
        nodes = np.flatnonzero(allowed & on_lattice)
        nodes = nodes[np.isin(ground.regions[nodes], np.unique(ground.regions[is_floor]))]
        self._lattice, self._lattice_is_floor = ground.positions(nodes), is_floor[nodes]

    def around(self, instance: Instance) -> Floats:
        """Points 0.1 m apart near an object, on the nearest floor under its middle."""
        points, is_floor = self._lattice, self._lattice_is_floor
        outside = np.maximum(np.maximum(instance.low - points, points - instance.high), 0)
        under = is_floor & (points[:, 2] <= (instance.low[2] + instance.high[2]) / 2 + LEVEL_STEP)
        if not under.any():
            return points[under]
        level = points[under][np.argmin(np.linalg.norm(outside[under], axis=1)), 2]
        on_level = np.abs(points[:, 2] - level) <= np.where(is_floor, SPLIT_LEVEL, 2 * LEVEL_STEP)
        return points[on_level & (np.hypot(outside[:, 0], outside[:, 1]) <= VIEW_RANGE)]
