"""`crossnav bench lockstep`: a step through the node graph, beside a step of `Navigator`."""

import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from crossnav.errors import CrossNavError
from crossnav.navigator import Navigator
from crossnav_bridge.demo import demo_job
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.job import Job
from crossnav_bridge.node import EpisodeDriver, Lockstep
from crossnav_bridge.runner import run_here
from crossnav_bridge.speed.figures import Figure
from crossnav_bridge.speed.graph import open_graph
from crossnav_bridge.speed.timing import Stopwatch

MOST_RATIO = 1.5


def time_lockstep(episodes: Path | None, perception: str) -> list[Figure]:
    """By the wall clock, from a finished observation to its command. By default the demo's."""
    graph, alone = Stopwatch(time.monotonic), Stopwatch(time.monotonic)
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        options = {"episodes": episodes or demo_job(Path()).episodes, "perception": perception}
        job, job_alone = (Job.from_arguments({**options, "out": f"{folder}/{n}"}) for n in "ab")
        evaluation = Evaluation(job_alone, graph=False)
        with (
            open_graph("habitat.launch.yaml", {"perception": perception}) as stand,
            graph.timing(Lockstep, "step"),
        ):
            EpisodeDriver(stand, job).run()
        with alone.timing(Navigator, "step"):
            run_here(evaluation)
    if graph.laps != alone.laps:
        raise CrossNavError(f"The graph took {graph.laps} steps, and Navigator {alone.laps}.")
    return [
        Figure("steps", graph.laps, ""),
        Figure("navigator_step", alone.mean_ms, "ms"),
        Figure("graph_step", graph.mean_ms, "ms"),
        Figure("ratio", graph.mean_ms / alone.mean_ms, "", most=MOST_RATIO),
    ]
