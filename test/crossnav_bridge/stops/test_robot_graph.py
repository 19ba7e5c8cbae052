"""One robot.launch.yaml in a namespace, put through everything. The last test ends it."""

import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from lifelong_crossnav.srv import QueryMemory, SaveMap

from crossnav.actions import Velocity
from crossnav.storage.map_file import read_map
from crossnav_bridge.robot.localisation import PoseError
from crossnav_bridge.stops import faults, hall
from crossnav_bridge.stops.rig import NAMESPACE, open_rig
from crossnav_ros import topics
from crossnav_ros.conversions.basics import point_from_ros
from crossnav_ros.doctor import Survey
from crossnav_ros.domains import loopback_environment

SLOW_MODEL = """
import pathlib, sys, time

if any(word.endswith("semantic_memory") for word in sys.orig_argv):
    from crossnav.perception.truth import TruthEncoder

    folder, encode = pathlib.Path(__file__).parent, TruthEncoder.encode

    def slowly(self, frame):
        if (folder / "slow").exists():
            (folder / "running").touch()
            time.sleep(2)
            (folder / "running").unlink()
        while (folder / "hung").exists():
            time.sleep(0.05)
        return encode(self, frame)

    TruthEncoder.encode = slowly
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A folder whose files make the encoder slow or hang."""
    folder = tmp_path_factory.mktemp("model")
    (folder / "sitecustomize.py").write_text(SLOW_MODEL)
    return folder


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("maps") / "hall.map"


@pytest.fixture(scope="module")
def rig(model, kept):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in loopback_environment(69).items():  # so that they are restored
            patch.setenv(name, value)
        patch.setenv("PYTHONPATH", str(model), prepend=":")
        with open_rig(map=str(kept), save_period="10") as rig:
            rig.survey = Survey()
            rig.subscribe(topics.DIAGNOSTICS, rig.survey.hear)
            yield rig


