"""A scene graph flattened into labelled triangles in the map frame."""

import re
from dataclasses import dataclass

import numpy as np
import trimesh

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav_bridge.simulator import Instance

MAP_FROM_GLTF = np.array([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]], dtype=float)
# trimesh adds a suffix to the node's name for each primitive of its mesh.
_OBJECT_NAME = re.compile(r"(?P<name>(?P<category>[^\W\d][^.]*)\.(?P<number>\d+))(?P<suffix>_.*)?")


@dataclass(frozen=True)
class Part:
    """One placement of a mesh."""

    mesh: trimesh.Trimesh
    map_from_mesh: Floats  # (4, 4)


@dataclass(frozen=True)
class Geometry:
    """All triangles of a scene, in the order of its parts."""

    parts: tuple[Part, ...]
    triangles: Floats  # (T, 3, 3)
    owners: Ints  # (T,) an index into `instances`, or their count for none
    instances: tuple[Instance, ...]

    @property
    def categories(self) -> tuple[str, ...]:
        """The category of each value of `owners`."""
        return (*(instance.category for instance in self.instances), "")


def flatten(scene: trimesh.Scene) -> Geometry:
    """Place every mesh, and gather the meshes under each `<category>.<n>` node."""
    parts: list[Part] = []
    placed: list[Floats] = []
    members: dict[tuple[str, int, str], list[int]] = {}
    parents = scene.graph.transforms.parents
    for node in scene.graph.nodes_geometry:
        transform, mesh_name = scene.graph[node]
        mesh = scene.geometry.get(mesh_name)
        if not isinstance(mesh, trimesh.Trimesh) or len(mesh.faces) == 0:
            continue
        if found := _object_of(node, parents):
            key = (found["category"], int(found["number"]), found["name"])
            members.setdefault(key, []).append(len(parts))
        parts.append(Part(mesh, MAP_FROM_GLTF @ transform))
        placed.append(_place(parts[-1], node))
    if not parts:
        raise CrossNavError("The scene has no triangles.")
    if len(members) > np.iinfo(np.uint16).max:
        raise CrossNavError(f"The scene has {len(members)} objects; at most 65535 fit its labels.")

    owners = np.full(len(parts), len(members), dtype=np.uint16)
    instances = []
    for owner, ((category, _, name), indices) in enumerate(sorted(members.items())):
        owners[indices] = owner
        axes = (
            np.concatenate([placed[index] for index in indices])
            .reshape(-1, 3)
            .T.astype(float, order="C")
        )
        instances.append(Instance(name, category, axes.min(axis=1), axes.max(axis=1)))
    owners = np.repeat(owners, [len(triangles) for triangles in placed])
    return Geometry(tuple(parts), np.concatenate(placed), owners, tuple(instances))


def area_vectors(triangles: Floats) -> Floats:
    """Each triangle's normal, as long as twice its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def _place(part: Part, node: str) -> Floats:
    vertices = trimesh.transform_points(part.mesh.vertices, part.map_from_mesh)
    faces = np.asarray(part.mesh.faces)
    if not np.isfinite(vertices).all() or faces.max() >= len(vertices):
        raise CrossNavError(f"The scene's node '{node}' has missing or non-finite vertices.")
    return vertices.astype(np.float32).take(faces, axis=0)


def _object_of(node: str | None, parents: dict) -> re.Match[str] | None:
    """The nearest object at or above a node.

    Renamed parts, and Blender's copies such as `Cube.001`, count only outside any other object.
    """
    doubtful = None
    while node is not None:
        if found := _OBJECT_NAME.fullmatch(str(node)):
            if not found["suffix"] and found["number"] == str(int(found["number"])):
                return found
            doubtful = found
        node = parents.get(node)
    return doubtful
