"""The file in which a running graph keeps its map, and the rules for replacing a file."""

import os
from collections.abc import Collection
from pathlib import Path

from pydantic import Field

from crossnav.errors import CrossNavError
from crossnav.settings import Settings
from crossnav.settings_base import Section
from crossnav.storage.atomic import check_writable
from crossnav.storage.map_file import naming
from crossnav.storage.stages import load_stages


class Keeping(Section):
    map: str = Field(default="", description="the file to load at the start, and to save to")
    save_period: float = Field(default=60.0, ge=1, le=86_400, description="s between two saves")

    @property
    def file(self) -> Path | None:
        return real_path(self.map) if self.map else None


def real_path(text: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(text)))


class Custody:
    """A graph replaces a map only by one that has grown from it, unless a user names the file."""

    def __init__(self, kept: Path | None, settings: Settings) -> None:
        self._kept, self._settings = kept, settings
        self._seen = _identity(kept) if kept else None

    def note(self, path: Path) -> None:
        """After a save or a load."""
        if path == self._kept:
            self._seen = _identity(path)

    def check(self, path: Path, origins: Collection[Path]) -> None:
        """`origins` are the files that the geometry and the features started from."""
        check_writable(path)
        if not path.exists():
            return
        with naming(path, "save"):
            if (path == self._kept or path in origins) and set(origins) != {path}:
                raise CrossNavError(
                    "The live map has not grown from that file: another was loaded, or a node was "
                    "restarted. Save to a new file."
                )
            if path == self._kept and _identity(path) != self._seen:
                raise CrossNavError(
                    "Something else has changed that file. Load it, or save to a new file."
                )
            if path != self._kept:
                try:
                    load_stages(path, self._settings, ())
                except CrossNavError as error:
                    raise CrossNavError(f"A file that is refused is left alone: {error}") from None


def _identity(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
