"""Each episode's paths, split by floor and thinned, for the page's script to draw."""

from typing import Any

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav_bridge.scoring import EpisodeResult, StageResult

UNITS_PER_METRE = 20
TOLERANCE = 0.1  # metres that a thinned path may lie from the true one
LEVEL = 0.05  # metres of rise in a step on level ground
STOREY = 1.8  # metres, at least, between two floors
FLOOR_WALK = 2.5  # metres of level walking that tell a floor from a landing


def episode_paths(results: list[EpisodeResult]) -> dict[str, Any]:
    """One episode in each of the runs."""
    first = results[0]
    walks = [np.array(s.trajectory)[:, :3] for r in results for s in r.stages if s.trajectory]
    floors = floor_heights(walks)
    return {
        "id": first.id,
        "scene": first.scene,
        "goals": first.goals,
        "cfr": first.cross_floor,
        "floors": floors.round(1).tolist(),
        "runs": [[_stage(stage, floors) for stage in result.stages] for result in results],
    }


def floor_heights(walks: list[Floats]) -> Floats:
    """Where most level walking was done, lowest first. Any other height is near one of these."""
    if not walks:
        return np.zeros(1)
    moves = np.concatenate([np.diff(walk, axis=0, prepend=walk[:1]) for walk in walks])
    heights = np.concatenate(walks)[:, 2]
    lengths = np.linalg.norm(moves, axis=1) * (np.abs(moves[:, 2]) < LEVEL)
    levels, level_of = np.unique(heights.round(1), return_inverse=True)
    walked = np.bincount(level_of, lengths)
    walked[level_of[0]] = np.inf  # an episode starts on a floor
    floors: list[float] = []
    for index in np.argsort(-walked, kind="stable"):
        outermost = index in (0, len(levels) - 1)
        apart = all(abs(levels[index] - floor) >= STOREY for floor in floors)
        if apart and (walked[index] >= FLOOR_WALK or outermost):
            floors.append(levels[index])
    return np.sort(floors) + 0.0


def thin(points: Floats) -> Ints:
    """The indices that Douglas and Peucker's method keeps of a line, (N, 2)."""
    kept, spans = {0, len(points) - 1}, [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, offsets = points[last] - points[first], points[first + 1 : last] - points[first]
        along = np.clip(offsets @ chord / max(chord @ chord, 1e-12), 0, 1)
        gaps = np.hypot(*(offsets - along[:, None] * chord).T)
        if gaps.max() > TOLERANCE:
            middle = first + 1 + int(gaps.argmax())
            kept.add(middle)
            spans += [(first, middle), (middle, last)]
    return np.array(sorted(kept))


def _stage(stage: StageResult, floors: Floats) -> list[Any]:
    lengths = [None if x is None else round(x, 1) for x in (stage.path_length, stage.shortest_path)]
    return [stage.outcome.value, stage.steps, *lengths, _pieces(stage, floors)]


def _pieces(stage: StageResult, floors: Floats) -> list[list[int]]:
    """For each stay on a floor: the floor, the first x and y, and then their changes."""
    if not stage.trajectory:
        return []
    points = np.array(stage.trajectory)[:, :3]
    floor_of = np.abs(points[:, 2:] - floors).argmin(axis=1)
    starts = [0, *(np.flatnonzero(np.diff(floor_of)) + 1).tolist()]
    pieces = []
    for start, end in zip(starts, [*starts[1:], len(points)], strict=True):
        line = points[start : end + 1, :2]
        units = np.rint(line[thin(line)] * UNITS_PER_METRE).astype(int)
        pieces.append([int(floor_of[start]), *np.diff(units, axis=0, prepend=0).ravel().tolist()])
    return pieces
