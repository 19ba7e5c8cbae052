import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from crossnav_bridge import suite
from crossnav_bridge.episodes import load_episodes
from crossnav_bridge.job import Job
from crossnav_bridge.results import Results
from crossnav_bridge.scoring import EpisodeResult, StageResult
from crossnav_cli import benchmark


def generated(folder):
    return json.loads(gzip.decompress(Path(folder, "gallery.json.gz").read_bytes()))["episodes"]


def test_help_imports_nothing_heavy():
    code = "import sys, crossnav_cli.main; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "torch", "rclpy", "distributed"} & set(imported)


def test_generated_episodes_are_reachable_and_flagged(crossnav, gallery):
    assert crossnav("episodes", "gallery.glb", "--count", "16", "--seed", "3", "--out", "a") == 0
    episodes = generated("a")
    assert len(episodes) == len(load_episodes(Path("a"))) == 16
    for episode in episodes:
        goals, upstairs = episode["object_goals"], episode["start_position"][1] > 2
        assert len(set(goals)) == 3
        assert "toilet" not in goals
        elsewhere = [n for n, goal in enumerate(goals, 1) if (goal == "bed") != upstairs]
        assert episode["first_floor_change"] == min(elsewhere, default=None)
        assert episode["cross_floor"] == bool(elsewhere)
    assert {episode["cross_floor"] for episode in episodes} == {True, False}


def test_the_seed_decides_the_episodes_and_cross_floor_filters_them(crossnav, gallery):
    for out, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        crossnav("episodes", "gallery.glb", "--seed", seed, "--out", out, "--cross-floor")
    assert generated("a") == generated("b") != generated("c")
    assert all(episode["cross_floor"] for episode in generated("a") + generated("c"))


def test_a_scene_without_three_categories_gives_no_file(crossnav, gallery):
    scene = Path("gallery.glb").read_bytes()
    Path("bare.glb").write_bytes(scene.replace(b"sofa.", b"sink.").replace(b"chair.", b"table."))
    assert "Too few episodes in bare.glb" in crossnav("episodes", "bare.glb", "--out", "a")
    assert not Path("a").exists()


@pytest.mark.parametrize(
    ("words", "named"),
    [(("find", "sofa", " "), "goal"), (("launch", "habitat.launch.yaml", "out=x"), "name:=value")],
)
def test_bad_words_for_the_graph_get_one_message(crossnav, words, named):
    message = crossnav(*words)
    assert message.startswith("Error: ")
    assert named in message


def test_the_demo_is_valid_runs_again_and_fails_without_all_goals(crossnav, tmp_path, monkeypatch):
    outcomes = ["stuck", "success"]

    def graph(evaluation):
        job = Job.from_arguments(evaluation.job.to_arguments())
        assert (job.perception, job.record) == ("neural", True)
        (episode,) = evaluation.pending
        lengths = {"steps": 1, "path_length": 1, "shortest_path": 1}
        stages = [StageResult(goal=goal, outcome=outcomes[-1], **lengths) for goal in episode.goals]
        outcomes.pop()
        result = EpisodeResult(
            id=0, scene="", goals=episode.goals, first_floor_change=1, stages=stages
        )
        Results(job.out, evaluation.results.origin).add(result)
        return 0

    monkeypatch.setattr(benchmark, "_run_graph", graph)
    monkeypatch.chdir(tmp_path)
    assert crossnav("demo") == 0
    assert "did not reach all" in crossnav("demo")
    assert json.loads(Path("runs/demo/summary.json").read_text())["sr"] == 0


def test_generated_files_have_viewpoints_and_move_with_their_scene(crossnav, gallery):
    Path("set").mkdir()
    Path("gallery.glb").rename("set/gallery.glb")
    assert crossnav("episodes", "set/gallery.glb", "--cross-floor", "--out", "set/episodes") == 0
    Path("set").rename("moved")
    for episode in load_episodes(Path("moved/episodes")):
        assert Path("moved/episodes", episode.scene_id).is_file()
        assert episode.viewpoints["bed"][:, 2] == pytest.approx(2.4, abs=0.05)


def test_the_suite_makes_up_for_houses_without_cross_floor_episodes(crossnav, gallery, monkeypatch):
    drawn = {}

    def draw(house, count, seed, *, cross_floor=False):
        """Free draws never cross, and nothing does in two houses of every four."""
        return [] if cross_floor and house % 4 > 1 else [{"cross_floor": cross_floor}] * count

    monkeypatch.setattr(suite.SceneLoader, "load", lambda _, scene, furniture: int(scene[6:]))
    monkeypatch.setattr(suite, "draw_episodes", draw)
    monkeypatch.setattr(
        suite, "write_scene", lambda _, house, *rest: drawn.update({house: rest[0]})
    )
    assert crossnav("suite", "--out", "a") == 0
    assert list(drawn) == list(range(1000, 1036))
    assert {len(episodes) for episodes in drawn.values()} == {3}
    assert 36 <= sum(one["cross_floor"] for house in drawn.values() for one in house) <= 44
    monkeypatch.setattr(suite.SceneLoader, "load", lambda *_: 2)
    assert "less than a third" in crossnav("suite", "--out", "a")


def test_goals_come_from_the_categories_given_and_may_be_absent(crossnav, gallery):
    words = ("episodes", "gallery.glb", "--count", "2", "--categories")
    assert crossnav(*words, "The Couch, beds,", "--out", "a") == 0
    assert all(sorted(one["object_goals"]) == ["bed", "sofa"] for one in generated("a"))
    assert "each of sofa, piano" in crossnav(*words, "sofa,piano", "--out", "b")
    assert crossnav(*words, "sofa,piano", "--absent", "--out", "c") == 0
    assert [(one.goals, one.absent) for one in load_episodes(Path("c"))] == [(("piano",), True)] * 2
    assert "to lack one of sofa" in crossnav(*words, "sofa", "--absent", "--out", "d")

    content = {"episodes": [{**generated("c")[0], "object_goals": ["sofa"]}]}
    Path("c/wrong.json").write_text(json.dumps(content))
    assert "not absent" in crossnav("eval", "c/wrong.json", "--perception", "truth", "--out", "e")
