import csv
import json
import re
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.errors import CrossNavError
from crossnav_bridge.report import write_report
from crossnav_bridge.report.estimates import bootstrap, wilson
from crossnav_bridge.report.paths import TOLERANCE, episode_paths, thin
from crossnav_bridge.results import Results
from crossnav_bridge.scoring import EpisodeResult, StageResult

ORIGIN = {
    "episode_set": "a",
    "protocol": {"max_steps": 1200},
    "simulator": "embedded",
    "perception": "truth",
    "method": "paper",
    "models": None,
    "settings": {},
    "graph": False,
}
# 4 m along x, up a flight, 3 m along a landing, up another flight, and 1 m back.
CORNERS = np.array([[0, 0, 0], [4, 0, 0], [6, 0, 1.4], [6, 3, 1.4], [4, 3, 2.8], [3, 3, 2.8]])
UPSTAIRS = [
    [*point, 0] for point in np.linspace(CORNERS[:-1], CORNERS[1:], 9, axis=1).reshape(-1, 3)
]


def result(number, reached, goal="bed"):
    lengths = {"steps": 4, "path_length": 4, "shortest_path": 2, "trajectory": UPSTAIRS}
    outcomes = (["success"] * reached + ["stuck"])[:2]
    return EpisodeResult(
        id=number,
        scene="house:1",
        goals=(goal, "sofa"),
        first_floor_change=1 if number == 0 else None,
        stages=[StageResult(goal=goal, outcome=outcome, **lengths) for outcome in outcomes],
    )


def run(folder, reached, goal="bed", **origin):
    results = Results(folder, {**ORIGIN, **origin})
    for number, count in enumerate(reached):
        results.add(result(number, count, goal))
    return folder


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_page_and_the_sheet_have_each_runs_figures(tmp_path):
    first = run(tmp_path / "a", [0, 1, 2, 2])
    second = run(tmp_path / "b", [2, 2, 2, 2], simulator="habitat", perception="neural")
    page, scores, stages = write_report([first, second], tmp_path / "report.html")
    means = {(row["run"], row["subset"], row["metric"]): row["mean"] for row in rows(scores)}
    figures = [means["a", "all", name] for name in ("sr", "spl", "pr", "ppl", "conditional_sr_2")]
    assert figures == ["0.5", "0.25", "0.625", "0.3125", "0.666667"]
    assert [means[name, "cross_floor", "conditional_sr_2"] for name in "ab"] == ["", "1.0"]
    assert len(rows(stages)) == 7 + 8
    text = page.read_text()
    assert all(words in text for words in ("62.50", "embedded, true labels", "habitat, neural"))
    assert not re.search(r"""(src|href)=["'](?!#)""", text)


@pytest.mark.parametrize("goal", ["</script><img src=x>", "=1+1", "@SUM(A1)", '-2,"x"\n=3', "\t=1"])
def test_text_stays_text(tmp_path, goal):
    folder = run(tmp_path / "<img $run>", [2], goal, method=goal)
    page, _, stages = write_report([folder], tmp_path / "report.html")
    assert "<img" not in page.read_text()
    data = re.search(r'application/json">(.*?)</script>', page.read_text())
    assert json.loads(data[1])["episodes"][0]["goals"][0] == goal
    assert rows(stages)[0]["goal"] == (goal if goal[0] == "<" else f"'{goal}")


@pytest.mark.parametrize(
    ("reached", "origin", "named"),
    [
        ([2, 2], {"episode_set": "b"}, "the episodes differ"),
        ([2, 2], {"protocol": {"max_steps": 1500}}, "protocol.max_steps"),
        ([2], {}, "finished episodes differ, first at 1"),
        ([], {}, "holds no finished episode"),
    ],
)
def test_runs_that_differ_are_refused(tmp_path, reached, origin, named):
    folders = [run(tmp_path / "a", [2, 2]), run(tmp_path / "b", reached, **origin)]
    with pytest.raises(CrossNavError, match=named):
        write_report(folders, tmp_path / "report.html")
    assert not list(tmp_path.glob("report*"))


def test_a_folder_of_mixed_results_is_refused(tmp_path):
    other = run(tmp_path / "b", [2, 2], method="planar")
    shutil.copy(other / "episodes/1.json", run(tmp_path / "a", [2]) / "episodes")
    with pytest.raises(CrossNavError, match="planar"):
        write_report([tmp_path / "a"], tmp_path / "report.html")


def test_common_compares_what_all_have_finished(tmp_path):
    folders = [run(tmp_path / "a", [2, 0]), run(tmp_path / "b", [1])]
    scores = rows(write_report(folders, tmp_path / "report.html", common=True)[1])
    assert (scores[0]["metric"], scores[0]["mean"], scores[0]["count"]) == ("sr", "1.0", "1")


def test_intervals_agree_with_known_ones():
    none, half = wilson([0] * 10), wilson([0, 1] * 50)
    assert [none.low, none.high] == pytest.approx([0, 0.2775], abs=1e-4)
    assert [half.low, half.high] == pytest.approx([0.4038, 0.5962], abs=1e-4)
    even = bootstrap(np.linspace(0, 1, 400).tolist())
    margin = 1.96 / np.sqrt(12 * 400)
    assert [even.low, even.high] == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.003)


def test_a_path_is_split_by_floor_and_a_landing_is_no_floor():
    paths = episode_paths([result(0, 0)])
    assert paths["floors"] == [0, 2.8]
    lower, upper = paths["runs"][0][0][-1]
    assert (lower[:5], upper[0]) == ([0, 0, 0, 120, 0], 1)
    assert (sum(upper[1::2]), sum(upper[2::2])) == (60, 60)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(-3, 3)), min_size=1, max_size=20))
def test_a_thinned_path_stays_near_every_point(points):
    points = np.array(points)
    line = points[thin(points)]
    dense = np.concatenate([line, np.linspace(line[:-1], line[1:], 500).reshape(-1, 2)])
    assert np.linalg.norm(points[:, None] - dense, axis=2).min(axis=1).max() <= TOLERANCE + 0.01
