import json

import pytest

from crossnav.actions import Action, Outcome
from crossnav.paths import share_dir
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.job import Job


def test_an_mfmon_episode_in_a_scan_is_refereed_and_scored(python, write_scan, tmp_path):
    start = {"start_position": [4, 0, 2.8], "start_rotation": [0, 1, 0, 0]}  # facing the bed
    episode = {"scene_id": write_scan(tmp_path), **start, "object_goals": ["bed"]}
    bed = {"position": [4, 0.3, 6], "view_points": [{"agent_state": {"position": [4, 0, 3.8]}}]}
    content = {"episodes": [episode], "goals_by_category": {"Hall.basis.glb_bed": [bed]}}
    (tmp_path / "Hall.json").write_text(json.dumps(content))
    mfmon = (share_dir() / "config/protocols/mfmon.yaml").read_text()
    (tmp_path / "small.yaml").write_text(mfmon.replace("640", "32"))
    options = {"sim": "habitat", "habitat_python": python, "protocol": str(tmp_path / "small.yaml")}
    job = Job(episodes=tmp_path / "Hall.json", out=tmp_path / "out", perception="truth", **options)

    evaluation = Evaluation(job, graph=False)
    run = evaluation.begin(evaluation.pending[0])
    for _ in range(5):
        run.apply(Action.FORWARD)
    labels = run.observe().labels
    assert labels.categories[labels.instances[24, 16]] == "bed"
    assert run.apply(Action.FOUND, [-6, -4, 0.3]) == Outcome.SUCCESS
    (stage,) = run.result().stages
    assert (stage.path_length, stage.shortest_path) == pytest.approx((1.25, 1.0), abs=0.01)
    assert stage.in_sight
