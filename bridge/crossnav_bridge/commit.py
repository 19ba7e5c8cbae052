"""Which code is running."""

import subprocess
from functools import cache

from crossnav.paths import share_dir


@cache
def current_commit() -> str | None:
    """The checkout's commit, with `-dirty` if a tracked file differs. None outside a checkout."""
    if not (share_dir() / ".git").exists():
        return None
    try:
        commit, changes = _git("rev-parse", "HEAD"), _git("status", "--porcelain", "-uno")
    except (OSError, subprocess.CalledProcessError):
        return None
    return f"{commit}-dirty" if changes else commit


def _git(*words: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(share_dir()), *words]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
