"""Generates a house: plans it, builds it and furnishes it."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import trimesh

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav_bridge.houses.catalogue import GOAL_CATEGORIES, Catalogue
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.furnishing import furnish
from crossnav_bridge.houses.layout import choose_storeys, lay_out
from crossnav_bridge.houses.library import Library, load_library
from crossnav_bridge.houses.model import Piece
from crossnav_bridge.houses.plan import Floor
from crossnav_bridge.houses.shape import Shape
from crossnav_bridge.houses.shell import build_shell
from crossnav_bridge.houses.stair_mesh import Stair, build_stair

LAYOUT_TRIES = 6
FURNISHING_TRIES = 4  # in each layout


@dataclass(frozen=True)
class House:
    """A scene in glTF axes (y up, metres), and a description of it in the same axes."""

    seed: int
    scene: trimesh.Scene
    floors: tuple[Floor, ...]  # lowest first
    stairs: tuple[Stair, ...]  # stair n joins floors n and n + 1, and is the node `stairs.<n>`

    @property
    def floor_heights(self) -> tuple[float, ...]:
        return tuple(floor.height for floor in self.floors)

    @property
    def area(self) -> float:
        """Square metres on all floors, inner walls and stairwells included."""
        return sum(room.area for floor in self.floors for room in floor.rooms)

    @property
    def stair_kinds(self) -> tuple[str, ...]:
        return tuple(stair.kind for stair in self.stairs)


def generate_house(seed: int, furniture: Path | None = None) -> House:
    """The house of that seed. Models in `furniture/<category>/*.glb` replace the built-in ones."""
    library = {} if furniture is None else load_library(Path(furniture))
    floors, pieces = _furnished_floors(seed, library)
    chance = Chance(f"finishes {seed}")
    nodes = _Nodes()
    stairs = []
    for lower, upper in pairwise(floors):
        assert lower.up is not None
        stair, steps, railing = build_stair(lower.up, lower, upper, chance)
        stairs.append(stair)
        nodes.add_shape("stairs", steps)
        nodes.add_shape("railing", railing)
    for floor in floors:
        for category, shape in build_shell(floor, chance):
            nodes.add_shape(category, shape)
    for piece in pieces:
        nodes.add(piece.model.category, piece.model.meshes, piece.transform)
    return House(seed, nodes.scene, tuple(floors), tuple(stairs))


def _furnished_floors(seed: int, library: Library) -> tuple[list[Floor], list[Piece]]:
    """The first layout and furnishing that hold every goal category."""
    planning, furnishing = Chance(f"plan {seed}"), Chance(f"furniture {seed}")
    storeys = choose_storeys(planning)
    for _ in range(LAYOUT_TRIES):
        floors = lay_out(storeys, planning)
        for _ in range(FURNISHING_TRIES):
            catalogue = Catalogue(library, furnishing)
            pieces = [piece for floor in floors for piece in furnish(floor, catalogue, furnishing)]
            missing = GOAL_CATEGORIES - {piece.model.category for piece in pieces}
            if not missing:
                return floors, pieces
    raise CrossNavError(
        f"No model of {', '.join(sorted(missing))} fits into house {seed}. "
        "Furniture must be in metres, with y up."
    )


class _Nodes:
    """A scene whose objects are numbered by category, and which stores a repeated mesh once."""

    def __init__(self) -> None:
        self.scene = trimesh.Scene()
        self._counts: Counter[str] = Counter()
        self._stored: dict[int, str] = {}

    def add_shape(self, category: str, shape: Shape) -> None:
        if shape:
            self.add(category, (shape.mesh(),), np.eye(4))

    def add(self, category: str, meshes: tuple[trimesh.Trimesh, ...], transform: Floats) -> None:
        """A model with several materials is a node with a child for each."""
        name = f"{category}.{self._counts[category]}"
        self._counts[category] += 1
        graph = self.scene.graph
        if len(meshes) == 1:
            graph.update(name, matrix=transform, geometry=self._store(meshes[0]))
            return
        graph.update(name, matrix=transform)
        for index, mesh in enumerate(meshes):
            graph.update(f"{name}_part{index}", name, geometry=self._store(mesh))

    def _store(self, mesh: trimesh.Trimesh) -> str:
        key = self._stored.setdefault(id(mesh), f"mesh_{len(self._stored)}")
        self.scene.geometry[key] = mesh
        return key
