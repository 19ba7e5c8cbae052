"""The order in which to try some places, so that the expected walk to the goal is shortest."""

import numpy as np
from numba import njit

from crossnav.arrays import Floats

MOST_PLACES = 11
IN_VAIN = 0.15  # the weight of a search that finds nothing


@njit(cache=True)
def expected_walks(first: Floats, between: Floats, chances: Floats, works: Floats) -> Floats:
    """For each place, the least expected length of a search that begins with it.

    `first` holds the distances from the robot, and `works` what trying each place takes. The search
    ends at the first place that has the goal. One that finds it in none counts for less, since
    more places will have turned up before its end: or else every crumb nearby would come first.
    """
    count = len(chances)
    onward = np.zeros((1 << count, count))  # with that set left, from that place, given no find yet
    weight = 1.0
    for left in range(1, 1 << count):
        nowhere = 1.0
        for to in range(count):
            nowhere *= 1 - chances[to] * (left >> to & 1)
        weight = 1 - (1 - IN_VAIN) * nowhere
        for at in range(count):
            if left >> at & 1:
                continue
            least = np.inf
            for to in range(count):
                if left >> to & 1:
                    rest = (1 - chances[to]) * onward[left ^ (1 << to), to]
                    least = min(least, weight * (between[at, to] + works[to]) + rest)
            onward[left, at] = least
    walks = weight * (first + works)
    for to in range(count):
        walks[to] += (1 - chances[to]) * onward[((1 << count) - 1) ^ (1 << to), to]
    return walks
