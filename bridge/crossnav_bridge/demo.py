"""The built-in episode, and its folder."""

import json
from pathlib import Path

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_bridge.job import Job


def demo_job(out: Path) -> Job:
    episodes = share_dir() / "config" / "demo.json"
    return Job(episodes=episodes, out=out, perception="neural", record=True)


def picture_files(folder: Path, episode_id: int = 0) -> tuple[Path, Path]:
    """Where a recorded episode's animation and the picture of its path go."""
    return folder / f"animation_{episode_id}.gif", folder / f"path_{episode_id}.png"


def clear_earlier_demo(out: Path) -> None:
    """Remove what an earlier demo left in `out`. The results of an evaluation are never touched."""
    results = sorted(out.glob("episodes/*.json"))
    if results not in ([], [out / "episodes" / "0.json"]) or not all(map(_is_recorded, results)):
        raise CrossNavError(
            f"{out} holds the results of an evaluation. Give the demo another --out."
        )
    if results:
        for path in (*picture_files(out), out / "summary.json", *results):
            path.unlink(missing_ok=True)


def _is_recorded(result: Path) -> bool:
    try:
        return json.loads(result.read_bytes())["recorded"] is True
    except (ValueError, KeyError, TypeError):
        return False
