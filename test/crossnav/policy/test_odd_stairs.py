"""Stairs of kinds that the house generator does not make."""

import numpy as np
import pytest
import trimesh

from crossnav.actions import Outcome


def spiral(site):
    """Three quarters of a turn round a pole, with open risers and no railing."""
    site.floor(-3, -3, 3, 3)
    site.box("wall.1", (-0.08, -0.08, 0), (0.08, 0.08, 3.8))
    for n in range(12):
        angles = np.radians([22.5 * n - 2, 22.5 * n + 11, 22.5 * n + 24.5])
        outline = [(0, 0), *zip(1.05 * np.cos(angles), 1.05 * np.sin(angles), strict=True)]
        corners = [(x, y, 0.2 * (n + 1) - drop) for x, y in outline for drop in (0, 0.04)]
        site.add("stairs.0", trimesh.convex.convex_hull(corners))
    site.floor(0, -3, 3, 0, 2.6)
    return (-2, 2, 0), (2, -2, 2.6)


def stringers_and_nosings(site):
    site.floor(-3, -3, 3, 3)
    for n in range(12):
        x, top = -2 + 0.27 * n, 0.175 * (n + 1)
        site.box("stairs.0", (x, -0.45, top - 0.175), (x + 0.02, 0.45, top))
        site.box("stairs.0", (x - 0.03, -0.45, top - 0.03), (x + 0.27, 0.45, top))
    for y in (-0.5, 0.45):
        board = [(-2.1, 0), (-2.1, 0.2), (-1.7, 0), (1.24, 2.35), (1.24, 1.9)]
        corners = [(x, side, z) for x, z in board for side in (y, y + 0.05)]
        site.add("stairs.0", trimesh.convex.convex_hull(corners))
    site.floor(1.24, -3, 3, 3, 2.275)
    return (-1, 2, 0), (2.2, -1, 2.275)


def two_steps_to_a_corner(site):
    """Two risers, a quarter landing, and the rest of the flight behind a wall."""
    site.floor(-3, -3, 3, 3)
    site.box("stairs.0", (-3, -1.75, 0), (-2, -1.5, 0.19))
    site.box("stairs.0", (-3, -3, 0), (-2, -1.75, 0.38))
    for n in range(10):
        site.box("stairs.0", (-2 + 0.25 * n, -3, 0), (-1.75 + 0.25 * n, -2, 0.19 * (n + 3)))
    site.box("wall.1", (-2, -2, 0), (0.5, -1.9, 5))
    site.floor(0.5, -3, 3, 3, 2.47)
    return (-1, 2, 0), (2, 0, 2.47)


def unguarded_u(site):
    """The well between its flights is too narrow to show as a column of air."""
    site.floor(-3, -3, 3, 3)
    for n in range(7):
        x = -0.28 * n
        site.box("stairs.0", (x - 0.28, 0.07, 0), (x, 1.0, 0.16 * (n + 1)))
        site.box("stairs.0", (x - 0.28, -1.0, 2.2 - 0.16 * n), (x, -0.07, 2.4 - 0.16 * n))
    site.box("stairs.0", (-3, -1, 1.1), (-1.96, 1, 1.28))
    site.floor(0, -3, 3, 3, 2.56)
    return (2, 1, 0), (2, 1, 2.56)


def broad_split_level(site):
    site.floor(-3, -3, 3, 3)
    for n in range(5):
        site.box("stairs.0", (-1 + 0.4 * n, -3, 0), (-0.6 + 0.4 * n, 3, 0.14 * (n + 1)))
    site.floor(1, -3, 3, 3, 0.84)
    return (-2, 0, 0), (2, 0, 0.84)


@pytest.mark.parametrize("start_upstairs", [False, True])
@pytest.mark.parametrize(
    "build", [spiral, stringers_and_nosings, two_steps_to_a_corner, unguarded_u, broad_split_level]
)
def test_it_gets_to_the_other_floor(site, enclose, new_robot, build, start_upstairs):
    ends = build(site)
    enclose(site, -3, -3, 3, 3, 5)
    site.box("sofa.0", (-3, 2.4, 0), (-2.4, 3, 0.7))
    site.box("bed.0", (2.5, -3, ends[1][2]), (3, -2.5, ends[1][2] + 0.5))
    turn = np.radians(17)
    robot = new_robot(site, turn=turn)
    robot.place(site.turned(ends[start_upstairs], turn), 0)
    decision, _ = robot.find("sofa" if start_upstairs else "bed")
    assert decision.outcome is Outcome.SUCCESS
    assert robot.simulator.state[2] == pytest.approx(ends[not start_upstairs][2], abs=0.03)
    assert robot.falls == 0
