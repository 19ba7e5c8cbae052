"""ROS parameters, derived from the one declaration of the settings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from crossnav.settings import Settings, load_settings
from crossnav.storage.keeping import Keeping
from crossnav.validation import validate

BUILT_IN = ("use_sim_time", "start_type_description_service")


def take_parameters(node: Node) -> dict[str, Any]:
    """What the node was started with. An empty text, a launch argument's default, is left out."""
    given = {
        name: node.get_parameter(name).value
        for name in node.get_parameters_by_prefix("")
        if name not in BUILT_IN
    }
    for name in given:
        node.undeclare_parameter(name)
    return {name: value for name, value in given.items() if value != ""}


def read_settings(node: Node) -> Settings:
    return read_parameters(node)[0]


def read_parameters(node: Node) -> tuple[Settings, Keeping]:
    given = take_parameters(node)
    own = {name: given.pop(name) for name in Keeping.model_fields if name in given}
    keeping = validate(Keeping, own, "Wrong argument")
    settings = settings_from_parameters(given)
    declare_settings(node, settings)
    declare_settings(node, keeping)
    return settings, keeping


def settings_from_parameters(given: dict[str, Any]) -> Settings:
    """`method`, `robot`, `camera` and `config` choose the files; others are settings' paths."""
    given = dict(given)
    method, config = given.pop("method", "default"), given.pop("config", None)
    presets = {kind: str(given.pop(kind)) for kind in ("robot", "camera") if kind in given}
    overrides: dict[str, Any] = {}
    for name, value in sorted(given.items(), reverse=True):
        *sections, key = name.split(".")
        section = overrides
        for part in sections:
            section = section.setdefault(part, {})
        section[key] = value
    file = None if config is None else Path(str(config))
    return load_settings(str(method), file, overrides, **presets)


def declare_settings(node: Node, settings: BaseModel) -> None:
    """Show the values in force as read-only parameters."""
    for name, value, description in _flatten(settings, ""):
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        node.declare_parameter(name, value, descriptor, ignore_override=True)


def _flatten(section: BaseModel, prefix: str) -> Iterator[tuple[str, Any, str]]:
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        member = getattr(section, name)
        if isinstance(member, BaseModel):
            yield from _flatten(member, f"{prefix}{name}.")
        else:
            yield prefix + name, values[name], field.description or ""