def command(rig, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", "crossnav_cli", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    def result():
        rig.until(lambda: process.poll() is not None, arguments[0])
        return process.returncode, process.stdout.read()

    return result


def diagnosis(rig, *phrases):
    """Waits until the doctor would say each of these."""

    def says_so():
        report = "\n".join(rig.survey.report(NAMESPACE))
        return all(phrase in report for phrase in phrases)

    rig.survey.present = {f"{NAMESPACE}/{name}" for name in topics.STAGE_NODES}
    rig.until(says_so, f"the doctor to say {phrases}")


def outcome(rig):
    rig.until(rig.request.done, "the request to be taken")
    answer = rig.request.result().get_result_async()
    rig.until(answer.done, "the search to end")
    return answer.result().result


def assert_stop_then_silence(rig):
    def is_silent():
        count = len(rig.commands)
        rig.wait_for(0.4)
        return len(rig.commands) == count and not any(rig.commands[-1].velocity)

    rig.until(is_silent, "a stop and then silence")
    assert [sent.velocity for sent in rig.commands[-3:]] == [Velocity()] * 3


def test_nothing_moves_until_a_goal_arrives(rig):
    diagnosis(rig, "Nothing is broken.", "There is no goal", "Nothing offers /robot1/stair_mode")
    diagnosis(rig, "/robot1/motion_guard: latency", "/robot1/voxel_mapping: latency")
    assert rig.commands == []
    assert (rig.robot.state[:3] == hall.START).all()


def test_doctor_names_silent_depth_and_a_base_that_listens_for_the_other_type(rig):
    rig.destroy_subscription(rig.base)
    listener = rig.create_subscription(Twist, "/mux/cmd_vel_in", print, 1)
    diagnosis(rig, "Nobody listens to /robot1/cmd_vel. Candidates: /mux/cmd_vel_in.")
    rig.destroy_subscription(listener)

    listener = rig.create_subscription(TwistStamped, "cmd_vel", print, 1)
    depth = rig.lines[rig.robot.settings.camera.depth_topic]
    depth.is_cut = True
    phrases = (
        "offers /robot1/camera/camera/depth/image_rect_raw, but nothing arrives",
        "publishes Twist on /robot1/cmd_vel, but stop_rig listens for TwistStamped",
        "Set robot.velocity_type to twist_stamped",
    )
    diagnosis(rig, *phrases)
    for _ in range(5):  # on a loaded machine, DDS may not find the nodes in time
        status, output = command(rig, "doctor", "--namespace", "robot1")()
        if all(phrase in output for phrase in phrases):
            break
    else:
        pytest.fail(output)
    assert status == 1
    depth.is_cut = False
    rig.destroy_subscription(listener)
    rig.base = rig.create_subscription(Twist, "cmd_vel", rig.on_command, 100)


def test_a_slow_model_leaves_no_gap_in_the_commands(rig, model):
    rig.get_under_way()
    (model / "slow").touch()

    def drives_through_a_model_run():
        rig.get_under_way((model / "running").exists)
        first = len(rig.commands) - 1
        rig.wait_for(2.0)
        times = [*(sent.simulated for sent in rig.commands[first:]), rig.robot.now]
        return np.diff(times).max() < 0.101

    assert any(drives_through_a_model_run() for _ in range(5))  # a loaded machine leaves gaps


def test_a_new_obstacle_stops_the_robot_while_the_model_runs(rig):
    with faults.obstacle(0.7, rig):
        rig.until(lambda: rig.robot.velocity.forward < 0.01, "the robot to stand")
    assert rig.robot.collisions == 0


def test_what_a_slow_model_finds_lands_at_the_capture_pose(rig, model):
    goal = rig.search.goal
    answer = outcome(rig)
    (model / "slow").unlink()
    assert answer.outcome == "success"
    query = rig.caller(topics.QUERY_MEMORY)
    rig.until(query.service_is_ready, "the memory")
    asked = query.call_async(QueryMemory.Request(text=goal, count=1000))
    rig.until(asked.done, "the memory's answer")
    remembered = zip(asked.result().positions, asked.result().scores, strict=True)
    points = [answer.found[0], *(point for point, score in remembered if score > 0.9)]
    assert len(points) > 10
    # It is 0.6 m deep, and the robot drove a metre towards it during each run of the model.
    errors = [abs(point.x - hall.PLACES[goal][0]) for point in points]
    assert errors[0] < 0.4 and np.quantile(errors, 0.9) < 0.5  # a feature covers its surroundings


def test_a_model_that_never_returns_stops_the_robot(rig, model):
    rig.get_under_way()
    (model / "hung").touch()
    rig.until(lambda: "semantic_memory" in rig.guard.fault, "the guard to notice")
    assert_stop_then_silence(rig)
    diagnosis(rig, "The node semantic_memory is silent")
    (model / "hung").unlink()


@pytest.mark.parametrize(
    ("cause", "reason"), [("cancel", "was cancelled"), ("stop service", "stop service was called")]
)
def test_a_stop_that_is_asked_for_ends_the_search(rig, cause, reason):
    with faults.FAULTS[cause](rig):
        answer = outcome(rig)
        assert_stop_then_silence(rig)
    assert answer.outcome == "cancelled" and reason in answer.reason


@pytest.mark.parametrize(
    ("cause", "told"),
    [
        ("stale depth", "no fresh depth"),
        ("stale pose", "no fresh pose"),
        ("clock stalls", "clock stands still"),
        ("planner hangs", "planner is starting, dead or hung"),
    ],
)
def test_a_fault_gives_a_stop_then_silence_and_the_search_goes_on_after_it(rig, cause, told):
    with faults.FAULTS[cause](rig):
        search = rig.search.id
        rig.until(lambda: told in rig.guard.fault, "the guard to notice")
        assert_stop_then_silence(rig)
    rig.until(lambda: any(rig.commands[-1].velocity), "the robot to move on")
    assert rig.search.id == search


def test_a_clock_that_jumps_back_stops_the_robot_for_a_moment(rig):
    with faults.FAULTS["clock jumps back"](rig):
        rig.until(lambda: "jumped back" in rig.guard.fault, "the guard to notice")
    rig.get_under_way()
    diagnosis(rig, "Stops by the guard in the last minute")


def test_the_map_is_saved_while_the_robot_drives(rig, kept):
    def is_saved_without_a_gap():
        rig.get_under_way()
        first, saved = len(rig.commands) - 1, rig.caller(topics.SAVE_MAP)
        answer = saved.call_async(SaveMap.Request())
        rig.until(answer.done, "the save")
        assert (answer.result().refusal, answer.result().path) == ("", str(kept))
        times = [*(sent.simulated for sent in rig.commands[first:]), rig.robot.now]
        return np.diff(times).max() < 0.101

    rig.caller(topics.SAVE_MAP)
    rig.until(kept.exists, "a save that nobody asked for")
    assert any(is_saved_without_a_gap() for _ in range(5))  # a loaded machine leaves gaps
    assert all(read_map(kept).stages.values())


def test_a_contradicted_map_is_spared_until_the_robot_is_localised(rig, kept, monkeypatch):
    def call(service):
        rig.until(rig.caller(service).service_is_ready, service.name)
        answer = rig.caller(service).call_async(service.type.Request())
        rig.until(answer.done, service.name)
        return answer.result()

    call(topics.STOP)
    assert_stop_then_silence(rig)
    rig.is_paused = True
    call(topics.reset_service("voxel_mapping"))  # as a restart, it loads the file
    loaded = call(topics.GET_CELLS)
    assert len(loaded.cells.ids) >= len(read_map(kept).stages["geometry"]["cells"]) > 1000
    with monkeypatch.context() as patch:
        patch.setattr(PoseError, "at", lambda *_: np.array([0.0, 0.7, 0.4, 0.0, 0.0, 0.0]))
        rig.is_paused = False
        rig.until(lambda: not rig.guard.fault, "the guard to let go")
        rig.find("sofa")
        assert outcome(rig).outcome == "not_localised"
        diagnosis(rig, "Problem: What the camera sees contradicts the loaded map")
        before = kept.read_bytes()
        assert "contradicts" in call(topics.SAVE_MAP).refusal and kept.read_bytes() == before
    rig.until(lambda: call(topics.GET_CELLS).map_id != loaded.map_id, "the map to be loaded again")


def test_dead_nodes_are_restarted_and_the_search_is_finished(rig):
    with faults.FAULTS["planner dies"](rig):
        goal = rig.search.goal
        rig.process("semantic_memory").kill()
        assert_stop_then_silence(rig)
    answer = outcome(rig)  # only if the planner has the cells again, and the memory the goal
    assert answer.outcome == "success"
    np.testing.assert_allclose(point_from_ros(answer.found[0]), hall.PLACES[goal], atol=0.9)
    assert "snapshots" in {value.key for value in rig.survey.heard(NAMESPACE)["planner"].values}
    assert "The node planner died of signal 9, Killed. Restarting it." in rig.output()


def test_an_exception_in_the_policy_stops_the_robot_and_find_says_so(rig, monkeypatch):
    monkeypatch.setattr(rig, "find", lambda goal: None)  # the goals are the command's
    before = rig.search.id
    result = command(rig, "find", "--namespace", NAMESPACE, *["chair", "sofa"] * 9)
    rig.until(lambda: rig.search.id != before and rig.search.goal, "find's goal")
    with faults.FAULTS["exception in a stage"](rig):
        assert_stop_then_silence(rig)
        rig.until(lambda: "99 is not a valid Kind" in rig.output(), "the exception")
    status, output = result()
    assert status == 1 and ("was restarted" in output or "went away" in output)
    assert not any(rig.commands[-1].velocity)


@pytest.mark.parametrize("cause", ["SIGINT to the guard", "SIGTERM to the launcher"])
def test_a_signal_leaves_a_stop_as_the_last_command(rig, cause):
    with faults.FAULTS[cause](rig):
        first = len(rig.commands)

        def has_sent_its_stops():
            return sum(not any(sent.velocity) for sent in rig.commands[first:]) >= 3

        rig.wait_for(60, or_until=has_sent_its_stops)
        rig.wait_for(0.4)
        assert has_sent_its_stops() and not any(rig.commands[-1].velocity)


def test_the_map_was_saved_as_the_graph_ended(rig, kept):
    rig.launcher.wait(60)
    assert f"Saved the map {kept}." in rig.output()
