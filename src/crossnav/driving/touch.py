"""Where the thing lies that has stopped the robot."""

import math

import numpy as np

from crossnav.actions import Velocity
from crossnav.arrays import Floats
from crossnav.driving.footprint import gap
from crossnav.driving.surroundings import Surroundings, points_round
from crossnav.sensing.frame import Pose
from crossnav.walk_graph import OBSTACLE

UNSEEN_PART = 0.15  # m by which an obstacle may reach beyond its measured points
FELT_WIDTH = 1.0  # m of obstacle that a stall in the open stands for
SWINGING = 0.5  # the speed of the ends, as a share of the middle's, that makes a move a turn
MOMENT = 0.05  # s


def touched(around: Surroundings, cell: int, pose: Pose, asked: Velocity) -> Floats:
    """Points on the outline. If the robot was closing on something known, that is larger than it
    looked. Otherwise, or if marking that has not helped, something unseen is across its way; or,
    in a turn, at one of the two corners that lead."""
    x, y, yaw = around.robot
    to_map = np.exp(1j * yaw)
    points = points_round(around, cell)
    points = points[points[:, 2] == OBSTACLE]
    near = (points[:, 0] - x + 1j * (points[:, 1] - y)) / to_map
    soon = (near - MOMENT * complex(asked.forward, asked.left)) * np.exp(-1j * MOMENT * asked.turn)
    before, after = (_gaps(around, places) for places in (near, soon))
    felt = (around.felt[:, 0] - x + 1j * (around.felt[:, 1] - y)) / to_map
    again = (_gaps(around, felt) < UNSEEN_PART).any() and not around.on_flight
    culprits = near[(after < before - 1e-4) & (before < UNSEEN_PART)]
    half_length, half_width, _ = around.footprint
    if abs(asked.turn) * half_length > SWINGING * math.hypot(asked.forward, asked.left):
        corners = np.array([1, -1]) * complex(half_length, math.copysign(half_width, asked.turn))
        marks = np.append(_on_outline(around, culprits), corners)
    elif len(culprits) and not again:
        marks = _on_outline(around, culprits)
    else:
        marks = _across(around, asked)
    marks = marks * to_map
    return pose.feet + np.column_stack([marks.real, marks.imag, np.zeros(len(marks))])


def _gaps(around: Surroundings, places: np.ndarray) -> Floats:
    return np.array([gap(around.footprint, p.real, p.imag, 1.0, 0.0) for p in places])


def _on_outline(around: Surroundings, places: np.ndarray) -> np.ndarray:
    half_length, half_width, rounding = around.footprint
    core = places.real.clip(-half_length, half_length)
    core = core + 1j * places.imag.clip(-half_width, half_width)
    return core + rounding * np.exp(1j * np.angle(places - core))


def _across(around: Surroundings, asked: Velocity) -> np.ndarray:
    half_length, half_width, rounding = around.footprint
    slant = math.atan2(asked.left + asked.turn * half_length, asked.forward)
    extent = rounding + half_width * abs(math.sin(slant)) + half_length * abs(math.cos(slant))
    return (extent + 0.02 + 1j * np.linspace(-FELT_WIDTH / 2, FELT_WIDTH / 2, 21)) * np.exp(
        1j * slant
    )
