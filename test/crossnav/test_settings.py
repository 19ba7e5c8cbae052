from pathlib import Path

import pytest

from crossnav import Navigator
from crossnav.errors import CrossNavError
from crossnav.settings import Settings, load_settings
from crossnav.settings_page import settings_page


def test_the_compared_methods_differ_from_the_paper_in_one_thing():
    paper = load_settings("paper")
    assert paper == Settings()
    assert load_settings("paper_no_history") == load_settings(
        "paper", overrides={"memory": {"history_pois": 0}}
    )
    assert load_settings("planar") == load_settings(
        "paper", overrides={"policy": {"use_stairs": False}}
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_changes_only_what_it_names(tmp_path, encoding):
    path = tmp_path / "mine.yaml"
    text = "mapping:\r\n  max_range: 4\r\nmemory:\r\n  live_score: 6e-1\r\npolicy:\r\n  # none\r\n"
    path.write_bytes(text.encode(encoding))
    changes = {"mapping": {"max_range": 4.0}, "memory": {"live_score": 0.6}}
    assert load_settings("default", path) == load_settings("default", overrides=changes)
    assert load_settings("default", path).memory.new_surface > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mapping:\n  voxel_sise: 0.1", "Did you mean mapping.voxel_size"),
        ("maping:\n  voxel_size: 0.1", "Did you mean mapping"),
        ("voxel_size: 0.1", "Did you mean mapping.voxel_size"),
        ("mapping:\n  voxel_size: 10", "mapping.voxel_size is 10"),
        ("mapping:\n  voxel_size: 0,1", "mapping.voxel_size is '0,1'"),
        ("mapping:\n  max_range: nan", "mapping.max_range is 'nan'"),
        ("mapping: 3", "mapping is '3'"),
        ("- mapping", "must hold sections"),
        ("mapping:\n\tvoxel_size: 0.1", "Line 2, column 1 is a tab"),
        ("mapping:\n  voxel_size:0.1", "a space after each colon"),
        ("mapping.voxel_size: 0.1", "`voxel_size:`, indented under `mapping:`"),
        ("/**:\n  ros__parameters:\n    method: paper", "no ROS parameter file"),
        ("robot:\n  max_speed: yes", "robot.max_speed is 'yes'"),
        ("policy:\n  patience: 1:30", "policy.patience is '1:30'"),
        ("camera:\n  depth_topic: /front-camera/depth", "camera.depth_topic.*only letters"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    with pytest.raises(CrossNavError, match=message) as error:
        load_settings("default", path)
    assert "mine.yaml" in str(error.value)


def test_a_value_is_read_as_its_declared_type(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(
        "memory: {history_pois: 010, live_steps: 30.0}\nrobot: {base_frame: 1, stairs: Yes}"
    )
    settings = load_settings(config=path)
    assert (settings.memory.history_pois, settings.memory.live_steps) == (10, 30)
    assert (settings.robot.base_frame, settings.robot.stairs) == ("1", True)


def test_an_empty_file_will_do_for_settings_but_not_for_a_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "empty.yaml").write_text("body:\n  # radius: 0.3\n")
    assert load_settings(config=Path("~/empty.yaml")) == load_settings()
    with pytest.raises(CrossNavError, match=r"empty\.yaml has no settings"):
        load_settings(robot="~/empty.yaml")


def test_the_settings_page_is_current(pytestconfig):
    assert (pytestconfig.rootpath / "docs" / "settings.md").read_text() == settings_page()


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(CrossNavError, match="default, paper, paper_no_history, planar"):
        load_settings("Paper")


@pytest.mark.parametrize("goal", ["", "  \n", '""', "sofa " * 100, "so\0fa", "caf\udce9"])
def test_a_bad_goal_is_refused(goal):
    navigator = Navigator(load_settings(overrides={"perception": {"source": "truth"}}))
    with pytest.raises(CrossNavError, match=r"empty|limit|control character"):
        navigator.set_goal(goal)
