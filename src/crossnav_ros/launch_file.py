"""A strict reader of the part of ROS's YAML launch format that our launch files use."""

import json
import os
import re
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_prefix

from crossnav.errors import CrossNavError
from crossnav.paths import PACKAGE, share_dir
from crossnav.sensing.topic_names import ROS_NAME
from crossnav.user_files import read_yaml
from crossnav_ros.processes import Program
from crossnav_ros.visitor import absolute_namespace

# The keys that each kind of entry must have, and those that it may have.
ENDING_KEYS = {"on_exit", "respawn", "respawn_delay"}
KEYS = {
    "arg": ({"name"}, {"default", "description"}),
    "set_env": ({"name", "value"}, set()),
    "include": ({"file"}, {"if", "arg"}),
    "node": (
        {"pkg", "exec"},
        {"name", "namespace", "output", "param", "remap", "args", "if"} | ENDING_KEYS,
    ),
}
PARAMETER_KEYS = ({"name", "value", "type"}, set[str]())
SUBSTITUTION = re.compile(r"\$\((?:(var|find-pkg-share) ([\w.-]+)\))?")
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class LaunchFile:
    def __init__(self, path: Path, included_by: tuple[str, ...] = ()) -> None:
        self.path = path
        content = read_yaml(path, "launch file", typed=True)  # as upstream reads it
        self._chain = (*included_by, os.path.realpath(path))
        if self._chain[-1] in included_by:
            raise self._refusal("it includes itself")
        entries = self._checked(content, "the file", {"launch"}, set())["launch"]
        self._entries = [self._entry(entry) for entry in self._list(entries, "launch")]
        self.arguments = [self._string(b["name"]) for kind, b in self._entries if kind == "arg"]

    def programs(self, arguments: Mapping[str, str]) -> list[Program]:
        """What to start. The arguments' values are plain text, and are never interpreted."""
        for name in arguments:
            if name not in self.arguments:
                nearest = get_close_matches(name, self.arguments, 1, 0)
                hint = f"Did you mean {nearest[0]}?" if nearest else "It takes none."
                raise CrossNavError(f"{self.path.name} has no argument {name!r}. {hint}")
        return self._expand(dict(arguments), dict(os.environ))

    def _expand(self, values: dict[str, str], environment: dict[str, str]) -> list[Program]:
        self._values = values
        programs = []
        for kind, body in self._entries:
            if not self._boolean(body.get("if", "true")):
                continue
            if kind == "arg" and body["name"] not in values:
                if "default" not in body:
                    raise CrossNavError(f"{self.path.name} needs {body['name']}:=VALUE.")
                values[body["name"]] = self._text(body["default"])
            elif kind == "set_env":
                if not (name := self._text(body["name"])) or "=" in name:
                    raise self._refusal(f"{name!r} is not the name of an environment variable")
                environment[name] = self._text(body["value"])
            elif kind == "include":
                programs += self._include(body)._expand(values, environment)
            elif kind == "node":
                programs.append(self._node(body, dict(environment)))
        return programs

    def _include(self, body: dict[str, Any]) -> "LaunchFile":
        """As upstream: all values are shared, but one with no default must be passed by name."""
        included, passed = LaunchFile(Path(self._text(body["file"])), self._chain), set()
        for entry in self._list(body.get("arg", []), "an include's arg"):
            argument = self._checked(entry, "an include's arg", {"name", "value"}, set())
            passed.add(name := self._text(argument["name"]))
            self._values[name] = self._text(argument["value"])
        for kind, argument in included._entries:
            if kind == "arg" and "default" not in argument and argument["name"] not in passed:
                raise self._refusal(f"the include of {included.path.name} lacks {argument['name']}")
        return included

    def _node(self, body: dict[str, Any], environment: dict[str, str]) -> Program:
        for key, only in (("output", "screen"), ("on_exit", "shutdown")):
            if body.get(key, only) != only:
                raise self._refusal(f"{key} can only be {only}")
        package, executable = self._text(body["pkg"]), self._text(body["exec"])
        file = _prefix(package) / "lib" / package / executable
        if not os.access(file, os.X_OK):
            raise CrossNavError(f"The ROS package {package} has no executable {executable}.")
        # Our scripts run in this interpreter, whether or not its environment is activated.
        command = [sys.executable, str(file)] if package == PACKAGE else [str(file)]
        words = re.findall(r"(?:\$\([^)]*\)|\S)+", self._string(body.get("args", "")))
        if any(quote in word for word in words for quote in "\"'\\"):
            raise self._refusal("args cannot hold quotes")
        command += [*map(self._text, words), "--ros-args", "--disable-external-lib-logs"]
        name = self._text(body.get("name", executable))
        if "name" in body:
            command += ["-r", f"__node:={name}"]
        if "namespace" in body:
            command += ["-r", f"__ns:={absolute_namespace(self._text(body['namespace']))}"]
        for remap in self._list(body.get("remap", []), "remap"):
            command += ["-r", self._remap(remap)]
        for parameter in self._list(body.get("param", []), "param"):
            command += ["-p", self._parameter(parameter)]
        return Program(name, command, environment, "on_exit" in body, self._respawn_delay(body))

    def _respawn_delay(self, body: dict[str, Any]) -> float | None:
        delay = body.get("respawn_delay", 0.0)
        if not (isinstance(delay, float) and 0 <= delay <= 3600):
            raise self._refusal("respawn_delay must be seconds up to an hour, such as 1.0")
        return delay if self._boolean(body.get("respawn", "false")) else None

    def _remap(self, entry: Any) -> str:
        body = self._checked(entry, "a remap", {"from", "to"}, set())
        names = [self._text(body[key]) for key in ("from", "to")]
        for name in names:
            if not ROS_NAME.fullmatch(name):
                raise self._refusal(f"{name!r}, for {names[0]}, is not a topic's or service's name")
        return ":=".join(names)

    def _parameter(self, entry: Any) -> str:
        body = self._checked(entry, "a param", *PARAMETER_KEYS)
        if body["type"] not in ("str", "bool"):
            raise self._refusal("a param's type can only be str or bool")
        value = self._text(body["value"]) if body["type"] == "str" else self._boolean(body["value"])
        # ROS reads the value as YAML, of which a JSON string is the double-quoted kind.
        return f"{self._text(body['name'])}:={json.dumps(value, ensure_ascii=False)}"

    def _text(self, template: Any) -> str:
        def substitute(match: re.Match[str]) -> str:
            kind, name = match.groups()
            if kind == "find-pkg-share":
                return str(share_dir() if name == PACKAGE else _prefix(name) / "share" / name)
            if kind is None:
                raise self._refusal(f"only $(var) and $(find-pkg-share) are known: {template}")
            if name not in self._values:
                raise self._refusal(f"the argument {name} is used before it is declared")
            return self._values[name]

        return SUBSTITUTION.sub(substitute, self._string(template))

    def _boolean(self, template: Any) -> bool:
        text = self._text(template)
        if text.lower() not in BOOLEANS:
            raise self._refusal(f"{template} is {text!r}, not true or false")
        return BOOLEANS[text.lower()]

    def _entry(self, entry: Any) -> tuple[str, dict[str, Any]]:
        self._checked(entry, "an entry", set(), set(KEYS))
        if len(entry) != 1:
            raise self._refusal(f"an entry is exactly one of {', '.join(KEYS)}")
        ((kind, body),) = entry.items()
        return kind, self._checked(body, kind, *KEYS[kind])

    def _checked(self, body: Any, what: str, needs: set[str], allows: set[str]) -> dict[str, Any]:
        if not isinstance(body, dict):
            raise self._refusal(f"{what} must be a mapping")
        if unknown := [str(key) for key in body if key not in needs | allows]:
            raise self._refusal(f"{what} has {', '.join(unknown)}, which this reader does not know")
        if missing := sorted(needs - set(body)):
            raise self._refusal(f"{what} lacks {', '.join(missing)}")
        return body

    def _list(self, value: Any, what: str) -> list[Any]:
        if not isinstance(value, list):
            raise self._refusal(f"{what} must be a list")
        return value

    def _string(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self._refusal(f"{value!r} must be text; put it in quotes")
        return value

    def _refusal(self, reason: str) -> CrossNavError:
        return CrossNavError(f"Cannot run {self.path}: {reason}.")


def _prefix(package: str) -> Path:
    try:
        return Path(get_package_prefix(package))
    except (PackageNotFoundError, ValueError):
        raise CrossNavError(f"The ROS package {package} is not installed.") from None
