import json
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

# A scan in Habitat's axes, away from the origin: a hall, a flight, and a gallery over x > 6.
# The numbers have gaps, and the last object is annotated but has no surface.
BOXES = [
    (1, "floor", (2, -0.1, 1), (10, 0, 7)),
    (2, "floor", (6, 2.6, 1), (10, 2.8, 7)),
    (3, "Double_Bed", (3, 0, 5), (5, 0.55, 7)),
    (7, "wall tv", (9.9, 1.6, 3), (10, 2.2, 4)),
    (12, "toilet", (8.2, 0, 6.3), (8.7, 0.7, 6.9)),
    (15, "armchair", (6, 0, 3.5), (6.6, 0.9, 4.1)),
    (20, "flowers", (2.2, 0, 3), (2.5, 0.8, 3.3)),
    (21, "couch", (8, 2.8, 5), (9.8, 3.6, 6)),
    (30, "wall", (8, 0, 4.5), (8.1, 2.6, 7)),
    (31, "wall", (1.9, 0, 1), (2, 5.4, 7)),
    (32, "wall", (10, 0, 1), (10.1, 5.4, 7)),
    (33, "wall", (2, 0, 0.9), (10, 5.4, 1)),
    (34, "wall", (2, 0, 7), (10, 5.4, 7.1)),
    *[(40 + n, "stairs", (2.75 + n / 4, 0, 1), (3 + n / 4, 0.2 * (n + 1), 2)) for n in range(13)],
    (60, "chair", (0, 0, 0), (0, 0, 0)),
]
FILE_FROM_WORLD = [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]  # HM3D's files are z up
STAGE_DEFAULTS = {
    "shader_type": "flat",
    "up": [0, 0, 1],
    "front": [0, 1, 0],
    "origin": [0, 0, 0],
    "semantic_descriptor_filename": "%%CONFIG_NAME_AS_ASSET_FILENAME%%.semantic.txt",
    "semantic_asset": "%%CONFIG_NAME_AS_ASSET_FILENAME%%.semantic.glb",
    "has_semantic_textures": True,
}


def painted_box(low, high, rgb, linear=None):
    box = trimesh.creation.box(bounds=(low, high)).apply_transform(FILE_FROM_WORLD)
    texture = Image.new("RGB", (4, 4), rgb)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=texture)
    box.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), material)
    if linear:
        box.visual.vertex_attributes["color"] = np.tile(np.uint8([*linear, 255]), (8, 1))
    return box


@pytest.fixture(scope="session")
def write_scan():
    """Writes BOXES as HM3D lays out a scene under a folder of scenes, and gives the scene_id."""

    def write(scenes):
        dataset = scenes / "hm3d_v0.2"
        folder = dataset / "val" / "00999-Hall"
        folder.mkdir(parents=True)
        visible, semantic, lines = trimesh.Scene(), trimesh.Scene(), ["HM3D Semantic Annotations"]
        for number, label, low, high in BOXES:
            linear = (number, 255, 0)
            rgb = (round(255 * (1.055 * (number / 255) ** (1 / 2.4) - 0.055)), 255, 0)
            lines.append(f'{number},{bytes(rgb).hex().upper()},"{label}",1')
            if low != high:
                visible.add_geometry(painted_box(low, high, (200, 100, 50)))
                semantic.add_geometry(painted_box(low, high, rgb, linear))
        visible.export(folder / "Hall.basis.glb")
        semantic.export(folder / "Hall.semantic.glb")
        (folder / "Hall.semantic.txt").write_text("\n".join(lines) + "\n")
        (folder / "boxes.json").write_text(json.dumps(BOXES))  # for the stand-in
        paths = {".glb": ["val/00999-Hall/*.basis.glb"]}
        config = {
            "stages": {"paths": paths, "default_attributes": STAGE_DEFAULTS},
            "scene_instances": {"default_attributes": {"default_lighting": "no_lights"}},
        }
        (dataset / "hm3d_annotated_basis.scene_dataset_config.json").write_text(json.dumps(config))
        return "hm3d_v0.2/val/00999-Hall/Hall.basis.glb"

    return write


@pytest.fixture(scope="session")
def interpreter(tmp_path_factory):
    """Makes a script that starts Python with these variables, or runs other shell commands."""

    def make(commands=None, **variables):
        script = tmp_path_factory.mktemp("interpreter") / "python"
        exports = "".join(f"export {name}={shlex.quote(str(v))}\n" for name, v in variables.items())
        commands = commands or f'exec {shlex.quote(sys.executable)} "$@"'
        script.write_text(f"#!/bin/sh\n{exports}{commands}\n")
        script.chmod(0o755)
        return str(script)

    return make


@pytest.fixture(scope="session")
def stand_in(interpreter):
    def make(version="0.3.3", cuda=True):
        return interpreter(
            PYTHONPATH=Path(__file__).parent / "stand_in",
            STAND_IN_VERSION=version,
            STAND_IN_CUDA=int(cuda),
            STAND_IN_TRACE=Path(os.environ.get("CROSSNAV_TEST_DATA", ""), "habitat_trace"),
        )

    return make


@pytest.fixture(scope="session")
def real_python():
    if not (python := os.environ.get("CROSSNAV_HABITAT_PYTHON")):
        pytest.skip("CROSSNAV_HABITAT_PYTHON does not name an interpreter that has habitat-sim")
    return python


@pytest.fixture(
    scope="session", params=["0.2.4", "0.3.3", pytest.param("real", marks=pytest.mark.habitat)]
)
def python(request, stand_in):
    """The stand-in for each family of versions, and the real one: all pass the same tests."""
    if request.param == "real":
        return request.getfixturevalue("real_python")
    return stand_in(request.param)
