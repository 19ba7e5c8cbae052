import json
import sys
from pathlib import Path

import pytest
import trimesh

from crossnav.paths import share_dir
from crossnav_cli.main import main

# Boxes in glTF axes: a hall with a flight up to a gallery, and a toilet that is walled in.
BOXES = {
    "floor": ((0, -0.1, 0), (7, 0, 5)),
    "gallery": ((4.5, 2.3, 0), (7, 2.4, 5)),
    "ceiling": ((0, 4.8, 0), (7, 4.9, 5)),
    "west": ((-0.1, 0, 0), (0, 4.8, 5)),
    "east": ((7, 0, 0), (7.1, 4.8, 5)),
    "north": ((0, 0, -0.1), (7, 4.8, 0)),
    "south": ((0, 0, 5), (7, 4.8, 5.1)),
    "partition": ((5.5, 0, 0), (5.6, 2.3, 5)),
    **{f"stairs.{n}": ((1.5 + n / 4, 0, 0), (1.75 + n / 4, 0.2 * (n + 1), 1)) for n in range(12)},
    "sofa.0": ((0.1, 0, 4), (2, 0.8, 4.9)),
    "chair.0": ((3.5, 0, 4.3), (4, 0.9, 4.8)),
    "plant.0": ((4.8, 0, 2.5), (5.2, 1.1, 2.9)),
    "bed.0": ((5.5, 2.4, 3), (6.9, 3, 4.9)),
    "toilet.0": ((6.4, 0, 4.3), (6.9, 0.7, 4.9)),
}


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    """The working folder, with gallery.glb, two episodes in it and a quick protocol."""
    scene = trimesh.Scene()
    for name, bounds in BOXES.items():
        scene.add_geometry(trimesh.creation.box(bounds=bounds), node_name=name, geom_name=name)
    scene.export(tmp_path / "gallery.glb")
    start = {"scene_id": "gallery.glb", "start_rotation": [0, 1, 0, 0]}
    episodes = [
        {**start, "start_position": [1, 0, 3.2], "object_goals": ["the Couch", "bed"]},
        {**start, "start_position": [3.7, 0, 3.4], "object_goals": ["chair"]},
    ]
    (tmp_path / "two.json").write_text(json.dumps({"episodes": episodes}))
    mfmon = (share_dir() / "config/protocols/mfmon.yaml").read_text()
    (tmp_path / "quick.yaml").write_text(mfmon.replace("640", "96").replace("1200", "45"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def crossnav(monkeypatch):
    """Runs a command line in this process, and gives its exit status or its error message."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["crossnav", *words])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    return run


@pytest.fixture
def result_files():
    """Reads a folder's results, without the commit: the checkout may change during a test."""

    def read(folder):
        files = Path(folder).rglob("*.json")
        return {file.name: {**json.loads(file.read_text()), "commit": None} for file in files}

    return read
