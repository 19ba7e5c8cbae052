import ast
import gc
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from crossnav.actions import Action
from crossnav.errors import CrossNavError
from crossnav_bridge.habitat import HabitatSimulator, worker
from crossnav_bridge.habitat.process import WorkerProcess
from crossnav_bridge.simulator import Agent

PATIENCE = 60  # seconds


def workers():
    children = psutil.Process().children()
    return [child for child in children if worker.__file__ in child.cmdline()]


@pytest.fixture
def open_scan(write_scan, tmp_path):
    scene_id = write_scan(tmp_path)
    return lambda python: HabitatSimulator(python, scene_id, tmp_path, agent=Agent(32, 32))


def test_the_worker_is_python_3_9_and_imports_only_numpy():
    tree = ast.parse(Path(worker.__file__).read_text(), feature_version=(3, 9))
    names = {n.module for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)}
    names |= {a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names}
    assert names - sys.stdlib_module_names == {"numpy"}


def test_a_missing_interpreter_is_named(open_scan, tmp_path):
    with pytest.raises(CrossNavError, match=r"Cannot start .*nothing: No such file"):
        open_scan(str(tmp_path / "nothing"))


def test_an_import_error_is_shown(open_scan, interpreter, tmp_path):
    (tmp_path / "habitat_sim.py").write_text("raise ImportError('libEGL.so.1 is missing')")
    before = workers()
    with pytest.raises(CrossNavError, match=r"ImportError: libEGL.so.1 is missing"):
        open_scan(interpreter(PYTHONPATH=tmp_path))
    assert set(workers()) <= set(before)


def test_without_cuda_any_device_serves(open_scan, stand_in):
    assert open_scan(stand_in(cuda=False)).observe(0).depth.any()


def test_when_no_device_serves_habitats_words_are_shown(open_scan, stand_in):
    with pytest.raises(CrossNavError, match=r"(?s)status 1 .*Unable to create windowless context"):
        open_scan(stand_in("0.2.4", cuda=False))


def test_a_crash_is_reported_and_costs_one_episode(open_scan, stand_in):
    before = workers()
    simulator = open_scan(stand_in())
    (process,) = set(workers()) - set(before)
    process.send_signal(signal.SIGSEGV)
    with pytest.raises(CrossNavError, match=r"signal 11 \(Segmentation fault\)"):
        simulator.observe(0)
    with pytest.raises(CrossNavError, match="has ended"):
        simulator.act(Action.FORWARD)
    simulator.reset(np.array([-3.0, -4.0, 0.0]), 0.0)
    simulator.act(Action.FORWARD)
    assert simulator.state[:2] == pytest.approx([-2.75, -4])


@pytest.mark.parametrize("request_size", [1, 10**6])
def test_a_worker_that_hangs_is_ended(interpreter, request_size):
    process = WorkerProcess(interpreter("sleep 600 & wait"), timeout=0.2)
    with pytest.raises(CrossNavError, match=r"no answer in 0.2 s at 'snap'"):
        process.call("snap", np.zeros(request_size))
    assert not process.alive


def test_the_variables_of_ros_are_not_inherited(interpreter, monkeypatch):
    for name in ("LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE", "PYTHONPATH", "KEPT"):
        monkeypatch.setenv(name, name)
    echo = 'echo "<$LD_LIBRARY_PATH$_ROS_WHEELS_BOOTSTRAP_COMPLETE$PYTHONPATH$KEPT>"'
    with pytest.raises(CrossNavError, match="<KEPT>"):
        WorkerProcess(interpreter(echo)).call("objects")


def test_a_worker_outlives_its_thread_but_not_its_simulator(open_scan, stand_in):
    before, simulators = workers(), []
    thread = threading.Thread(target=lambda: simulators.append(open_scan(stand_in())))
    thread.start()
    thread.join()
    assert simulators[0].observe(0).depth.any()
    (process,) = set(workers()) - set(before)
    gc.disable()
    simulators.clear()
    gc.enable()
    assert not process.is_running()


def test_a_busy_worker_ends_with_its_killed_parent(interpreter, tmp_path):
    os.mkfifo(pipe := tmp_path / "alive")
    python = interpreter(f"(echo started; sleep {2 * PATIENCE}; echo survived) > {pipe} & wait")
    code = "from crossnav_bridge.habitat.process import WorkerProcess\n"
    code += f"worker = WorkerProcess({python!r}); print(flush=True); worker.call('objects')"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"\n"
        with pipe.open() as output:
            assert output.readline() == "started\n"
            parent.kill()
            assert output.read() == ""
