"""What the navigator tells a robot to do, and how a search can end."""

from enum import Enum, IntEnum
from typing import NamedTuple


class Action(IntEnum):
    """One discrete move."""

    STOP = 0  # nothing to do: there is no goal, or the search has failed
    FORWARD = 1
    TURN_LEFT = 2
    TURN_RIGHT = 3
    LOOK_UP = 4
    LOOK_DOWN = 5
    FOUND = 6


class Velocity(NamedTuple):
    """In the body's axes: m/s, m/s and rad/s."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0


class Outcome(str, Enum):
    """How the search for one goal ended. Only a scorer can tell the last three."""

    SUCCESS = "success"
    NOTHING_LEFT_TO_EXPLORE = "nothing_left_to_explore"
    STAIRS_NOT_TAKEN = "stairs_not_taken"  # all else was searched; the decision says why
    STUCK = "stuck"
    UNREACHABLE = "unreachable"  # no known way leads to a place that was asked for
    NOT_LOCALISED = "not_localised"  # the camera contradicts a loaded map
    OUT_OF_STEPS = "out_of_steps"
    CANCELLED = "cancelled"
    WRONG_OBJECT = "wrong_object"
    DECLARED_TOO_FAR = "declared_too_far"
    FELL = "fell"
