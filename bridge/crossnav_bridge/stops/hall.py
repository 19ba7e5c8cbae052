"""A hall along x, with a chair at one end and a sofa at the other."""

import numpy as np
import trimesh
from trimesh.transformations import compose_matrix

from crossnav_bridge.robot.world import World

LENGTH, WIDTH, HEIGHT = 10.0, 3.0, 2.5
BARRIER = (0.04, 0.8, 0.7)  # its thickness, width and height
PLACES = {"chair": np.array([0.4, 1.5, 0.45]), "sofa": np.array([9.6, 1.5, 0.45])}
GLTF_FROM_MAP = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1.0]])
START, START_YAW = (3.0, 1.5, 0.0), 0.0


def hall(barrier: tuple[float, float, float] | None = None) -> World:
    """`barrier` is the x, y and yaw of a board that stands across that heading."""
    boxes = {
        "floor": [(0, 0, -0.2), (LENGTH, WIDTH, 0)],
        "wall_west": [(-0.2, 0, 0), (0, WIDTH, HEIGHT)],
        "wall_east": [(LENGTH, 0, 0), (LENGTH + 0.2, WIDTH, HEIGHT)],
        "wall_south": [(0, -0.2, 0), (LENGTH, 0, HEIGHT)],
        "wall_north": [(0, WIDTH, 0), (LENGTH, WIDTH + 0.2, HEIGHT)],
        "chair.0": [(0.1, 1.2, 0), (0.7, 1.8, 0.9)],
        "sofa.0": [(9.3, 0.7, 0), (9.9, 2.3, 0.9)],
    }
    meshes = {name: trimesh.creation.box(bounds=corners) for name, corners in boxes.items()}
    if barrier is not None:
        x, y, yaw = barrier
        pose = compose_matrix(angles=(0, 0, yaw), translate=(x, y, BARRIER[2] / 2))
        meshes["barrier"] = trimesh.creation.box(BARRIER, pose)
    scene = trimesh.Scene()
    for name, mesh in meshes.items():
        scene.add_geometry(mesh.apply_transform(GLTF_FROM_MAP), name, name)
    return World(scene)
