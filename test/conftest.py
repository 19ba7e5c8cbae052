import os
from pathlib import Path

import numpy as np
import pytest
import trimesh

from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.simulator import Agent

GLTF_FROM_MAP = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]], dtype=float)


class Site:
    """Builds a scene from shapes given in the map frame."""

    def __init__(self):
        self.meshes = []

    def add(self, name, mesh):
        self.meshes.append((name, mesh))
        return mesh

    def box(self, name, low, high):
        return self.add(name, trimesh.creation.box(bounds=[low, high]))

    def floor(self, x0, y0, x1, y1, z=0.0):
        return self.box("floor.0", (x0, y0, z - 0.1), (x1, y1, z))

    def flight(self, width=0.75, riser=0.22, run=0.18, steps=12, open_risers=False):
        """Stairs along +x from the origin, between two floors. Returns a point on each."""
        self.floor(-2, -1, steps * run + 2, width + 1)
        for n in range(steps):
            top = (n + 1) * riser
            bottom = top - 0.04 if open_risers else 0
            self.box("stairs.0", (n * run, 0, bottom), ((n + 1) * run, width, top))
        self.floor(steps * run, -1, steps * run + 2, width + 1, (steps + 1) * riser)
        return np.array([[-1, width / 2, 0], [steps * run + 1, width / 2, (steps + 1) * riser]])

    def scene(self, turn=0.0):
        """The glTF scene, turned about the map's z axis."""
        scene = trimesh.Scene()
        transform = GLTF_FROM_MAP @ trimesh.transformations.rotation_matrix(turn, (0, 0, 1))
        for name in dict(self.meshes):
            scene.graph.update(name, matrix=transform)
        for index, (name, mesh) in enumerate(self.meshes):
            scene.add_geometry(mesh, node_name=f"part{index}", parent_node_name=name)
        return scene

    def simulator(self, turn=0.0, **agent):
        return EmbeddedSimulator(self.scene(turn), Agent(**agent))

    @staticmethod
    def turned(points, turn):
        return (
            np.asarray(points) @ trimesh.transformations.rotation_matrix(turn, (0, 0, 1))[:3, :3].T
        )


@pytest.fixture(scope="session")
def new_site():
    return Site


@pytest.fixture
def site():
    return Site()


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("CROSSNAV_TEST_DATA")
    if not folder:
        pytest.skip("CROSSNAV_TEST_DATA does not name the folder of outside test data")
    return Path(folder)
