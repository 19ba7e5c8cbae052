"""A scene as a robot meets it: what is solid, and what a camera sees of that."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import trimesh

from crossnav.arrays import Bools, Floats, Ints
from crossnav_bridge.embedded.geometry import Geometry, flatten
from crossnav_bridge.embedded.renderer import Renderer
from crossnav_bridge.embedded.solids import TRIANGLE, slice_scene

UNSEEN = "glass"  # the category of what is solid but not drawn
FLIGHT = "stairs"
TREAD_DEGREES = 60.0  # a span belongs to the object that has its highest face this gentle


class Terrain(NamedTuple):
    """The scene's `Solids`, and which of their spans are steps of a flight."""

    origin: Floats
    lowest: Ints
    heights: Floats
    links: Ints
    is_flight: Bools  # (S,)


class World:
    """Any number of robots may use one world. They do not meet."""

    def __init__(self, scene: trimesh.Scene | Geometry) -> None:
        self.geometry = geometry = scene if isinstance(scene, Geometry) else flatten(scene)
        solids = slice_scene(geometry.triangles, TREAD_DEGREES, margin=0.0)
        self.terrain = Terrain(*solids, self._triangles_of(FLIGHT)[solids.links[:, TRIANGLE]])

    @cached_property
    def renderer(self) -> Renderer:
        triangles, unseen = self.geometry.triangles.copy(), self._triangles_of(UNSEEN)
        triangles[unseen] = triangles[unseen, :1]  # a triangle without area is not drawn
        return Renderer(replace(self.geometry, triangles=triangles))

    def _triangles_of(self, category: str) -> Bools:
        return (np.array(self.geometry.categories) == category)[self.geometry.owners]
