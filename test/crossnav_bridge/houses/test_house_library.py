import numpy as np
import pytest
import trimesh

from crossnav.errors import CrossNavError
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.houses import generate_house
from crossnav_bridge.houses.rect import spot


def save_box(folder, category, size, centre=(0, 0, 0)):
    (folder / category).mkdir()
    scene = trimesh.Scene()
    moved = trimesh.transformations.translation_matrix(centre)
    scene.add_geometry(trimesh.creation.box(size), transform=moved)
    scene.export(folder / category / "model.glb")


def placed(house, category):
    """The vertices and the facing of each object of a category."""
    for name in house.scene.graph.nodes_geometry:
        if name.startswith(f"{category}."):
            matrix, key = house.scene.graph[name]
            yield (
                trimesh.transform_points(house.scene.geometry[key].vertices, matrix),
                matrix[:3, 2],
            )


@pytest.mark.parametrize("seed", [1, 3])
def test_a_model_replaces_its_category_at_its_own_size_with_its_back_to_a_wall(tmp_path, seed):
    save_box(tmp_path, "sofa", (1.7, 0.8, 0.7), centre=(3, -2, 1))
    house = generate_house(seed, tmp_path)
    sofas = list(placed(house, "sofa"))
    assert sofas
    for vertices, facing in sofas:
        assert len(vertices) == 8
        assert np.ptp(vertices @ facing) == pytest.approx(0.7, abs=1e-5)
        assert np.sort(np.ptp(vertices, axis=0)) == pytest.approx([0.7, 0.8, 1.7], abs=1e-5)
        (floor,) = (f for f in house.floors if abs(f.height - vertices[:, 1].min()) < 1e-5)
        behind = spot((vertices.mean(axis=0) - 0.4 * facing)[::2], 0.01)
        assert behind.hits(wall for room in floor.rooms for wall in room.walls)
    assert all(len(vertices) > 8 for vertices, _ in placed(house, "bed"))


def test_a_category_without_a_built_in_design_is_placed_too(tmp_path):
    save_box(tmp_path, "piano", (1.4, 1.2, 0.6))
    assert list(placed(generate_house(1, tmp_path), "piano"))


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(CrossNavError, match="absent does not exist"):
        generate_house(1, tmp_path / "absent")
    with pytest.raises(CrossNavError, match="holds no <category>"):
        generate_house(1, tmp_path)


@pytest.mark.parametrize("content", [b"", b"not a model", b"glTF\x02\0\0\0\xff\0\0\0"])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "bed").mkdir()
    (tmp_path / "bed" / "broken.glb").write_bytes(content)
    with pytest.raises(CrossNavError, match=r"broken\.glb"):
        generate_house(1, tmp_path)


def test_a_model_in_centimetres_is_refused(tmp_path):
    save_box(tmp_path, "bed", (140, 60, 200))
    with pytest.raises(CrossNavError, match=r"model\.glb is 200 long.*metres"):
        generate_house(1, tmp_path)


def test_a_goal_category_that_fits_nowhere_is_named(tmp_path):
    save_box(tmp_path, "toilet", (0.4, 3.5, 0.7))
    with pytest.raises(CrossNavError, match="No model of toilet fits"):
        generate_house(1, tmp_path)


def test_models_of_several_materials_are_one_reachable_object_each(test_data):
    house = generate_house(1, test_data / "furniture")
    simulator = EmbeddedSimulator(house.scene)
    start = simulator.random_points(1, seed=0)[0]
    for goal in ("chair", "bed", "toilet", "plant", "sofa", "tv_monitor"):
        instances = [i for i in simulator.instances if i.category == goal]
        assert {i.name for i in instances} == {f"{goal}.{n}" for n in range(len(instances))}
        assert instances
        assert all(simulator.shortest_path(start, simulator.viewpoints(i)) < 100 for i in instances)
    toilet = next(i for i in simulator.instances if i.category == "toilet")
    assert np.sort(toilet.high - toilet.low) == pytest.approx([0.36, 0.7, 0.77], abs=0.02)
