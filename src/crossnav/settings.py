"""All settings, and how a method's preset, a user's file and overrides make them."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from crossnav.body import Body
from crossnav.driving.settings import MountSettings, RobotSettings
from crossnav.errors import CrossNavError
from crossnav.mapping.settings import MappingSettings
from crossnav.memory.settings import MemorySettings
from crossnav.paths import share_dir
from crossnav.perception.settings import PerceptionSettings
from crossnav.planning.settings import PlanningSettings
from crossnav.policy.settings import PolicySettings
from crossnav.sensing.settings import CameraSettings, SensingSettings
from crossnav.settings_base import Section
from crossnav.stairs.settings import StairSettings
from crossnav.user_files import read_yaml
from crossnav.validation import MOST_FAULTS, UNKNOWN_KEY, explain, field_name


class Settings(Section):
    """The declared defaults are the `paper` method; the other presets list their differences."""

    body: Body = Body()
    robot: RobotSettings = RobotSettings()
    mount: MountSettings = MountSettings()
    camera: CameraSettings = CameraSettings()
    sensing: SensingSettings = SensingSettings()
    mapping: MappingSettings = MappingSettings()
    stairs: StairSettings = StairSettings()
    memory: MemorySettings = MemorySettings()
    perception: PerceptionSettings = PerceptionSettings()
    planning: PlanningSettings = PlanningSettings()
    policy: PolicySettings = PolicySettings()

    @property
    def inflation(self) -> float:
        """The distance from an obstacle's voxel, centre to centre, at which the body is clear."""
        # A robot that drives checks its footprint against the walls' points, so routes may dare.
        spare = 0.2 if self.robot.continuous else 0.9
        return self.body.radius + spare * self.mapping.voxel_size


def load_settings(
    method: str = "default",
    config: Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    robot: str | None = None,
    camera: str | None = None,
) -> Settings:
    """Later layers win: the method, the robot's profile, the camera's preset, the config file
    and the overrides. A profile or preset is a name in `config/`, or the path of such a file."""
    files = [_preset("method", method)]
    if robot is not None:
        files += [share_dir() / "config" / "driving.yaml", _preset("robot", robot)]
    if camera is not None:
        files.append(_preset("camera", camera))
    if config is not None:
        files.append(config)
    values: dict[str, Any] = {}
    for file in files:
        changes = read_settings(file)
        # An empty profile would drive a real robot as if it were 20 cm wide.
        if not any(changes.values()) and file not in (config, files[0]):
            raise CrossNavError(f"{file} has no settings. Start from a copy of a shipped one.")
        values = _merged(values, changes)
        _validated(values, f"{file}: ")
    return _validated(_merged(values, overrides or {}), "")


def _preset(kind: str, name: str) -> Path:
    presets = {path.stem: path for path in (share_dir() / "config" / f"{kind}s").glob("*.yaml")}
    if name in presets:
        return presets[name]
    if name.lower().endswith((".yaml", ".yml")):
        return Path(name)
    names = ", ".join(sorted(presets))
    raise CrossNavError(f"Unknown {kind} {name!r}. Choose from: {names}, or give a .yaml file.")


def _validated(values: Mapping[str, Any], where: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = " ".join(map(_explain, error.errors()[:MOST_FAULTS]))
        raise CrossNavError(where + faults) from None


def read_settings(path: Path) -> dict[str, Any]:
    """One file's sections, unchecked."""
    values = read_yaml(path, "settings file")
    if not isinstance(values, dict | None):
        raise CrossNavError(f"{path} must hold sections of settings, such as 'mapping:'.")
    return values or {}


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, section in changes.items():
        known = merged.get(name, {})
        if section is None:  # a heading whose settings are all commented out
            section = {}
        both = isinstance(section, Mapping) and isinstance(known, Mapping)
        merged[name] = {**known, **section} if both else section
    return merged


def _explain(fault: Mapping[str, Any]) -> str:
    if fault["type"] not in UNKNOWN_KEY:
        return f"Setting {explain(fault)}"
    name, sections = field_name(fault), Settings().model_dump()
    known = [*sections, *(f"{section}.{key}" for section in sections for key in sections[section])]
    if name in known:
        section, _, key = name.partition(".")
        return f"In a file, {name} is written as `{key}:`, indented under `{section}:`."
    if isinstance(fault["input"], Mapping) and "ros__parameters" in fault["input"]:
        return f"This is no ROS parameter file: leave out `{name}:` and `ros__parameters:`."
    nearest = get_close_matches(name.lower(), known, 1, 0)[0]
    return f"Unknown setting {name}. Did you mean {nearest}?"
