import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from crossnav.actions import Action, Outcome
from crossnav.errors import CrossNavError
from crossnav.messages import Command, Decision, Mode
from crossnav.paths import share_dir
from crossnav_bridge import cluster, runner
from crossnav_bridge.episodes import Episode
from crossnav_bridge.job import Job
from crossnav_bridge.job_settings import for_graph, job_settings
from crossnav_bridge.scoring import EpisodeResult

QUICK = ("--perception", "truth", "--protocol", "quick.yaml")
EVAL = ("eval", "two.json", "--out", "out", *QUICK)
pytestmark = pytest.mark.usefixtures("gallery")


class Hasty:
    """Declares each goal found where it stands."""

    def __init__(self, *_):
        pass

    def set_goal(self, goal):
        self.goal = goal

    def step(self, observation):
        found = observation.pose.feet + np.array([0, 0, 0.5])
        self.decision = Decision(observation.id, Mode.IDLE, outcome=Outcome.SUCCESS, found=found)
        return Command(observation.id, Action.FOUND, np.zeros((0, 3)))


class Crashing(Hasty):
    def step(self, observation):
        if self.goal == "bed":
            raise ZeroDivisionError("on purpose")
        return super().step(observation)


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(runner, "Navigator", Hasty)


def read(path):
    return json.loads(Path(path).read_text())


def test_the_result_files(crossnav, hasty, capsys):
    assert crossnav(*EVAL) == 0
    summary, episode = read("out/summary.json"), read("out/episodes/0.json")
    assert [summary[name] for name in ("episodes", "sr", "pr")] == [2, 0.5, 0.75]
    assert [summary["cross_floor"][name] for name in ("episodes", "sr", "pr")] == [1, 0, 0.5]
    assert summary["settings"]["perception"]["source"] == "truth"
    origin = [episode[name] for name in ("scene", "simulator", "perception", "method", "models")]
    assert origin == ["gallery.glb", "embedded", "truth", "default", None]
    sofa, bed = episode["stages"]
    assert (sofa["outcome"], sofa["in_sight"], bed["outcome"]) == ("success", True, "wrong_object")
    assert sofa["trajectory"][0][:3] == pytest.approx([-3.2, -1, 0], abs=0.03)
    # To the flight, up it, and on to within a metre of the bed.
    assert bed["shortest_path"] == pytest.approx(2.3 + 3.8 + 1.2, abs=0.3)
    assert "75.0%" in capsys.readouterr().out


def test_a_second_run_resumes_and_gives_what_one_run_gives(crossnav, hasty, result_files):
    assert crossnav(*EVAL, "--limit", "1") == 0
    assert read("out/summary.json")["episodes"] == 1
    first = os.stat("out/episodes/0.json").st_ino
    assert crossnav(*EVAL) == crossnav(*EVAL) == 0
    assert os.stat("out/episodes/0.json").st_ino == first
    assert crossnav(*EVAL, "--out", "plain") == 0
    assert result_files("out") == result_files("plain")


def test_results_of_another_run_are_neither_mixed_nor_destroyed(crossnav, hasty, result_files):
    crossnav(*EVAL, "--limit", "1")
    before = result_files("out")
    Path("mine.yaml").write_text("body: {radius: 0.2}")
    assert 'method was "default" and is now "paper"' in crossnav(*EVAL, "--method", "paper")
    assert "settings.body.radius was 0.1 and is now 0.2" in crossnav(*EVAL, "--config", "mine.yaml")
    assert "results of an evaluation" in crossnav("demo", "--out", "out")
    Path("two.json").write_text(Path("two.json").read_text().replace("chair", "plant"))
    assert "the episodes differ" in crossnav(*EVAL)
    assert result_files("out") == before


def test_a_crash_is_an_error_that_is_not_scored_and_is_retried(crossnav, monkeypatch):
    monkeypatch.setattr(runner, "Navigator", Crashing)
    assert crossnav(*EVAL) == 1
    summary = read("out/summary.json")
    assert [summary[name] for name in ("episodes", "errors", "failures")] == [1, [0], {}]
    assert "ZeroDivisionError: on purpose" in Path("out/errors/0.txt").read_text()
    monkeypatch.setattr(runner, "Navigator", Hasty)
    assert crossnav(*EVAL) == 0
    assert (read("out/summary.json")["errors"], os.listdir("out/errors")) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("chair", "piano", "episode 1: gallery.glb has no 'piano'. Its categories are: bed, chair"),
        ("chair", "?", "episode 1 (entry 2 of the file): object_goals is ['?'"),
        ("3.7, 0, 3.4", "30, 0, 3.4", "episode 1: There is no walkable ground"),
        ("gallery.glb", "gone.glb", "episode 0: Scene file gone.glb does not exist"),
    ],
)
def test_a_faulty_episode_stops_the_run_before_it_starts(crossnav, hasty, old, new, named):
    Path("two.json").write_text(Path("two.json").read_text().replace(old, new))
    assert f"two.json, {named}" in crossnav(*EVAL)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--sim gazebo", "sim is 'gazebo': Input should be 'embedded' or 'habitat'"),
        ("--sim habitat", "Name it with --habitat-python"),
        ("--sim habitat --habitat-python ./none", "Cannot start Habitat's Python"),
        ("--habitat-python python", "goes with --sim habitat"),
        ("--cross-floor-ids none.txt", "Cannot read the cross-floor ids"),
        ("--scheduler tcp://127.0.0.1:1 --workers 2", "Leave out --workers"),
        ("--perception magic", "'neural' or 'truth'"),
        ("--method best", "Unknown method 'best'"),
        ("--protocol other", "Unknown protocol 'other'"),
        ("--config strides.yaml", "body.forward_step: 0.5, but the agent"),
        ("--config typo.yaml", "Unknown setting body.radios"),
        ("--perception neural --models none", "no model set 'none'"),
        ("--scenes nowhere", "no folder of scenes"),
        ("--out two.json/below", "not a writable folder"),
        ("--graph --workers 2", "--graph runs one episode at a time"),
    ],
)
def test_a_wrong_option_gets_one_message(crossnav, monkeypatch, options, named):
    Path("typo.yaml").write_text("body: {radios: 0.2}")
    Path("strides.yaml").write_text("body: {forward_step: 0.5}")
    monkeypatch.delenv("CROSSNAV_HABITAT_PYTHON", raising=False)
    assert named in crossnav(*EVAL, *options.split())
    assert not Path("out").exists()


