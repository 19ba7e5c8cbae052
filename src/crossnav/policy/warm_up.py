"""Runs the policy's numba loops once, so that none compiles or loads while a robot is under way."""

import numpy as np

from crossnav.mapping.floor_plan import SQUARE
from crossnav.policy.sight_lines import Sight, cast, gains_from, likely_walls, make_fan
from crossnav.policy.tour import expected_walks


def warm_up_policy() -> None:
    tops, worth = np.zeros((2, 2), np.uint8), np.zeros((2, 2))
    sight = Sight(tops, likely_walls(tops), make_fan(SQUARE, 1.0), 1.0)
    cast(sight, worth, 0, 0, worth)
    for squares in (np.zeros((2, 2), np.int64), np.zeros((2, 2), np.int64, order="F")):
        gains_from(sight, worth, squares)
    expected_walks(np.zeros(2), worth, np.zeros(2), np.zeros(2))
