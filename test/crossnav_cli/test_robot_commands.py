"""`eval --robot` and `episodes --robot`."""

import csv
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crossnav.actions import Outcome, Velocity
from crossnav.messages import Decision, Mode
from crossnav.settings import load_settings
from crossnav_bridge import runner
from crossnav_bridge.episodes import from_habitat, load_episodes
from crossnav_bridge.houses.stair_mesh import Stair
from crossnav_bridge.robot import drive, run
from crossnav_bridge.robot.limits import stair_excess

EVAL = ("eval", "one.json", "--out", "out", "--perception", "truth")
SOUTH, EAST = math.pi, -math.pi / 2
pytestmark = pytest.mark.usefixtures("gallery")


class Scripted:
    """A navigator, its planner and a guard, which drive straight on and end at the tenth step."""

    speed, ending, wants_stair_mode = 0.0, None, False

    def __init__(self, *_):
        self.planner, self.in_stair_mode = self, False

    def set_goal(self, goal):
        self.steps = 0

    def step(self, observation):
        self.steps += 1
        outcome = self.ending if self.steps == 10 else None
        found = from_habitat([3.75, 0.45, 4.55])  # the chair
        self.decision = Decision(
            observation.id, Mode.IDLE, outcome=outcome, found=found, reason="so" if outcome else ""
        )

    def drive(self, now, feet, yaw):
        return Velocity(self.speed)

    def answer_stair_mode(self, granted):
        self.in_stair_mode = granted

    def see(self, frame):
        pass

    def limit(self, velocity, feet, yaw, in_stair_mode):
        return velocity, ""


@pytest.fixture
def play(crossnav, monkeypatch):
    def play(robot, start, yaw, goals=("chair",), seconds=6.0, **script):
        monkeypatch.setattr(runner, "Navigator", type("Script", (Scripted,), script))
        monkeypatch.setattr(drive, "DepthGuard", Scripted)
        monkeypatch.setattr(run, "EPISODE_SECONDS", seconds)
        write_episode(start, yaw, goals)
        assert crossnav(*EVAL, "--robot", robot) == 0
        return read("out/episodes/0.json")["stages"]

    return play


def write_episode(start, yaw, goals):
    rotation = [0, math.sin(yaw / 2), 0, math.cos(yaw / 2)]
    episode = {"start_position": start, "start_rotation": rotation, "object_goals": goals}
    Path("one.json").write_text(json.dumps({"episodes": [{"scene_id": "gallery.glb", **episode}]}))


def read(path):
    return json.loads(Path(path).read_text())


def test_the_navigator_finds_a_goal_and_the_results_name_the_robot(crossnav, capsys):
    write_episode([2.5, 0, 2], SOUTH, ["chair"])
    assert crossnav(*EVAL, "--robot", "turtlebot4") == 0
    assert "robot turtlebot4" in capsys.readouterr().out
    summary, (stage,) = read("out/summary.json"), read("out/episodes/0.json")["stages"]
    assert [summary[key] for key in ("robot", "sr", "collisions")] == ["turtlebot4", 1, 0]
    assert summary["settings"]["body"]["radius"] == 0.175
    assert 0.5 < stage["path_length"] <= 0.26 * stage["seconds"]
    assert crossnav(*EVAL, "--robot", "turtlebot4") == 0
    assert "already done" in capsys.readouterr().err
    assert "results of another run" in crossnav(*EVAL, "--robot", "go2")
    assert crossnav("report", "out", "--out", "page.html") == 0
    assert "embedded, robot turtlebot4" in Path("page.html").read_text()
    (row,) = csv.DictReader(next(Path().glob("*stages*.csv")).read_text().splitlines())
    assert (float(row["seconds"]), row["entered_flight"]) == (stage["seconds"], "False")


@pytest.mark.parametrize(("speed", "outcome"), [(0.0, "declared_too_far"), (0.25, "success")])
def test_success_is_judged_from_where_the_robot_has_driven(play, speed, outcome):
    (stage,) = play("turtlebot4", [3.75, 0, 2.2], SOUTH, speed=speed, ending=Outcome.SUCCESS)
    assert (stage["outcome"], stage["steps"], stage["seconds"]) == (outcome, 10, 3.75)
    assert stage["path_length"] == pytest.approx(speed * 3.7 - speed**2 / 1.8, abs=0.002)


def test_the_goals_share_the_time_and_each_has_its_own_collisions(play):
    first, second = play(
        "turtlebot4", [3.75, 0, 3.7], SOUTH, ("chair", "bed"), speed=0.25, ending=Outcome.SUCCESS
    )
    assert (first["outcome"], first["collisions"]) == ("success", 1)
    assert (second["outcome"], second["collisions"], second["seconds"]) == ("out_of_steps", 0, 2.4)


def test_the_navigators_reason_is_kept_and_a_cramped_start_is_moved(play):
    (stage,) = play("spot", [0.2, 0, 2.5], SOUTH, ending=Outcome.STAIRS_NOT_TAKEN)
    assert (stage["outcome"], stage["reason"]) == ("stairs_not_taken", "so")
    assert stage["trajectory"][0][:3] == pytest.approx([-2.5, -0.655, 0], abs=0.03)


