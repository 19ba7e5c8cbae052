"""Runs the policy's numba loops once, so that none compiles or loads while a robot is under way."""

import numpy as np

from crossnav.mapping.floor_plan import SQUARE
from crossnav.messages import FloorPlan
from crossnav.policy.pockets import pockets
from crossnav.policy.sight_lines import cast, gains_from
from crossnav.policy.storey import Storey
from crossnav.policy.tour import expected_walks
from crossnav.policy.walls import Unfaced, Views


def warm_up_policy() -> None:
    plan, worth = FloorPlan(np.zeros(3), SQUARE, np.zeros((2, 2), np.uint8)), np.zeros((2, 2))
    storey = Storey(plan, 1.0, 1.0, np.zeros((0, 3)))
    cast(storey.sight, worth, 0, 0, worth)
    for squares in (np.zeros((2, 2), np.int64), np.zeros((2, 2), np.int64, order="F")):
        gains_from(storey.sight, worth, squares)
    pockets(storey, [storey], worth[None], np.zeros((0, 3)))
    Unfaced(plan, Views(), np.zeros(3))
    expected_walks(np.zeros(2), worth, np.zeros(2), np.zeros(2))
