import io
import json
import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.errors import CrossNavError
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.geometry import flatten
from crossnav_bridge.scene import load_scene

shift = trimesh.transformations.translation_matrix


def boxes(scene):
    return {one.name: [*one.low, *one.high] for one in flatten(scene).instances}


def test_nested_and_instanced_nodes_are_placed_in_the_map_frame(tmp_path):
    scene = trimesh.Scene()
    scene.geometry["cube"] = trimesh.creation.box()
    scene.graph.update("room", matrix=shift([1, 2, 3]))
    scene.graph.update("table.0", "room", geometry="cube")
    scene.graph.update("Cube.001", "table.0", matrix=shift([0, 0, 1]), geometry="cube")
    scene.graph.update("lamp.12", "table.0", matrix=shift([0, 1, 0]), geometry="cube")
    scene.graph.update("nameless", "room", matrix=shift([9, 0, 0]), geometry="cube")
    scene.export(tmp_path / "nested.glb")
    assert boxes(load_scene("nested.glb", tmp_path)) == {
        "lamp.12": [-3.5, -1.5, 2.5, -2.5, -0.5, 3.5],
        "table.0": [-4.5, -1.5, 1.5, -2.5, -0.5, 2.5],
    }


def test_a_mesh_of_several_primitives_is_one_instance_per_node(tmp_path):
    parts = trimesh.Scene([trimesh.creation.box(transform=shift([0, y, 0])) for y in (0, 1)])
    files = trimesh.exchange.gltf.export_gltf(parts)
    tree = json.loads(files["model.gltf"])
    tree["meshes"] = [{"primitives": [mesh["primitives"][0] for mesh in tree["meshes"]]}]
    tree["nodes"] = [
        {"name": f"tv_monitor.{n}", "mesh": 0, "translation": [0, 0, -5 * n]} for n in (0, 1)
    ]
    tree["scenes"] = [{"nodes": [0, 1]}]
    for name, content in {**files, "model.gltf": json.dumps(tree).encode()}.items():
        (tmp_path / name).write_bytes(content)
    scene = load_scene(str(tmp_path / "model.gltf"))
    assert boxes(scene) == {
        "tv_monitor.0": [-0.5, -0.5, -0.5, 0.5, 0.5, 1.5],
        "tv_monitor.1": [4.5, -0.5, -0.5, 5.5, 0.5, 1.5],
    }
    assert flatten(scene).categories == ("tv_monitor", "tv_monitor", "")


def empty_glb():
    tree = b'{"asset": {"version": "2.0"}}   '
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(tree), len(tree), b"JSON") + tree


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.glb", None, "does not exist"),
        ("text.glb", b"not a scene", "not readable"),
        ("blank.glb", b"", "not readable"),
        ("scene.obj", b"v 0 0 0", "not glTF"),
        ("empty.glb", empty_glb(), "no triangles"),
        ("house:seven", None, "whole number"),
        ("house:-1", None, "whole number"),
    ],
)
def test_a_bad_scene_is_named_in_one_error(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(CrossNavError, match=f"{name}.*{message}"):
        load_scene(name, tmp_path)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(share=st.floats(0, 0.99))
def test_a_truncated_file_is_refused(tmp_path_factory, share):
    whole = io.BytesIO(trimesh.Scene(trimesh.creation.box()).export(file_type="glb"))
    path = tmp_path_factory.mktemp("cut") / "cut.glb"
    path.write_bytes(whole.read(int(share * len(whole.getvalue()))))
    with pytest.raises(CrossNavError, match=r"cut\.glb"):
        load_scene(str(path))


@pytest.mark.parametrize(
    ("extents", "message"),
    [
        ((9000, 2500, 9000), "Is it in metres"),
        ((0.1, 0.1, 0.1), "no ground"),
        (None, "no triangles"),
    ],
)
def test_a_scene_that_cannot_be_walked_is_refused(extents, message):
    scene = trimesh.Scene(trimesh.creation.box(extents) if extents else None)
    with pytest.raises(CrossNavError, match=message):
        EmbeddedSimulator(scene)


def test_vertices_that_are_not_numbers_are_refused(site):
    site.floor(0, 0, 2, 2).vertices[0] = np.nan
    with pytest.raises(CrossNavError, match="non-finite"):
        site.simulator()
