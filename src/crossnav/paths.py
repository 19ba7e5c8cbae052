"""Where the package's `config/` and `launch/` folders are."""

from pathlib import Path

from crossnav.errors import CrossNavError

PACKAGE = "lifelong_crossnav"


def share_dir() -> Path:
    """The checkout when running from one, else the install prefix's share folder."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent / "share" / PACKAGE, parent):
            if (folder / "config" / "methods").is_dir():
                return folder
    raise CrossNavError(f"The config folder of {PACKAGE} is missing. Install the package again.")
