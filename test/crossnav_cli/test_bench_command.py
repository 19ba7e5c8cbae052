import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from crossnav.perception.interfaces import Query
from crossnav_bridge.speed import query, rows, timing, tour
from crossnav_bridge.speed.figures import Figure
from crossnav_bridge.speed.mapping import iou
from crossnav_bridge.speed.memory import megabytes

TINY = ("bench", "--scene", "gallery.glb", "--frames", "2")


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(tour, "MOST_STEPS", 12)
    monkeypatch.setattr(timing, "LEAST_SECONDS", 0)


def test_rows_run_although_a_peer_is_missing(gallery, crossnav, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "dufomap", None)
    chosen = ("--row", "mapping_dufomap*", "--row", "field_scipy", "--row", "geometry_10x")
    assert crossnav(*TINY, *chosen, "--json") == 0
    out, err = capsys.readouterr()
    growth, field = json.loads(out)
    assert (growth["name"], field["name"]) == ("geometry_10x", "field_scipy")
    assert field["agrees"] and field["ratio"] == pytest.approx(field["peer"] / field["ours"])
    large, small = map(int, growth["note"].split(" cells against "))
    assert large > 5 * small > 0
    assert err.count("pip install dufomap") == 2
    assert crossnav(*TINY, "--row", "mapping_dufomap") == 1


@pytest.mark.parametrize(
    ("peer", "row"), [("pyoctomap", "*octomap"), ("dufomap", "*dufomap"), ("open3d", "*open3d")]
)
def test_an_installed_peer_runs(gallery, crossnav, capfd, peer, row):
    pytest.importorskip(peer)
    assert crossnav(*TINY, "--row", row, "--json") == 0
    first = json.loads(capfd.readouterr().out)[0]
    assert first["name"] == f"mapping_{row[1:]}"
    assert peer != "pyoctomap" or float(first["note"].split()[2]) > 0.9


def test_an_unknown_row_is_refused(crossnav):
    assert "No row is called 'fields'" in crossnav("bench", "--row", "fields")


def test_a_miss_and_a_failed_check_are_shown():
    row = rows.choose_rows(["field_scipy"])[0]
    line = rows.describe(rows.record(row, timing.Result(2.0, 5.0, "costs differ", False)))
    assert line.split()[:5] == ["field_scipy", "2.00", "5.00", "2.50", "3"]
    assert line.endswith("MISSES ITS TARGET; FAILS ITS CHECK; costs differ")
    assert rows.describe(rows.record(row, timing.Result(1.0, 5.0))).endswith(" 3")


def test_the_query_rows_compare_the_same_features():
    random = np.random.default_rng(0)
    patches = random.normal(size=(300, 40)).astype(np.float32)
    rivals = random.normal(size=(5, 40))

    def ask(text):
        return Query(np.vstack([patches[len(text)], rivals], dtype=np.float32))

    assert query.QueryRows(patches, ask, 20000).matrix().agrees


def test_the_measures_of_agreement():
    assert iou(np.array([[0, 0, 0], [-4, 2, 1]]), np.array([[-4, 2, 1], [9, 9, 9]])) == 1 / 3
    scores = np.arange(400.0)
    assert query.shared_top(scores, np.roll(scores, -1)) == 0.75


def figures_of(text):
    return {figure["name"]: figure["value"] for figure in json.loads(text)}


def test_memory_is_measured_over_revisits_and_copies(gallery, crossnav, capsys):
    options = ("--scene", "gallery.glb", "--perception", "truth", "--revisits", "24")
    assert crossnav("bench", "memory", *options, "--copies", "3", "--json") == 0
    figures = figures_of(capsys.readouterr().out)
    assert figures["larger_area"] == pytest.approx(3, rel=0.2)
    assert figures["growth_in_second_half"] < 1.1 < figures["explored"]
    assert 1 < figures["larger_memory"] < 3


def test_an_array_is_counted_once_and_what_is_shared_never():
    own, shared = np.zeros(10**6), [np.zeros(10**6)]
    holder = SimpleNamespace(whole=own, parts={"first": own[:10]}, shared=shared)
    assert megabytes(holder, shared) == pytest.approx(8, abs=0.01)


def test_a_figure_beyond_its_limit_is_marked():
    assert Figure("late", 101, "ms", most=100).describe().endswith("at most 100: MISSED")
    assert Figure("rate", 30, "Hz", least=28.5).describe().endswith("at least 28.5")


def test_the_graph_and_the_navigator_are_timed_on_the_same_steps(gallery):
    episodes = json.loads((gallery / "two.json").read_text())["episodes"][1:]
    (gallery / "one.json").write_text(json.dumps({"episodes": episodes}))
    command = [sys.executable, "-m", "crossnav_cli", "bench", "lockstep", "--json"]
    options = ["--episodes", "one.json", "--perception", "truth"]
    figures = figures_of(subprocess.check_output([*command, *options], timeout=600))
    assert figures["steps"] > 0
    assert figures["ratio"] == pytest.approx(figures["graph_step"] / figures["navigator_step"])
