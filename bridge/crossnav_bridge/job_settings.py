"""The navigator's settings for a job: the method's, fitted to the protocol."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossnav.body import Body
from crossnav.errors import CrossNavError
from crossnav.settings import Settings, load_settings, read_settings
from crossnav_bridge.job import Job
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.simulator import Agent

MOVES = ("camera_height", "forward_step", "turn_degrees", "tilt_degrees")
SIZES = {
    "radius": "body_radius",
    "height": "body_height",
    "max_climb": "max_climb",
    "max_slope_degrees": "max_slope_degrees",
}


def job_settings(job: Job, *, graph: bool, robot: str | None = None) -> Settings:
    """The stages of a graph read the method and the config only, so there these must suffice."""
    changes = _protocol_changes(job, robot)
    if changes and graph:
        raise CrossNavError(
            f"The nodes' settings do not fit the protocol {job.protocol}. Put "
            f"`{json.dumps(changes)}` in the config file, or use `crossnav eval --graph`."
        )
    # The order of a model's sums depends on its threads. One thread, whatever the number of
    # workers, keeps the results the same.
    options = {"source": job.perception, "models": job.models, "threads": None if graph else 1}
    perception = {name: value for name, value in options.items() if value is not None}
    overrides = {"perception": perception, **changes}
    settings = load_settings(job.method, job.config, overrides, robot=robot)
    if settings.robot.continuous != (robot is not None):
        raise CrossNavError("--robot decides robot.continuous. Leave that setting out.")
    return settings


@contextmanager
def for_graph(job: Job) -> Iterator[Job]:
    """The job, with a config file that fits the nodes to the protocol if they need one."""
    with tempfile.TemporaryDirectory(prefix="crossnav_") as folder:
        if changes := _protocol_changes(job):
            settings = load_settings(job.method, job.config, changes)
            config = Path(folder, "settings.yaml")
            config.write_text(json.dumps(settings.model_dump(mode="json", exclude_unset=True)))
            job = job.model_copy(update={"config": config})
        yield job


def _protocol_changes(job: Job, robot: str | None = None) -> dict[str, dict[str, Any]]:
    """What the protocol needs of the settings, where the user has not said otherwise."""
    protocol = load_protocol(job.protocol)
    settings = load_settings(job.method, job.config, robot=robot)
    chosen = (read_settings(job.config) if job.config else {}).get("policy") or {}
    policy = {name: value for name, value in protocol.policy.items() if name not in chosen}
    body = _body_changes(job, protocol.agent, settings.body) if robot is None else {}
    changes = {"body": body, "policy": policy}
    return {section: values for section, values in changes.items() if values}


def _body_changes(job: Job, agent: Agent, body: Body) -> dict[str, Any]:
    """Settings may give the navigator another size, as a margin, but no other moves."""
    changes = {}
    for name, source in {**{move: move for move in MOVES}, **SIZES}.items():
        value = getattr(agent, source)
        if getattr(body, name) == value:
            continue
        if name not in body.model_fields_set:
            changes[name] = value
        elif name in MOVES:
            raise CrossNavError(
                f"The settings have body.{name}: {getattr(body, name)}, but the agent of the "
                f"protocol {job.protocol} has {value}. Leave that setting out."
            )
    return changes
