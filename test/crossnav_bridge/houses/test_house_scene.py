"""Measures the generated meshes, with rays and with the simulator, rather than their plans."""

import io
import re
from itertools import combinations

import numpy as np
import pytest
import trimesh

from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.houses import generate_house
from crossnav_bridge.simulator import Agent

GOALS = {"chair", "bed", "toilet", "plant", "sofa", "tv_monitor"}
STRUCTURE = {"wall", "floor", "ceiling", "door_frame", "stairs", "railing"}
UP = np.array([0.0, 1.0, 0.0])


class Built:
    def __init__(self, seed):
        self.house = generate_house(seed)
        scene = self.house.scene
        self.nodes = {}
        for name in scene.graph.nodes_geometry:
            matrix, key = scene.graph[name]
            mesh = scene.geometry[key]
            self.nodes[name] = trimesh.transform_points(mesh.vertices, matrix)[mesh.faces]
        self.owners = np.repeat(list(self.nodes), [len(t) for t in self.nodes.values()])
        triangles = np.concatenate(list(self.nodes.values()))
        self.mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)

    def cast(self, origins, directions):
        """Per ray, the distance to what it hits and that node's name; inf and "" for a miss."""
        origins, directions = map(np.array, np.broadcast_arrays(origins, directions))
        points, rays, faces = self.mesh.ray.intersects_location(
            origins, directions, multiple_hits=False
        )
        distances, names = np.full(len(origins), np.inf), np.full(len(origins), "", object)
        distances[rays] = np.linalg.norm(points - origins[rays], axis=1)
        names[rays] = self.owners[faces]
        return distances, names

    def boxes(self, categories):
        return {
            name: (triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1)))
            for name, triangles in self.nodes.items()
            if category(name) in categories
        }


def category(name):
    return name.split(".")[0]


def in_map_frame(point):
    return np.array([-point[2], -point[0], point[1]])


@pytest.fixture(scope="module", params=range(8))
def built(request):
    return Built(request.param)


def test_nodes_are_named_by_category_and_every_goal_is_at_camera_height(built):
    assert all(re.fullmatch(r"[a-z_]+\.\d+", name) for name in built.nodes)
    assert {category(name) for name in built.nodes} >= GOALS | STRUCTURE
    assert len(built.mesh.faces) <= 250_000
    for low, high in built.boxes(GOALS).values():
        floor = max(height for height in built.house.floor_heights if height <= low[1] + 1e-6)
        assert abs((low[1] + high[1]) / 2 - floor - 0.88) < 1.0


def test_treads_are_where_the_record_says_and_have_headroom(built):
    for index, (stair, floor) in enumerate(
        zip(built.house.stairs, built.house.floors, strict=False)
    ):
        treads = [
            np.insert(step.outline.mean(axis=0), 1, floor.height + step.level * stair.riser)
            for step in floor.up.steps
        ]
        above = np.array([stair.foot, *treads, stair.top]) + 0.05 * UP
        drops, names = built.cast(above, -UP)
        assert drops == pytest.approx(0.05, abs=0.002)
        assert set(names[1:-1]) == {f"stairs.{index}"}
        assert category(names[0]) == category(names[-1]) == "floor"
        assert built.cast(above, UP)[0].min() + 0.05 >= 2.0


def test_a_ray_passes_under_a_tread_only_if_the_risers_are_open(built):
    for stair, floor in zip(built.house.stairs, built.house.floors, strict=False):
        start = stair.foot + UP * stair.riser / 2
        tread = np.insert(floor.up.steps[0].rect.centre, 1, start[1])
        (distance,), _ = built.cast([start], tread - start)
        assert (distance > 0.55) == stair.open_risers


def test_only_a_stair_recorded_as_open_sided_can_be_left_sideways(built):
    for stair, floor in zip(built.house.stairs, built.house.floors, strict=False):
        gaps = []
        for step in floor.up.steps:
            if len(step.inner) == 2:
                across = np.insert(step.outer[0] - step.inner[0], 1, 0) / stair.width
                height = floor.height + step.level * stair.riser + 0.5
                line = np.insert(np.linspace(*(step.outer + step.inner) / 2, 24), 1, height, axis=1)
                gaps += [built.cast(line, side * across)[0].min() for side in (-1, 1)]
        assert (max(gaps) - stair.width / 2 > 0.03) == stair.open_side


def test_no_ray_leaves_the_house(built):
    directions = np.random.default_rng(0).normal(size=(400, 3))
    for floor in built.house.floors:
        for room in floor.rooms:
            eye = np.insert(
                max(room.parts, key=lambda part: part.area).centre, 1, floor.height + 1.2
            )
            assert np.isfinite(built.cast(eye, directions)[0]).all()


def test_doors_are_open_and_nothing_stands_before_them(built):
    for floor in built.house.floors:
        for door in floor.doors:
            along = np.array(
                [1.0, 0, 0] if door.opening.width > door.opening.depth else [0, 0, 1.0]
            )
            through = np.cross(along, UP)
            middle = np.insert(door.opening.centre, 1, floor.height)
            points = [
                middle + side * (door.width / 2 - 0.01) * along + height * UP
                for side in np.linspace(-1, 1, 7)
                for height in (0.05, 0.4, 0.9, 1.5, 2.0)
            ]
            assert built.cast(points - 0.7 * through, through)[0].min() > 1.4


def test_furniture_overlaps_neither_itself_nor_a_wall(built):
    loose = {category(name) for name in built.nodes} - STRUCTURE - {"rug"}
    boxes = list(built.boxes(loose).values())
    walls = [
        (np.array([x0, floor.height, z0]), np.array([x1, floor.ceiling, z1]))
        for floor in built.house.floors
        for room in floor.rooms
        for x0, z0, x1, z1 in room.walls
    ]
    pairs = np.array([*combinations(boxes, 2), *((box, wall) for box in boxes for wall in walls)])
    shared = pairs[:, :, 1].min(axis=1) - pairs[:, :, 0].max(axis=1)
    assert shared.min(axis=1).max() < 1e-4


def test_a_robot_of_a_quarter_metre_reaches_every_floor_and_goal(built):
    simulator = EmbeddedSimulator(built.house.scene, Agent(body_radius=0.25))
    start = in_map_frame(built.house.stairs[0].foot)
    for stair in built.house.stairs:
        assert simulator.shortest_path(start, in_map_frame(stair.top)[None]) < 100
    for instance in simulator.instances:
        if instance.category in GOALS:
            assert simulator.shortest_path(start, simulator.viewpoints(instance)) < 100


def test_a_seed_gives_one_file_which_keeps_names_and_colours():
    scene = generate_house(5).scene
    data = scene.export(file_type="glb")
    assert data == generate_house(5).scene.export(file_type="glb")
    loaded = trimesh.load_scene(io.BytesIO(data), file_type="glb")
    assert set(loaded.graph.nodes_geometry) == set(scene.graph.nodes_geometry)
    assert len(loaded.geometry) < len(loaded.graph.nodes_geometry)
    assert loaded.bounds == pytest.approx(scene.bounds, abs=1e-4)
    before, after = (s.geometry[s.graph["sofa.0"][1]] for s in (scene, loaded))
    assert np.array_equal(before.visual.vertex_colors, after.visual.vertex_colors)
