"""Killed, shared and clustered runs of the real navigator, in a tiny scene."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from crossnav.errors import CrossNavError
from crossnav_bridge import cluster
from crossnav_bridge.results import Results
from crossnav_bridge.scoring import EpisodeResult

EVAL = ("eval", "two.json", "--perception", "truth", "--protocol", "quick.yaml", "--out")
PATIENCE = 300  # seconds
# Plays the first episode, and then stays in the second.
HALFWAY = """
import time
from crossnav_bridge.runner import Player
from crossnav_cli.main import main
play = Player.play
def play_one(self, episode, watch):
    return play(self, episode, (lambda run: time.sleep(600)) if episode.id else watch)
Player.play = play_one
main()
"""
WRITER = """
import sys
from pathlib import Path
from crossnav_bridge.results import Results
from crossnav_bridge.scoring import EpisodeResult
results = Results(Path("out"), {"method": "paper"})
print(flush=True)
input()
for n in range(int(sys.argv[1]), 60, 2):
    results.add(EpisodeResult(id=n, scene="", goals=("a",), first_floor_change=None, stages=()))
"""


@contextmanager
def started(*words, **options):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, *words]
    with subprocess.Popen(command, env=environment, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def plain(crossnav, gallery, result_files):
    assert crossnav(*EVAL, "plain") == 0
    assert len(result_files("plain")) == 3
    return result_files("plain")


def test_a_killed_run_resumes_to_the_results_of_a_plain_run(crossnav, plain, result_files):
    first = Path("out/episodes/0.json")
    with started("-c", HALFWAY, *EVAL, "out") as process:
        wait_until(first.exists, process)
    assert process.returncode == -signal.SIGKILL
    assert not Path("out/episodes/1.json").exists()
    written = first.stat().st_ino
    assert crossnav(*EVAL, "out") == 0
    assert first.stat().st_ino == written
    assert result_files("out") == plain


def test_a_separate_cluster_gives_the_results_of_a_plain_run(
    crossnav, plain, result_files, tmp_path_factory
):
    elsewhere = tmp_path_factory.mktemp("cluster")
    file = elsewhere / "scheduler.json"
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    shared = (*loopback, "--scheduler-file", str(file))
    worker = ("-m", "dask", "worker", *shared, "--no-nanny", "--nthreads", "2")
    with (
        started("-m", "dask", "scheduler", *shared, "--port", "0", cwd=elsewhere) as scheduler,
        started(*worker, cwd=elsewhere),
        started(*worker, cwd=elsewhere),
    ):
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        with cluster.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
            assert crossnav(*EVAL, "out", "--scheduler", address) == 0
            assert len(client.nthreads()) == 2
        assert result_files("out") == plain
        os.killpg(scheduler.pid, signal.SIGKILL)
        scheduler.wait()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cluster, "CONNECT_SECONDS", 0.3)
        assert "Cannot reach a Dask scheduler" in crossnav(*EVAL, "late", "--scheduler", address)


def test_two_runs_into_one_folder_lose_nothing(gallery):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started("-c", WRITER, "0", **pipes) as even, started("-c", WRITER, "1", **pipes) as odd:
        assert even.stdout.readline() == odd.stdout.readline() == b"\n"
        for process in (even, odd):
            os.write(process.stdin.fileno(), b"\n")
        assert even.wait(PATIENCE) == odd.wait(PATIENCE) == 0
    assert json.loads(Path("out/summary.json").read_text())["episodes"] == 60


def test_of_two_different_runs_into_one_folder_the_later_writer_stops(tmp_path):
    first, second = (Results(tmp_path, {"method": name}) for name in ("paper", "planar"))
    result = EpisodeResult(id=0, scene="", goals=("a",), first_floor_change=None, stages=())
    first.add(result)
    with pytest.raises(CrossNavError, match="results of another run"):
        second.add(result.model_copy(update={"id": 1}))
    assert os.listdir(tmp_path / "episodes") == ["0.json"]
    assert json.loads((tmp_path / "summary.json").read_text())["method"] == "paper"
