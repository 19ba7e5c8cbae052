"""Writes the files that users read."""

import json
from pathlib import Path
from typing import Any

from crossnav.storage.atomic import replacing


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens meanwhile, `path` has either its old content or all of the new."""
    with replacing(path) as file:
        file.write(content)


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    write_atomically(path, f"{json.dumps(content, indent=indent, allow_nan=False)}\n".encode())
