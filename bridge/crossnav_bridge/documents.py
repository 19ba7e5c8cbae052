"""Writes the files that users read."""

import json
import os
from pathlib import Path
from typing import Any

from crossnav.errors import CrossNavError


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens meanwhile, `path` has either its old content or all of the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise CrossNavError(f"Cannot write {path}: {error.strerror}.") from error


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    write_atomically(path, f"{json.dumps(content, indent=indent, allow_nan=False)}\n".encode())
