import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_bridge.job import Job
from crossnav_ros import doctor, find, topics, visitor
from crossnav_ros.domains import loopback_environment
from crossnav_ros.launch_file import LaunchFile
from crossnav_ros.launcher import launch

HABITAT = share_dir() / "launch" / "habitat.launch.yaml"
ROBOT = HABITAT.with_name("robot.launch.yaml")
NODE = "pkg: lifelong_crossnav, exec: planner"


def parameters(program):
    words = program.command
    pairs = (words[n + 1].split(":=", 1) for n, word in enumerate(words) if word == "-p")
    return {name: yaml.safe_load(value) for name, value in pairs}


def test_the_habitat_file_starts_seven_nodes_on_loopback():
    programs = LaunchFile(HABITAT).programs({"domain": "77"})
    assert {program.name for program in programs[:-1]} == set(topics.STAGE_NODES)
    assert [program.name for program in programs[6:]] == ["habitat_bridge"]
    for program in programs:
        assert program.required
        assert loopback_environment(77).items() <= program.environment.items()


@pytest.mark.parametrize("text", ["007", "true", "a: b #c", "$(var out)", "\"é\" 'x' \\\n", "[1]"])
def test_every_option_of_a_job_reaches_the_bridge_as_text(text):
    arguments = dict.fromkeys(Job.model_fields, text)
    assert parameters(LaunchFile(HABITAT).programs(arguments)[-1]) == {**arguments, "scene": ""}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"episode": "x"}, "no argument 'episode'. Did you mean episodes?"),
        ({"domain": "300"}, "not a number from 0 to 232"),
        ({"rviz": "maybe"}, "'maybe', not true or false"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, complaint):
    with pytest.raises(CrossNavError, match=complaint):
        launch(Path("habitat.launch.yaml"), arguments)


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("group: []", "has group, which this reader does not know"),
        (f"node: {{{NODE}, ros_args: a}}", "has ros_args"),
        (f"node: {{{NODE}, respawn_delay: -1.0}}", "respawn_delay must be seconds"),
        (f"node: {{{NODE}, output: log}}", "output can only be screen"),
        (f"node: {{{NODE}, param: [{{from: a.yaml}}]}}", "has from"),
        (f"node: {{{NODE}, name: $(env HOME)}}", r"only \$\(var\)"),
        (f"node: {{{NODE}, name: $(var who)}}", "who is used before it is declared"),
        ("node: {pkg: lifelong_crossnav}", "lacks exec"),
        ("node: {pkg: lifelong_crossnav, exec: pilot}", "has no executable pilot"),
        ("node: {pkg: absent_package, exec: a}", "absent_package is not installed"),
        (f"include: {{file: {ROBOT}}}", "the include of robot.launch.yaml lacks robot"),
        ("arg: {name: a}", "needs a:=VALUE"),
        ("arg: {name: a, default: 1}", "1 must be text"),
        ("arg: {name: a, default: b}", "starts no node"),
        ("arg: {name: [a]}", "must be text"),
        ("set_env: {name: a=b, value: c}", "not the name of an environment variable"),
        ('set_env: {name: a, value: "\\0"}', "control character"),
        ("include: {file: a.yaml}", "includes itself"),
        ("arg: {", "Cannot read the launch file"),
    ],
)
def test_what_the_reader_does_not_know_is_refused(tmp_path, monkeypatch, entry, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text(f"launch:\n- {entry}\n")
    with pytest.raises(CrossNavError, match=complaint):
        launch(tmp_path / "a.yaml", {})


def test_the_robot_file_restarts_seven_nodes_in_the_robots_namespace(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "5")
    given = {"robot": "go2", "camera": "zed", "namespace": "dog", "cmd_vel": "/mux/in", "tf": "/tf"}
    programs = LaunchFile(ROBOT).programs(given)
    assert {program.name for program in programs} == {*topics.STAGE_NODES, "motion_guard"}
    for program in programs:
        assert (program.required, program.respawn_delay) == (False, 1.0)
        assert program.environment["ROS_DOMAIN_ID"] == "5"
        assert {"__ns:=/dog", "cmd_vel:=/mux/in", "tf_static:=/tf_static"} <= set(program.command)
        assert parameters(program)["use_sim_time"] is False


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({}, "needs robot:=VALUE"),
        ({"robot": "spot", "namespace": "my-robot"}, "'my-robot' is not a ROS namespace"),
        ({"robot": "spot", "cmd_vel": "cmd vel"}, "'cmd vel', for cmd_vel, is not a topic's"),
    ],
)
def test_the_robot_file_refuses_a_missing_profile_and_bad_names(arguments, complaint):
    with pytest.raises(CrossNavError, match=complaint):
        LaunchFile(ROBOT).programs({"camera": "oak", **arguments})


def test_a_graph_in_a_namespace_is_chosen_only_when_there_is_no_doubt():
    assert visitor.choose_namespace(None, set()) is None
    assert visitor.choose_namespace(None, {"/", "/a"}) == "/"
    assert visitor.choose_namespace(None, {"/a"}) == "/a"
    assert visitor.choose_namespace("/b", {"/", "/b"}) == "/b"
    for asked, found in ((None, {"/a", "/b"}), ("/c", {"/a"})):
        with pytest.raises(CrossNavError, match="Choose with --namespace: /a"):
            visitor.choose_namespace(asked, found)


def test_rviz_gets_the_shipped_view_and_may_be_closed(tmp_path, monkeypatch):
    for name in ("share/ament_index/resource_index/packages/rviz2", "lib/rviz2/rviz2"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    rviz = LaunchFile(HABITAT).programs({"rviz": "true", "domain": "77"})[0]
    assert rviz.command[1] == "-d" and Path(rviz.command[2]).is_file()
    assert rviz.environment["ROS_DOMAIN_ID"] == "77"
    assert not rviz.required


def test_find_and_doctor_say_when_no_graph_is_running(monkeypatch, capsys):
    for name, value in loopback_environment(69).items():
        monkeypatch.setenv(name, value)
    for module in (find, visitor):  # ignore this machine's other graphs
        monkeypatch.setattr(module, "domains_taking_goals", list)
    monkeypatch.setattr(find, "DISCOVERY_SECONDS", 0.0)
    with pytest.raises(CrossNavError, match=r"No graph is running.* domain 69"):
        find.find(["sofa"])
    monkeypatch.setattr(doctor, "LISTEN_SECONDS", 0.0)
    assert doctor.doctor(None) == 1
    assert "No graph is running on ROS domain 69" in capsys.readouterr().out


def test_find_prefers_a_simulated_graph_and_never_guesses_between_two(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "5")
    monkeypatch.setattr(visitor, "domains_taking_goals", lambda: [71])
    assert visitor.simulated_domain() == 71
    monkeypatch.setattr(visitor, "domains_taking_goals", lambda: [71, 72])
    with pytest.raises(CrossNavError, match="domains 71, 72"):
        visitor.simulated_domain()
    monkeypatch.setenv("ROS_DOMAIN_ID", "72")
    assert visitor.simulated_domain() == 72


def test_no_node_imports_torch_before_it_loads_a_model():
    modules = [f"crossnav_ros.nodes.{name}" for name in topics.STAGE_NODES]
    script = f"""
import sys, crossnav_bridge.node, crossnav_ros.nodes.motion_guard, {", ".join(modules)}
from crossnav.perception.loading import load_stair_segmenter
from crossnav.settings import load_settings
assert load_stair_segmenter(load_settings().perception) is None
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
