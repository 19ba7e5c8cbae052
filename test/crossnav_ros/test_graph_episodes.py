"""The launch file, run on episodes, against `Navigator` in this process."""

import json

import numpy as np
import pytest

from crossnav import Navigator
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.job import Job
from crossnav_ros import topics
from crossnav_ros.conversions import planning, reports

EPISODES = [
    ("loft.glb", [-1.0000005, 0, -1.5], ["chair", "bed"]),
    ("room.glb", [-1.5, 0, -2.0], ["sofa", "chair"]),
]
ANSWERS = {
    topics.MAP_UPDATE.name: (topics.MAP_UPDATE, reports.map_update_from_ros),
    topics.STAIR_REPORT.name: (topics.STAIR_REPORT, reports.stair_report_from_ros),
    topics.DECISION.name: (topics.DECISION, planning.decision_from_ros),
    topics.COMMAND.name: (topics.COMMAND, planning.command_from_ros),
}


@pytest.fixture(scope="module")
def job(small_world):
    episodes = [
        {
            "scene_id": scene,
            "start_position": start,
            "start_rotation": [0, 0.6, 0, 0.8],
            "object_goals": goals,
        }
        for scene, start, goals in EPISODES
    ]
    (small_world / "episodes.json").write_text(json.dumps({"episodes": episodes}))
    return Job(
        episodes=small_world / "episodes.json",
        out=small_world / "$(var out) #1",
        perception="truth",
        protocol=str(small_world / "small.yaml"),
    )


def play_here(job):
    """Each episode's result, and the stages' answers to every frame of the run."""
    evaluation = Evaluation(job, graph=True)
    results, answers = [], []
    for episode in evaluation.pending:
        run, navigator = evaluation.begin(episode), Navigator(evaluation.settings)
        while not run.finished:
            navigator.set_goal(run.goal)
            verdict = None
            while verdict is None:
                command = navigator.step(run.observe())
                decision = navigator.decision
                stages = navigator.update, navigator.stair_report, decision, command
                answers.append(dict(zip(ANSWERS, stages, strict=True)))
                verdict = run.apply(command.action, decision.found, decision.outcome)
        results.append(run.result().model_dump(mode="json"))
    return results, answers


def test_the_graph_takes_the_actions_that_navigator_takes(ros, job, assert_identical):
    expected, answers = play_here(job)
    heard = {name: ros.listen(topic) for name, (topic, _) in ANSWERS.items()}
    run = ros.launch("habitat.launch.yaml", **job.to_arguments(), domain=ros.domain)
    ros.until(lambda: run.process.poll() is not None)
    assert run.wait() == 0, run.output

    for number, result in enumerate(expected):
        written = json.loads((job.out / "episodes" / f"{number}.json").read_text())
        assert written["stages"] == result["stages"]
        assert [stage["outcome"] for stage in written["stages"]] == ["success", "success"]
    assert np.array(expected[0]["stages"][1]["trajectory"])[-1, 2] > 1.7  # it took the stairs

    for name, (_, from_ros) in ANSWERS.items():
        assert len(heard[name]) > len(answers) / 2  # the graph does not wait for a listener
        for message in heard[name]:
            step = round((message.header.stamp.sec + message.header.stamp.nanosec / 1e9) * 10)
            assert_identical(answers[step - 1][name], from_ros(message))
