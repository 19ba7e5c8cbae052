from pathlib import Path

from crossnav.actions import Outcome
from crossnav_bridge.lifelong.exploration import Explored
from crossnav_bridge.lifelong.restarts import UNCHANGED, Trial, summarise
from crossnav_bridge.scoring import EpisodeResult, StageResult


def trial(change, goals, *outcomes):
    stages = tuple(
        StageResult(goal=goal, outcome=outcome, steps=9, path_length=4.0, shortest_path=3.0)
        for goal, outcome in zip(goals, outcomes, strict=False)
    )
    result = EpisodeResult(
        id=0, scene="house:1", goals=goals, first_floor_change=None, stages=stages
    )
    return Trial(change, Explored(Path(), 100, goals, is_identical=False), result)


def test_a_goal_that_was_never_tried_counts_against_the_mean():
    summary = summarise(
        [
            trial(UNCHANGED, ("bed", "sofa", "plant"), Outcome.SUCCESS, Outcome.STUCK),
            trial("door shut", ("bed",), Outcome.SUCCESS),
            trial("1 moved", ("bed",), Outcome.OUT_OF_STEPS),
        ]
    )
    assert (summary["goals"], summary["goals_reached"], summary["mean_stage_spl"]) == (3, 1, 0.25)
    assert (summary["changed_episodes"], summary["changed_successes"]) == (2, 1)
    assert (summary["maps"], summary["identical_after_loading"]) == (1, 0)
