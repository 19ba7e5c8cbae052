"""Many goals in one house through the node graph, with each node's time and memory."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import rclpy
from lifelong_crossnav import msg

from crossnav.errors import CrossNavError
from crossnav_bridge.episodes import to_habitat
from crossnav_bridge.generation import CATEGORIES
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_ros import topics
from crossnav_ros.domains import claim_domain
from crossnav_ros.visitor import visit

PARTS = 5


class Mark(NamedTuple):
    """Taken at the first frame, and at the end of each goal."""

    frame: int
    seconds: float  # of CPU, in the six stages' nodes
    megabytes: float


def endure(scene: str, count: int, show: Callable[[str], None]) -> dict[str, Any]:
    domain, claim = claim_domain()
    with claim, tempfile.TemporaryDirectory(prefix="crossnav-") as name:
        folder = Path(name)
        arguments = {**_write_job(scene, count, folder), "perception": "truth", "domain": domain}
        command = [sys.executable, "-m", "crossnav_cli", "launch", "habitat.launch.yaml"]
        command += [f"{key}:={value}" for key, value in arguments.items()]
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(command, stdout=log, stderr=log) as launcher,
        ):
            try:
                marks = _watch(launcher, domain, show)
            finally:
                launcher.terminate()
        if launcher.returncode != 0:
            raise CrossNavError(
                f"The graph failed.\n{(folder / 'log').read_text(errors='replace')}"
            )
        stages = json.loads((folder / "out/episodes/0.json").read_text())["stages"]
    bounds = np.unique(np.linspace(0, len(marks) - 1, PARTS + 1).round().astype(int)).tolist()
    parts = [
        {
            "goals": f"{first + 1} to {last}",
            "steps": (steps := marks[last].frame - marks[first].frame),
            "cpu_ms_per_step": round(
                1000 * (marks[last].seconds - marks[first].seconds) / max(steps, 1), 1
            ),
            "megabytes": round(marks[last].megabytes),
        }
        for first, last in itertools.pairwise(bounds)
    ]
    reached = sum(stage["outcome"] == "success" for stage in stages)
    return {"goals": count, "reached": reached, "parts": parts}


def _write_job(scene: str, count: int, folder: Path) -> dict[str, Path]:
    """One episode that goes through all categories again and again, in new orders."""
    protocol = load_protocol()
    truth = SceneLoader(Path.cwd(), protocol).load(scene, None)
    start, random = truth.simulator.random_points(1, 0)[0], np.random.default_rng(0)
    present = [name for name in CATEGORIES if truth.can_reach(start, name)]
    if len(present) < 2:
        raise CrossNavError(f"{scene} needs reachable things of two of {', '.join(CATEGORIES)}.")
    rounds = (present[n] for _ in itertools.count() for n in random.permutation(len(present)))
    goals = [goal for goal, _ in itertools.islice(itertools.groupby(rounds), count)]
    position = to_habitat(start).tolist()
    episode = {"start_position": position, "start_rotation": [0, 0, 0, 1], "object_goals": goals}
    files = {"episodes": folder / "goals.json", "protocol": folder / "long.yaml"}
    files["episodes"].write_text(json.dumps({"episodes": [{"scene_id": scene, **episode}]}))
    budget = {"max_steps": protocol.max_steps * count}
    files["protocol"].write_text(protocol.model_copy(update=budget).model_dump_json())
    return {**files, "scenes": Path.cwd(), "out": folder / "out"}


def _watch(
    launcher: subprocess.Popen[bytes], domain: int, show: Callable[[str], None]
) -> list[Mark]:
    marks: list[Mark] = []

    def on_decision(decision: msg.Decision) -> None:
        if decision.outcome or not marks:
            with suppress(psutil.NoSuchProcess):  # the run may have ended with this goal
                marks.append(Mark(decision.frame_id, *_use(launcher.pid)))
            show(f"{len(marks) - 1} goals in {decision.frame_id} steps")

    with visit("bench", domain) as node:
        topic = topics.DECISION
        node.create_subscription(topic.type, topic.name, on_decision, topics.CHANGES)
        while launcher.poll() is None:
            rclpy.spin_once(node, timeout_sec=0.5)
    return marks


def _use(launcher: int) -> tuple[float, float]:
    children = psutil.Process(launcher).children()
    nodes = [c for c in children if set(map(os.path.basename, c.cmdline())) & {*topics.STAGE_NODES}]
    if len(nodes) < len(topics.STAGE_NODES):
        raise psutil.NoSuchProcess(launcher)
    return sum(sum(n.cpu_times()[:2]) for n in nodes), sum(n.memory_info().rss for n in nodes) / 1e6
