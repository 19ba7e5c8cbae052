"""The inside of a turn, which a fixed camera cannot see in time: a staircase keeps its width."""

import math

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.driving.settings import RobotSettings
from crossnav.stairs.risers import Riser
from crossnav.walk_graph import CLIFF, COMPASS, DIP, WALL, WalkGraph, wall_offset

NEAR = 1.8  # m from the robot
ON_TREAD, ON_END = 0.45, 0.2  # m from a nosing; the floors at the ends have their own shape
LEVEL = 0.05  # m
ENDS = (WALL, CLIFF, DIP)
LEDGE = 0.25  # m; less than this beside a railing may be the rim outside it
STRETCH, LEAST_SPAN, STRAIGHT = 0.35, 0.35, 0.035  # m of a side: looked at, needed, and its scatter


def across_turns(
    graph: WalkGraph, risers: list[Riser], feet: Floats, robot: RobotSettings, voxel: float
) -> Floats:
    """Unseen points square to a straight side of the flight, and behind treads that were seen.
    Each is level with the last of those. They reach no farther than the flight has measured, or
    than the narrowest one that the robot may take."""
    width = min(float(np.median([riser.width for riser in risers])) + voxel, robot.min_stair_width)
    p = graph.positions[: graph.count]
    near = np.flatnonzero((np.abs(p - feet) < NEAR).all(axis=1) & (graph.states[: len(p)] > 0))
    columns: dict[tuple[int, int], list[int]] = {}
    for cell, key in zip(near.tolist(), (p[near, :2] // voxel).astype(int).tolist(), strict=True):
        columns.setdefault((key[0], key[1]), []).append(cell)
    guesses = [
        guess
        for side, inwards, cell in _sides(graph, _on_treads(p, near, risers), voxel)
        for guess in _cross(graph, columns, cell, side, inwards, width, voxel)
    ]
    points = np.array(sorted(guesses)).reshape(-1, 4)[:, 1:]  # the shortest leap wins a column
    return points[np.unique(points[:, :2] // voxel, axis=0, return_index=True)[1]]


def _on_treads(p: Floats, cells: Ints, risers: list[Riser]) -> Ints:
    inside = np.zeros(len(cells), bool)
    for riser in risers:
        for n, height in enumerate(riser.heights):
            level = np.flatnonzero(np.abs(p[cells, 2] - height) < LEVEL)
            apart = np.linalg.norm(p[cells[level], None, :2] - riser.edge[:, :2], axis=2)
            inside[level] |= apart.min(axis=1) < (ON_END if riser is risers[-n] else ON_TREAD)
    return cells[inside]


def _sides(graph: WalkGraph, cells: Ints, voxel: float) -> list[tuple[Floats, Floats, int]]:
    """Points on straight walls, railings and edges, each with its way inwards and its cell."""
    found = []
    for d in range(0, 8, 2):
        closed = cells[np.isin(graph.sides[cells, d], (WALL, CLIFF)) & (graph.links[cells, d] < 0)]
        points = graph.positions[closed].astype(float)
        points[:, :2] += (COMPASS[d] + wall_offset(graph.walls[closed, d])) * voxel
        for cell, point in zip(closed.tolist(), points, strict=True):
            stretch = points[(np.abs(points - point) < (STRETCH, STRETCH, 0.5)).all(axis=1), :2]
            stretch = stretch - stretch.mean(axis=0)
            normal, along = np.linalg.eigh(stretch.T @ stretch)[1].T
            facing = float(normal @ COMPASS[d])
            is_straight = (stretch @ normal).std() < STRAIGHT and abs(facing) > 0.6
            if is_straight and np.ptp(stretch @ along) > LEAST_SPAN:
                found.append((point[:2], -math.copysign(1, facing) * normal, cell))
    return found


def _cross(
    graph: WalkGraph,
    columns: dict[tuple[int, int], list[int]],
    cell: int,
    side: Floats,
    inwards: Floats,
    width: float,
    voxel: float,
) -> list[tuple[float, float, float, float]]:
    """Rows of the distance from the last seen tread, and a point."""
    p, way = graph.positions, int((COMPASS[::2] @ inwards).argmax()) * 2
    guesses: list[tuple[float, float, float, float]] = []
    leap = 0.0
    for s in np.arange(float((p[cell, :2] - side) @ inwards), width, voxel / 2).tolist():
        x, y = (side + s * inwards).tolist()
        here = columns.get((math.floor(x / voxel), math.floor(y / voxel)), ())
        if treads := [other for other in here if abs(p[other, 2] - p[cell, 2]) < 0.45]:
            cell, leap = treads[0], 0.0
        elif s < LEDGE or (graph.sides[cell, way] in ENDS and graph.links[cell, way] < 0):
            break
        else:
            leap += voxel / 2
            guesses.append((leap, x, y, float(p[cell, 2])))
    return guesses
