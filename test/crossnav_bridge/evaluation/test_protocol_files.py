import pytest

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_bridge.job import Job
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.simulator import Agent


def test_the_shipped_protocol_is_mfmon():
    protocol = load_protocol()
    assert protocol.agent == Agent()
    assert (protocol.max_steps, protocol.success.distance, protocol.success.height) == (
        1200,
        1.5,
        1,
    )


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("max_steps: 1200", "max_steps: 0", "max_steps"),
        ("sliding:", "slidding:", "agent.slidding"),
        ("body_radius: 0.1", "body_radius: -1", "body_radius"),
        ("body_radius: 0.1", "body_radius: .nan", "body_radius"),
        ("width: 640", "width: 64000", "agent: The image is 64000x640"),
        ("hfov_degrees: 90.0", "hfov_degrees: 1e-300", "hfov_degrees"),
        ("stuck:", "policy: {found_distanse: 1}\nstuck:", "policy.found_distanse"),
        ("stuck:", "stuck: [", "Cannot read"),
    ],
)
def test_a_wrong_protocol_is_refused(tmp_path, old, new, named):
    text = (share_dir() / "config/protocols/mfmon.yaml").read_text()
    (tmp_path / "mine.yaml").write_text(text.replace(old, new))
    with pytest.raises(CrossNavError, match=named):
        load_protocol(str(tmp_path / "mine.yaml"))


def test_a_job_survives_being_launch_arguments():
    job = Job(episodes="a b.json", out="7", perception="truth", limit=3, record=True)
    arguments = job.to_arguments()
    assert all(isinstance(value, str) for value in arguments.values())
    assert Job.from_arguments({"config": "", "method": "", **arguments}) == job


def test_a_launch_argument_may_start_with_a_tilde(monkeypatch):
    monkeypatch.setenv("HOME", "/home/robot")
    job = Job.from_arguments({"episodes": "~/a.json", "out": "~/runs"})
    assert (str(job.episodes), str(job.out)) == ("/home/robot/a.json", "/home/robot/runs")
