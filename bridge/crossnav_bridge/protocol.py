"""The rules of a benchmark: the agent, its budget, and when it has succeeded or is stuck."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, field_validator, model_validator

from crossnav.actions import Outcome
from crossnav.arrays import Bools, Floats
from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav.policy.settings import PolicySettings
from crossnav.sensing.raw_images import check_size
from crossnav.settings_base import Section
from crossnav.user_files import read_yaml
from crossnav.validation import as_fault, validate
from crossnav_bridge.simulator import Agent, Instance


class SuccessRule(Section):
    """How close to an instance the camera and the reported point must both be."""

    distance: float = Field(gt=0, description="Metres, horizontally, to the instance's box.")
    height: float = Field(gt=0, description="Metres, vertically, to the centre of that box.")
    viewpoint: float | None = Field(
        default=None,
        gt=0,
        description="If given, success is instead to stop within so many metres of a viewpoint, "
        "and the other two only tell a wrong object from a stop too far away.",
    )

    def near(self, points: Floats, instance: Instance) -> Bools:
        """Whether each of the points, (..., 3), is close enough."""
        gap = (points - np.clip(points, instance.low, instance.high))[..., :2]
        rise = points[..., 2] - (instance.low[2] + instance.high[2]) / 2
        return (np.linalg.norm(gap, axis=-1) <= self.distance) & (np.abs(rise) <= self.height)

    def judge(
        self, camera: Floats, found: Floats, instances: list[Instance]
    ) -> tuple[Outcome, list[Instance]]:
        """The outcome of declaring `found`, and the instances that make it a success."""
        meant = [instance for instance in instances if self.near(found, instance)]
        if reached := [instance for instance in meant if self.near(camera, instance)]:
            return Outcome.SUCCESS, reached
        return Outcome.DECLARED_TOO_FAR if meant else Outcome.WRONG_OBJECT, []


class StuckRule(Section):
    """Too little motion for too long."""

    steps: int = Field(ge=1)
    distance: float = Field(gt=0, description="Metres.")
    degrees: float = Field(360.0, gt=0, description="By default, turning does not help.")

    def holds(self, trajectory: list[Floats]) -> bool:
        """Whether the last `steps` moves all ended close to the pose before them."""
        if len(trajectory) <= self.steps:
            return False
        change = np.array(trajectory[-self.steps :]) - trajectory[-self.steps - 1]
        moved = np.linalg.norm(change[:, :3], axis=1).max()
        turned = np.abs((np.degrees(change[:, 3]) + 180) % 360 - 180).max()
        return bool(moved < self.distance and turned < self.degrees)


class DepthRange(Section):
    """The metres between which the camera measures."""

    near: float = Field(ge=0)
    far: float = Field(gt=0)

    @model_validator(mode="after")
    def _check_order(self) -> "DepthRange":
        if self.near >= self.far:
            raise ValueError("near must be below far")
        return self

    def clip(self, depth: Floats) -> Floats:
        """A reading at a limit is no surface, so it becomes 0, as a camera's driver makes it."""
        return depth * ((depth > self.near) & (depth < self.far))


class Protocol(Section):
    """One file of `config/protocols`."""

    agent: Agent
    depth: DepthRange | None = None
    max_steps: int = Field(ge=1, description="Shared by all the goals of an episode.")
    success: SuccessRule
    stuck: tuple[StuckRule, ...]
    policy: dict[str, Any] = Field(default={}, description="Settings that suit the success rule.")

    @field_validator("policy")
    @classmethod
    def _check_policy(cls, policy: dict[str, Any]) -> dict[str, Any]:
        return PolicySettings.model_validate(policy).model_dump(exclude_unset=True)

    @field_validator("agent")
    @classmethod
    def _check_agent(cls, agent: Agent) -> Agent:
        for name, value in vars(agent).items():
            if not isinstance(value, bool) and value <= 0:
                raise ValueError(f"{name} must be above 0")
        if not 1 <= agent.hfov_degrees < 180:
            raise ValueError("hfov_degrees must be from 1 to below 180")
        with as_fault():
            check_size(agent.width, agent.height)
        return agent


def load_protocol(name: str = "mfmon") -> Protocol:
    """The protocol of that name in `config/protocols`, or else the one at that path."""
    folder = share_dir() / "config" / "protocols"
    names = sorted(path.stem for path in folder.glob("*.yaml"))
    path = folder / f"{name}.yaml" if name in names else Path(os.path.expanduser(name))
    if not os.path.exists(path):
        raise CrossNavError(f"Unknown protocol {name!r}. Give {', '.join(names)} or a YAML file.")
    return validate(Protocol, read_yaml(path, "protocol"), f"Protocol {path}")
