import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav_bridge.scoring import EpisodeResult, StageResult, summarise


def stage(shortest=1.0, walked=1.0, outcome="success", **more):
    return StageResult(
        goal="bed", outcome=outcome, steps=4, path_length=walked, shortest_path=shortest, **more
    )


def episode(*stages, change=None):
    return EpisodeResult(
        id=0, scene="s", goals=("a", "b", "c"), first_floor_change=change, stages=stages
    )


def population(total, passing, change):
    episodes = []
    for index in range(total):
        reached = sum(index < count for count in passing)
        stages = [stage()] * reached + [stage(outcome="stuck")] * (reached < 3)
        episodes.append(episode(*stages, change=change))
    return episodes


def percentages(figures):
    shares = (figures["sr"], figures["pr"], *figures["conditional_sr"])
    return [100 * share for share in shares]


def test_the_published_figures_follow_from_the_published_counts():
    cross_floor = population(288, (160, 69, 23), change=1)
    others = population(927 - 288, (652 - 160, 424 - 69, 270 - 23), change=None)
    summary = summarise(cross_floor + others)
    assert (summary["episodes"], summary["cross_floor"]["episodes"]) == (927, 288)
    assert percentages(summary) == pytest.approx([29.13, 48.40, 70.33, 65.03, 63.68], abs=0.0051)
    assert percentages(summary["cross_floor"]) == pytest.approx(
        [7.99, 29.17, 55.56, 43.13, 33.33], abs=0.0051
    )
    assert summary["attempted"] == [927, 652, 424]
    assert summary["failures"] == {"stuck": 927 - 270}


def test_spl_divides_sums_and_does_not_average_stages():
    result = episode(stage(2, 8), stage(3, 3), stage(5, 4))
    assert [one.spl for one in result.stages] == [0.25, 1.0, 1.0]
    assert (result.sr, result.pr) == (1, 1)
    assert result.spl == result.ppl == pytest.approx(10 / 15)


def test_ppl_counts_only_the_successful_stages():
    result = episode(stage(2, 4), stage(4, 4), stage(1, 90, "wrong_object"))
    assert (result.sr, result.spl) == (0, 0)
    assert result.ppl == pytest.approx(2 / 3 * 6 / 8)
    assert episode(stage(3, 3, "out_of_steps")).ppl == 0


def test_without_a_path_spl_keeps_the_walk_and_ppl_skips_the_episode():
    pathless = episode(stage(2, 2), stage(None, 4), stage(2, 2))
    summary = summarise([pathless, episode(stage(1, 4), stage(1, 4), stage(1, 4))])
    assert pathless.spl == 0.5
    assert summary["spl"] == (0.5 + 0.25) / 2
    assert summary["ppl"] == 0.25
    assert summary["episodes_without_path"] == 1
    assert summary["conditional_spl"][1] == 0.125


def test_a_goal_found_without_moving_has_no_stage_spl():
    result = episode(stage(0, 0), stage(0, 0), stage(0, 0))
    assert (result.sr, result.spl, result.ppl, result.stages[0].spl) == (1, 0, 0, 0)


def test_conditional_figures_are_over_the_episodes_that_tried_the_goal():
    stuck = stage(outcome="stuck", falls=2)
    summary = summarise([episode(stuck), episode(stage(1, 2, in_sight=False), stuck)])
    assert summary["conditional_sr"] == [0.5, 0, 0]
    assert summary["conditional_spl"] == [0.25, 0, 0]
    assert summary["attempted"] == [2, 1, 0]
    assert (summary["falls"], summary["found_out_of_sight"], summary["steps"]) == (4, 1, 12)
    assert summary["cross_floor"]["episodes"] == summary["cross_floor"]["sr"] == 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 99), st.floats(0, 99)), max_size=3))
def test_the_metrics_keep_their_order(lengths):
    stages = [stage(*pair) for pair in lengths] + [stage(outcome="stuck")] * (len(lengths) < 3)
    result = episode(*stages)
    assert 0 <= result.spl <= result.sr <= result.pr <= 1
    assert result.spl <= result.ppl <= result.pr
