import contextlib
import os
import subprocess
import sys
import time
from dataclasses import fields, is_dataclass

import numpy as np
import psutil
import pytest
import rclpy
import trimesh
import yaml
from rclpy.signals import SignalHandlerOptions

from crossnav.paths import share_dir
from crossnav_ros.domains import claim_domain, loopback_environment

PATIENCE = 400  # seconds; only a hang takes this long


class Command:
    """A `crossnav` command in a process group of its own, as a shell would start it."""

    def __init__(self, log, *arguments):
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "crossnav_cli", *map(str, arguments)],
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    def nodes(self):
        children = psutil.Process(self.process.pid).children()
        return {os.path.basename(child.cmdline()[1]): child for child in children}

    def wait(self):
        return self.process.wait(PATIENCE)


class Ros:
    """The test's own node on a private loopback domain, and the commands that it starts."""

    def __init__(self, domain, folder):
        self.domain, self.folder = domain, folder
        self.node = rclpy.create_node("test")
        self.commands = []

    def start(self, *arguments):
        self.commands.append(Command(self.folder / f"{len(self.commands)}.log", *arguments))
        return self.commands[-1]

    def launch(self, file, **arguments):
        return self.start("launch", file, *(f"{k}:={v}" for k, v in arguments.items()))

    def until(self, condition, *running):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            for command in running:
                assert command.process.poll() is None, command.output
            assert time.monotonic() < deadline, [command.output for command in self.commands]
            rclpy.spin_once(self.node, timeout_sec=0.05)

    def result(self, future, *running):
        self.until(future.done, *running)
        return future.result()

    def call(self, service, request, *running):
        client = self.node.create_client(service.type, service.name)
        self.until(client.service_is_ready, *running)
        return self.result(client.call_async(request), *running)

    def listen(self, topic):
        heard = []
        qos = rclpy.qos.QoSProfile(depth=1000, durability=topic.qos.durability)
        self.node.create_subscription(topic.type, topic.name, heard.append, qos)
        return heard


@pytest.fixture(scope="module")
def ros(tmp_path_factory):
    domain, claim = claim_domain()
    with claim, pytest.MonkeyPatch.context() as patch:
        for name, value in loopback_environment(domain).items():
            patch.setenv(name, value)
        arguments = ["--ros-args", "--disable-external-lib-logs"]
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        ros = Ros(domain, tmp_path_factory.mktemp("logs"))
        yield ros
        for command in ros.commands:
            command.process.terminate()
            command.wait()
        ros.node.destroy_node()
        rclpy.shutdown()


@pytest.fixture(scope="session")
def is_gone():
    def is_gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return is_gone


@pytest.fixture(scope="session")
def assert_identical():
    def check(a, b):
        """The same values, bit for bit, in the same types."""
        if is_dataclass(a):
            assert type(a) is type(b)
            for field in fields(a):
                check(getattr(a, field.name), getattr(b, field.name))
        elif isinstance(a, np.ndarray):
            assert (a.dtype, a.shape) == (b.dtype, b.shape)
            assert a.tobytes() == b.tobytes()
        elif isinstance(a, tuple):
            for pair in zip(a, b, strict=True):
                check(*pair)
        else:
            assert a == b
            assert not isinstance(a, np.float32)  # its arithmetic differs from a float's

    return check


@pytest.fixture(scope="session")
def small_world(tmp_path_factory):
    """A folder with `room.glb`, `loft.glb` (the room, with stairs to a gallery) and a protocol."""
    folder = tmp_path_factory.mktemp("small world: \"é\" 'a'")

    def hall(length, height):
        return {
            "floor": [(0, 0, -0.2), (length, 3, 0)],
            "ceiling": [(0, 0, height), (length, 3, height + 0.2)],
            "wall_west": [(-0.2, 0, 0), (0, 3, height)],
            "wall_east": [(length, 0, 0), (length + 0.2, 3, height)],
            "wall_south": [(0, -0.2, 0), (length, 0, height)],
            "wall_north": [(0, 3, 0), (length, 3.2, height)],
            "chair.0": [(0.1, 2.3, 0), (0.7, 2.9, 0.9)],
        }

    room = {**hall(4, 2.5), "sofa.0": [(3.2, 0.1, 0), (3.9, 1.6, 0.8)]}
    loft = {
        **hall(9, 4.2),
        **{
            f"stairs.{n}": [(3 + 0.28 * n, 0, 0), (3.28 + 0.28 * n, 1.2, 0.18 * (n + 1))]
            for n in range(9)
        },
        "wall_stairs": [(3, 1.2, 0), (5.52, 3, 4.2)],
        "gallery": [(5.52, 0, 0), (9, 3, 1.8)],
        "bed.0": [(7, 1.7, 1.8), (8.9, 2.9, 2.4)],
    }
    for name, boxes in (("room", room), ("loft", loft)):
        scene = trimesh.Scene()
        for node, corners in boxes.items():
            gltf = np.array(corners)[:, [1, 2, 0]] * [-1, 1, -1]
            scene.add_geometry(trimesh.creation.box(bounds=np.sort(gltf, axis=0)), node, node)
        scene.export(folder / f"{name}.glb")

    protocol = yaml.safe_load((share_dir() / "config/protocols/mfmon.yaml").read_text())
    protocol["agent"].update(width=160, height=160)
    protocol["max_steps"] = 300
    (folder / "small.yaml").write_text(yaml.safe_dump(protocol))
    return folder
