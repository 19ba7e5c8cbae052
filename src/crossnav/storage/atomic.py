"""Writing a file so that a kill, a power cut or a full disk leaves the old one or the new one."""

import glob
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from crossnav.errors import CrossNavError
from crossnav.storage.container import MAGIC


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` once it is whole and on the disk."""
    with _target(path) as target:
        # What a killed save left behind. A save still under way fails, and this newer one wins.
        for stale in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.partial"):
            stale.unlink(missing_ok=True)
        partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def check_writable(path: Path) -> None:
    """Raises unless a map can be saved there. A map replaces no other kind of file."""
    with _target(path) as target, tempfile.TemporaryFile(dir=target.parent):
        if target.exists():
            with target.open("rb") as file:
                if not MAGIC.startswith(file.read(len(MAGIC))):
                    raise CrossNavError(f"Cannot write {path}: it exists, and is not a map.")


@contextmanager
def _target(path: Path) -> Iterator[Path]:
    """The file that the path leads to, in a folder that exists."""
    try:
        target = Path(os.path.realpath(os.path.expanduser(path)))
        if target.exists() and not target.is_file():
            raise CrossNavError(f"Cannot write {path}: it is a folder or a device.")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
    except OSError as error:
        raise CrossNavError(f"Cannot write {path}: {error.strerror}.") from None