def test_the_navigator_gives_the_same_results_on_two_workers(crossnav, result_files):
    assert crossnav(*EVAL) == crossnav(*EVAL, "--out", "shared", "--workers", "2") == 0
    assert len(result_files("out")) == 3
    assert result_files("out") == result_files("shared")
    assert len(np.unique(read("out/episodes/0.json")["stages"][-1]["trajectory"], axis=0)) > 1


def test_a_dead_worker_costs_only_its_own_episode(crossnav, monkeypatch):
    def play(setup, episode):
        if episode.id < 2:
            os._exit(1)
        return EpisodeResult(id=2, scene="", goals=("a",), first_floor_change=None, stages=())

    Path("two.json").write_text(json.dumps({"episodes": read("two.json")["episodes"][:1] * 3}))
    monkeypatch.setattr(cluster, "_play", play)
    assert crossnav(*EVAL, "--workers", "2") == 1
    assert [read("out/summary.json")[name] for name in ("episodes", "errors")] == [1, [0, 1]]


def test_a_worker_stays_in_its_scene_and_helps_out_at_the_end():
    episodes = [Episode(n, scene, np.zeros(3), 0.0, ("bed",)) for n, scene in enumerate("abacaa")]
    queue = cluster.EpisodeQueue(episodes)
    assert [queue.take(worker).id for worker in (0, 1, 1, 0, 1, 0)] == [0, 1, 3, 2, 4, 5]
    assert queue.take(0) is queue.take(1) is None


def test_results_name_the_commit_and_a_new_commit_does_not_stop_a_resume(crossnav, hasty):
    if not (share_dir() / ".git").exists():
        pytest.skip("not a checkout")
    crossnav(*EVAL, "--limit", "1")
    first = read("out/episodes/0.json")
    assert re.fullmatch("[0-9a-f]{40}(-dirty)?", first["commit"])
    Path("out/episodes/0.json").write_text(json.dumps({**first, "commit": "0"}))
    assert crossnav(*EVAL) == 0
    assert read("out/summary.json")["commit"] == f"0, {first['commit']}"


def test_a_list_of_ids_decides_the_cross_floor_subset(crossnav, hasty):
    Path("ids.txt").write_text("1")
    assert crossnav(*EVAL, "--cross-floor-ids", "ids.txt") == 0
    assert [read("out/summary.json")["cross_floor"][name] for name in ("episodes", "sr")] == [1, 1]
    assert "the episodes differ" in crossnav(*EVAL)
    assert crossnav("report", "out", "--out", "report.html") == 0
    assert "cross_floor,sr,1.0," in Path("report.csv").read_text()


def test_the_navigator_takes_its_body_from_the_protocol():
    Path("mine.yaml").write_text("body: {height: 1.0}")
    job = Job(episodes="two.json", out="out", protocol="objectnav", config="mine.yaml")
    settings = job_settings(job, graph=False)
    assert (settings.body.radius, settings.body.max_climb, settings.body.height) == (0.18, 0.2, 1)
    assert settings.policy.found_distance == 0.85
    with for_graph(job) as fitted:
        through_nodes = job_settings(fitted, graph=True)
    assert (through_nodes.body, through_nodes.memory) == (settings.body, settings.memory)
    assert through_nodes.policy == settings.policy
    with pytest.raises(CrossNavError, match=r'"radius": 0\.18'):
        job_settings(job, graph=True)


@pytest.mark.parametrize("scene_id", ["data/scene_datasets/gallery.glb", "../../x/gallery.glb"])
def test_a_scene_is_found_under_the_folder_of_scenes(crossnav, hasty, scene_id):
    Path("two.json").write_text(Path("two.json").read_text().replace("gallery.glb", scene_id))
    assert crossnav(*EVAL, "--scenes", ".") == 0
