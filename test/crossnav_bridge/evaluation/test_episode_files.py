import gzip
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.errors import CrossNavError
from crossnav_bridge.episodes import (
    fingerprint,
    load_episodes,
    to_habitat,
    with_cross_floor_ids,
    with_goals,
)

ENTRY = {
    "scene_id": "hm3d/val/00999-Ab/Ab.basis.glb",
    "start_position": [1.5, 0.1, -2.0],
    "start_rotation": [0, 0.70711, 0, 0.70711],
    "object_goals": ["tv_monitor", "bed", "toilet"],
    "unknown_field": 1,
}


def write(path, *entries, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = json.dumps({"episodes": entries, **more}).encode()
    path.write_bytes(gzip.compress(raw) if path.suffix == ".gz" else raw)
    return path


def test_habitat_axes_become_the_map_frame(tmp_path):
    (episode,) = load_episodes(write(tmp_path / "a.json.gz", ENTRY))
    assert episode.position.tolist() == [2.0, -1.5, 0.1]
    assert episode.yaw == pytest.approx(math.pi / 2)
    assert episode.goals == ("tv_monitor", "bed", "toilet")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.tuples(*[st.floats(-99, 99)] * 3), st.floats(-3.1, 3.1), st.sampled_from([1, -1]))
def test_any_pose_survives_the_file(tmp_path_factory, position, yaw, sign):
    rotation = [0, sign * math.sin(yaw / 2), 0, sign * math.cos(yaw / 2)]
    entry = {**ENTRY, "start_position": to_habitat(position).tolist(), "start_rotation": rotation}
    (episode,) = load_episodes(write(tmp_path_factory.getbasetemp() / "pose.json", entry))
    assert [*episode.position, episode.yaw] == pytest.approx([*position, yaw], abs=1e-9)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_content_decides_how_a_file_is_read(tmp_path, encoding, pack):
    text = json.dumps({"episodes": [ENTRY]}, indent=1).replace("\n", "\r\n")
    (tmp_path / "b.json.gz").write_bytes(pack(text.encode(encoding)))
    plain = load_episodes(write(tmp_path / "a.json", ENTRY))
    assert fingerprint(load_episodes(tmp_path / "b.json.gz")) == fingerprint(plain)


@pytest.mark.parametrize(
    ("inside", "given"), [("", ""), ("val/content", "val"), ("val/content", "")]
)
def test_ids_run_over_the_files_in_case_sensitive_order(tmp_path, inside, given):
    for name, count in (("a.json.gz", 1), ("Z.json.gz", 2), ("5.json", 1)):
        write(tmp_path / inside / name, *[{**ENTRY, "scene_id": name[0]}] * count)
    (tmp_path / inside / "a.stage_config.json").write_text('{"up": [0, 1, 0]}')
    (tmp_path / inside / "._a.json.gz").write_bytes(b"\0\5\26\7")
    episodes = load_episodes(tmp_path / given)
    assert [(one.id, one.scene_id) for one in episodes] == [(0, "5"), (1, "Z"), (2, "Z"), (3, "a")]


def test_paths_may_be_written_as_on_windows(tmp_path):
    entry = {**ENTRY, "scene_id": "scenes\\a.glb"}
    (episode,) = load_episodes(write(tmp_path / "a.json", entry, furniture="models\\mine"))
    assert (episode.scene_id, episode.furniture.parts[-2:]) == ("scenes/a.glb", ("models", "mine"))


def test_two_splits_are_not_mixed(tmp_path):
    write(tmp_path / "val/content/a.json", ENTRY)
    write(tmp_path / "train/content/a.json", ENTRY)
    with pytest.raises(CrossNavError, match="several splits"):
        load_episodes(tmp_path)


def test_viewpoints_and_furniture_come_with_the_episode(tmp_path):
    view = {"agent_state": {"position": [4.0, 0.1, -2.2]}}
    goals = {
        "Ab.basis.glb_tv_monitor": [{"view_points": [view]}, {"view_points": []}],
        "Ab.basis.glb_bed": [{"view_points": []}],
        "Other.basis.glb_toilet": [{"view_points": [view]}],
    }
    path = write(tmp_path / "set/a.json", ENTRY, goals_by_category=goals, furniture="../models")
    (episode,) = load_episodes(path)
    assert list(episode.viewpoints) == ["tv_monitor"]
    np.testing.assert_allclose(episode.viewpoints["tv_monitor"], [[2.2, -4.0, 0.1]])
    assert episode.furniture == tmp_path.resolve() / "models"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("scene_id", " "),
        ("scene_id", "scenes\b.glb"),
        ("scene_id", "a" * 256),
        ("start_position", [1, 2]),
        ("start_position", [1, 2, 1e30]),
        ("object_goals", ["bed " * 51]),
        ("object_goals", ["?"]),
        ("start_position", [1, 2, math.nan]),
        ("start_rotation", [0, 0, 0, 0]),
        ("start_rotation", [0.70711, 0, 0.70711, 0]),
        ("object_goals", []),
        ("object_goals", ["bed", ""]),
        ("object_goals", "bed"),
    ],
)
def test_a_fault_names_its_file_episode_and_field(tmp_path, field, value):
    write(tmp_path / "a.json", ENTRY)
    write(tmp_path / "b.json", ENTRY, {**ENTRY, field: value})
    with pytest.raises(CrossNavError, match=rf"b\.json, episode 2 \(entry 2 .*{field}"):
        load_episodes(tmp_path)


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"[]", b'{"episodes": []}', b'{"episodes": 3}', gzip.compress(b"{}")[:12]],
)
def test_a_broken_file_is_named(tmp_path, content):
    (tmp_path / "broken.json.gz").write_bytes(content)
    with pytest.raises(CrossNavError, match=r"broken\.json\.gz"):
        load_episodes(tmp_path / "broken.json.gz")


