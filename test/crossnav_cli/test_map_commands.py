import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import trimesh
from PIL import Image

from crossnav.memory.layers import PROBE
from crossnav.perception.model_set import read_model_set
from crossnav.perception.text_space import TextSpace, cache_file, unit
from crossnav.perception.vocabulary import VOCABULARY
from crossnav.storage.colours import TRAVERSABLE
from crossnav.storage.map_file import MapFacts, SavedMap, read_map, write_map

SMALL_MAP = Path(__file__).parents[1] / "crossnav" / "storage" / "format_1.map"
CHAIR = [0.75, 0.35, 0.2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(SMALL_MAP, tmp_path / "home.map")
    monkeypatch.chdir(tmp_path)


def test_info_says_what_a_map_holds(crossnav, capsys):
    assert crossnav("map", "info", "home.map", "--json") == 0
    info = json.loads(capsys.readouterr().out)
    facts = [info[name] for name in ("format", "frame", "voxel_size", "encoder", "floors")]
    assert facts == [1, "map", 0.1, "truth", [0.05]]
    assert info["bounds"] == {"min": [0, 0, 0], "max": [1.6, 1.6, 0.5]}
    assert info["stair_voxels"] == 9
    assert crossnav("map", "info", "home.map") == 0
    assert "x 0.0 to 1.6 m" in capsys.readouterr().out


def test_query_lists_places_best_first(crossnav, capsys):
    assert crossnav("map", "query", "home.map", "The Chairs", "--json") == 0
    best, *others = json.loads(capsys.readouterr().out)
    assert best["position"] == pytest.approx(CHAIR, abs=0.26)
    assert best["score"] > 0.99
    assert all(other["score"] < 0.1 for other in others)


def test_a_word_of_the_vocabulary_needs_no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    other, words = unit(np.random.default_rng(0).normal(size=(2, len(VOCABULARY), 200)))
    cache_file("a").parent.mkdir()
    np.save(cache_file("a"), other)
    np.save(cache_file("b"), words)
    space, stages = TextSpace(words, None), read_map(SMALL_MAP).stages
    features = stages["features"]
    shown = np.where(features["voxels"][:, 2] > 0, *map(VOCABULARY.index, ("sofa", "floor")))
    features["codes"] = np.pad(127 * words[shown] @ space.basis, ((0, 0), (0, 1))).astype(np.int8)
    features["steps"] = np.full_like(features["steps"], 1 / 127)
    features["probe"] = space.query(PROBE).prompts
    facts = MapFacts(frame="map", voxel_size=0.1, encoder=read_model_set("default").encoder.name)
    write_map(Path("neural.map"), SavedMap(facts, stages))

    code = "import sys; sys.modules['torch'] = None; from crossnav_cli.main import main; main()"
    command = [sys.executable, "-c", code, "map", "query", "neural.map", "a couch", "--json"]
    best = json.loads(subprocess.check_output(command))[0]
    assert best["position"] == pytest.approx(CHAIR, abs=0.26)


def test_export_writes_the_surface_voxels_centres(crossnav):
    assert crossnav("map", "export", "home.map", "cloud.ply") == 0
    points = np.asarray(trimesh.load("cloud.ply").vertices)
    np.testing.assert_allclose(points * 10 % 1, 0.5, atol=1e-4)
    assert len(points) == (read_map(SMALL_MAP).stages["geometry"]["evidence"] > 0).sum()
    assert np.abs(points[points[:, 2] > 0.1] - CHAIR).max() < 0.26


def test_a_picture_shows_the_ground_or_a_text(crossnav):
    assert crossnav("map", "view", "home.map", "--picture", "a.png") == 0
    assert crossnav("map", "view", "home.map", "--picture", "b.png", "--text", "chair") == 0
    plain, text = (np.array(Image.open(name).convert("RGB")) for name in ("a.png", "b.png"))
    assert (plain == TRAVERSABLE).all(axis=2).mean() > 0.3
    rows, _ = np.nonzero((text[..., 0] > 245) & (text[..., 2] < 50))
    assert 0.6 < rows.mean() / len(text) < 0.85  # the chair is at a low y


def test_a_window_needs_open3d_and_a_display(crossnav, monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    assert "pip install open3d" in crossnav("map", "view", "home.map")
    monkeypatch.setitem(sys.modules, "open3d", ModuleType("open3d"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in crossnav("map", "view", "home.map")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["info", "absent.map"], "absent.map. No such file"),
        (["query", "home.map", " "], "empty"),
        (["export", "home.map", "home.map"], ".ply"),
        (["view", "home.map", "--picture", "home.map"], ".png"),
    ],
)
def test_bad_input_is_named_and_the_map_stays(crossnav, words, cause):
    assert cause in crossnav("map", *words)
    assert Path("home.map").read_bytes() == SMALL_MAP.read_bytes()
