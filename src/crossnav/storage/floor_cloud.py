"""A map's surfaces without ceilings and the tops of walls, each point with its floor."""

from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.storage.colours import MATCH, similarity_colours
from crossnav.storage.surfaces import STOREY, Surfaces

SUNKEN, SLAB = 0.6, 0.15  # m under a floor's height down to which ground and the rest belong to it


@dataclass(frozen=True)
class FloorCloud:
    """Later points hide earlier ones in a plan."""

    voxel_size: float
    floors: list[float]
    points: Floats
    colours: Ints
    floor: Ints  # each point's


def floor_cloud(surfaces: Surfaces, matches: tuple[Floats, Floats] | None = None) -> FloorCloud:
    """Coloured by state, or grey under `matches`: voxels and their similarity to a text."""
    points = surfaces.centres.astype(float)
    floors = surfaces.floors() or [float(points[:, 2].min()) if len(points) else 0.0]
    floor = _floor_of(points[:, 2] + np.where(surfaces.upward, SUNKEN, SLAB), floors)
    above = points[:, 2] - np.array(floors)[floor]
    colours = surfaces.colours()
    if matches is not None:
        colours = np.full_like(colours, 215)
    colours = (colours * (1 - 0.5 * np.clip(above / STOREY, 0, 1))[:, None]).astype(np.uint8)
    order = np.argsort(above, kind="stable")
    shown = order[(surfaces.upward | surfaces.stairs | (above < STOREY))[order]]
    parts = [(points[shown], colours[shown], floor[shown])]
    if matches is not None:
        centres, similarity = matches
        best = np.argsort(similarity, kind="stable")[np.count_nonzero(similarity < MATCH) :]
        their_floor = _floor_of(centres[best, 2] + SLAB, floors)
        parts.append((centres[best], similarity_colours(similarity[best]), their_floor))
    return FloorCloud(surfaces.voxel_size, floors, *map(np.concatenate, zip(*parts, strict=True)))


def _floor_of(heights: Floats, floors: list[float]) -> Ints:
    return np.maximum(np.searchsorted(floors, heights, side="right") - 1, 0)