def test_a_misspelt_episode_list_in_a_folder_is_not_skipped(tmp_path):
    write(tmp_path / "a.json", ENTRY)
    (tmp_path / "b.json").write_text(json.dumps([ENTRY]))
    with pytest.raises(CrossNavError, match=r"b\.json is not an episode file"):
        load_episodes(tmp_path)


def objectnav(split):
    entry = {name: ENTRY[name] for name in ("start_position", "start_rotation")}
    entry |= {"episode_id": "7", "goals": [], "object_category": "bed"}
    entry["scene_id"] = f"data/scene_datasets/{ENTRY['scene_id']}"
    seen = {"position": [9, 9, 9], "view_points": [{"agent_state": {"position": [1, 0, 2]}}]}
    goals = {"Ab.basis.glb_bed": [seen, {"position": [3, 1, 4], "view_points": []}]}
    write(split / "content/Ab.json.gz", entry, entry, goals_by_category=goals)
    return write(split / "val.json.gz", category_to_task_category_id={"bed": 1})


@pytest.mark.parametrize("given", ["", "val", "val/val.json.gz", "val/content"])
def test_objectnav_episodes_have_one_goal_and_ids_of_their_own(tmp_path, given):
    objectnav(tmp_path / "val")
    episodes = load_episodes(tmp_path / given)
    assert [(one.id, one.goals) for one in episodes] == [(0, ("bed",)), (1, ("bed",))]
    assert episodes[0].viewpoints["bed"].tolist() == [[-2, -1, 0]]
    assert episodes[0].centres["bed"].tolist() == [[-4, -3, 1]]


def test_onemap_episodes_take_their_goals_from_objectnav(tmp_path):
    entry = {**ENTRY, "floor": 0, "best_seq_dists": [[1.0, 3]]}
    write(tmp_path / "multi/00999-Ab/Ab_episodes.json.gz", entry)
    goals = objectnav(tmp_path / "val")
    (episode,) = with_goals(load_episodes(tmp_path / "multi"), goals)
    assert episode.viewpoints["bed"].tolist() == [[-2, -1, 0]]
    write(tmp_path / "multi/01000-Cd/Cd_episodes.json.gz", {**entry, "scene_id": "Cd.basis.glb"})
    with pytest.raises(CrossNavError, match=r"Cd_episodes\.json\.gz, episode 1: .* has no goals"):
        with_goals(load_episodes(tmp_path / "multi"), goals)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_ids_may_come_from_any_editor(tmp_path, encoding):
    episodes = load_episodes(write(tmp_path / "a.json", *[ENTRY] * 7))
    (tmp_path / "ids").write_bytes("0, 2,\r\n# 1 is not\r\n\r\n4\t6 6 # 5\r\n".encode(encoding))
    listed = with_cross_floor_ids(episodes, tmp_path / "ids")
    assert [one.cross_floor for one in listed] == [True, False] * 3 + [True]


@pytest.mark.parametrize("word", ["2", "-1", "1.0", "bed"])
def test_a_wrong_id_is_named_with_its_line(tmp_path, word):
    episodes = load_episodes(write(tmp_path / "a.json", ENTRY, ENTRY))
    (tmp_path / "ids").write_text(f"0\n1, {word}")
    with pytest.raises(CrossNavError, match=f"ids, line 2: '{word}'"):
        with_cross_floor_ids(episodes, tmp_path / "ids")


def test_furniture_counts_by_its_content_and_not_by_its_place(tmp_path):
    def digest(folder, model):
        (tmp_path / folder / "bed").mkdir(parents=True)
        (tmp_path / folder / "bed/a.glb").write_text(model)
        return fingerprint(load_episodes(write(tmp_path / "a.json", ENTRY, furniture=folder)))

    assert digest("here", "one") == digest("there", "one") != digest("other", "two")