@pytest.mark.parametrize(
    ("asks", "outcome", "falls"), [(False, "fell", 1), (True, "out_of_steps", 0)]
)
def test_a_flight_needs_the_handshake(play, asks, outcome, falls):
    Path("long_legs.yaml").write_text(
        "{body: {radius: 0.2, length: 0.6, height: 0.9}, robot: {stairs: true, max_riser: 0.2}}"
    )
    (stage,) = play("long_legs.yaml", [0.7, 0, 0.5], EAST, speed=0.25, wants_stair_mode=asks)
    assert (stage["outcome"], stage["falls"], stage["entered_flight"]) == (outcome, falls, True)
    assert [read("out/summary.json")[key] for key in ("robot", "entered_flight")] == [
        "long_legs",
        1,
    ]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ((*EVAL, "--robot", "spot", "--graph"), "without --graph"),
        ((*EVAL, "--robot", "spot", "--sim", "habitat"), "Only the embedded"),
        ((*EVAL, "--robot", "spott"), "Unknown robot 'spott'"),
        ((*EVAL, "--robot", ""), "Unknown robot"),
        ((*EVAL, "--config", "driving.yaml"), "robot.continuous"),
        (("episodes", "gallery.glb", "--out", "out", "--near-stairs"), "goes with --robot"),
        (("episodes", "house:2", "--out", "out", "--robot", "spot"), "beyond the robot's limits"),
    ],
)
def test_what_cannot_run_is_refused_before_anything_is_written(crossnav, command, words):
    write_episode([2.5, 0, 2], SOUTH, ["chair"])
    Path("driving.yaml").write_text("robot: {continuous: true}")
    assert words in crossnav(*command)
    assert not Path("out").exists()


def test_a_scene_with_no_room_for_the_robot_is_refused(crossnav, site):
    site.floor(-9, -0.5, 9, 0.5)
    for x, name in enumerate(("chair.0", "bed.0", "sofa.0")):
        site.box(name, (x, 0.4, 0), (x + 0.5, 0.5, 0.8))
    site.scene().export("gallery.glb")
    write_episode([0, 0, 2], SOUTH, ["chair"])
    assert "episode 0: The floor at" in crossnav(*EVAL, "--robot", "spot")
    command = ("episodes", "gallery.glb", "--out", "out", "--robot")
    assert "room for the robot" in crossnav(*command, "spot")
    assert not Path("out").exists()
    assert crossnav(*command, "turtlebot4") == 0


def test_starts_near_the_top_of_a_flight_have_goals_on_both_floors(crossnav, site):
    site.flight(width=1.0, riser=0.17, run=0.28, steps=12)
    site.floor(5.36, -1, 8, 2, 2.21)
    site.box("bed.0", (4.9, -0.9, 2.21), (5.3, -0.3, 2.8))
    site.box("sofa.0", (-1.9, -0.9, 0), (-1.3, -0.3, 0.8))
    site.box("chair.0", (-1.9, 1.3, 0), (-1.3, 1.9, 0.8))
    site.box("ceiling.0", (-2, -1, 4.7), (8, 2, 4.8))
    site.scene().export("steps.glb")
    options = ("--robot", "turtlebot4", "--near-stairs", "--count", "8", "--out", "out")
    assert crossnav("episodes", "steps.glb", *options) == 0
    episodes = load_episodes(Path("out"))
    starts = np.array([episode.position for episode in episodes])
    assert starts[:, 2] == pytest.approx(2.21)
    assert np.linalg.norm(starts[:, :2] - (3.22, 0.5), axis=1).max() <= 2
    assert starts[:, 0].min() >= 3.36 + 0.2
    assert np.ptp([episode.yaw for episode in episodes]) > 3
    assert {episode.goals[0] for episode in episodes} == {"bed"}


def test_the_first_scenes_within_the_limits_are_taken(crossnav, capsys):
    scenes = ("house:2", "gallery.glb", "missing.glb")
    options = ("--robot", "spot", "--count", "4", "--out", "out")
    assert crossnav("episodes", *scenes, *options, "--first", "1") == 0
    assert "house:2: skipped, since a stair has risers of 0.211 m" in capsys.readouterr().err
    assert [path.name for path in Path("out").iterdir()] == ["gallery.json.gz"]
    for episode in load_episodes(Path("out")):
        assert 0.63 < -episode.position[0] < 5 - 0.63
    assert "Only 1 of the scenes" in crossnav("episodes", "gallery.glb", *options, "--first", "2")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, ""),
        ({"riser": 0.161}, "risers of 0.161 m"),
        ({"run": 0.19}, "40.1 degrees"),
        ({"width": 0.75}, "0.690 m wide"),
        ({"width": 0.72, "kind": "winding"}, "40.3 degrees"),
    ],
)
def test_the_limits_of_a_stair(change, words):
    stair = Stair("L", 0.77, 0.16, 0.28, False, False, False, (0, 0, 0), (0, 0, 0))
    excess = stair_excess(replace(stair, **change), load_settings(robot="go2").robot)
    assert words in excess
    assert bool(excess) is bool(words)
