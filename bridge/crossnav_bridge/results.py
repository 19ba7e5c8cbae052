"""The folder that an evaluation writes, and resumes from."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossnav.errors import CrossNavError
from crossnav.user_files import read_json
from crossnav.validation import validate
from crossnav_bridge.documents import write_atomically, write_json
from crossnav_bridge.scoring import EpisodeResult, summarise


class Results:
    """`summary.json`, `episodes/<id>.json`, and `errors/<id>.txt` for episodes that crashed.

    `origin` says what makes the results, and is stored in each of them. A folder holds results
    of one origin only. Nothing is written before the first episode ends. Runs that share the
    folder take turns to write, and each first reads what the others have written.
    """

    def __init__(self, folder: Path, origin: dict[str, Any]) -> None:
        self.folder = folder
        self.origin = json.loads(json.dumps(origin))
        self.finished: dict[int, EpisodeResult] = {}
        self._seen: set[Path] = set()
        self._catch_up()

    @property
    def errors(self) -> list[int]:
        """The ids of the episodes that crashed and have not finished since."""
        names = (path.stem for path in self.folder.glob("errors/*.txt"))
        return sorted({int(name) for name in names if name.isdecimal()} - set(self.finished))

    def add(self, result: EpisodeResult) -> None:
        scores = {name: getattr(result, name) for name in ("sr", "spl", "pr", "ppl")}
        content = {**result.model_dump(mode="json"), **scores, **self.origin}
        with self._turn():
            if result.id not in self.finished:
                write_json(self.folder / "episodes" / f"{result.id}.json", content, indent=None)
                self.finished[result.id] = result
            self.error_file(result.id).unlink(missing_ok=True)

    def add_error(self, episode_id: int, traceback: str) -> None:
        """Record a crash. The episode is not scored, and a re-run tries it again."""
        with self._turn():
            write_atomically(self.error_file(episode_id), traceback.encode())

    def error_file(self, episode_id: int) -> Path:
        return self.folder / "errors" / f"{episode_id}.txt"

    def summary(self) -> dict[str, Any]:
        results = [result for _, result in sorted(self.finished.items())]
        commit = ", ".join(sorted({one.commit for one in results if one.commit})) or None
        return {**summarise(results), "errors": self.errors, "commit": commit, **self.origin}

    def write_summary(self) -> None:
        with self._turn():
            pass

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Sole use of the folder, which ends with a new summary."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / ".lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                self._catch_up()
                yield
                write_json(self.folder / "summary.json", self.summary())
        except OSError as error:
            raise CrossNavError(f"Cannot write in {self.folder}: {error.strerror}.") from error

    def _catch_up(self) -> None:
        for path in sorted(set(self.folder.glob("episodes/[!.]*.json")) - self._seen):
            result, content = read_result(path)
            stored = {name: content.get(name) for name in self.origin}
            if change := difference(stored, self.origin):
                raise CrossNavError(
                    f"{self.folder} holds results of another run: {change}. "
                    "Choose another folder, or delete that one."
                )
            self.finished[result.id] = result
            self._seen.add(path)


def read_result(path: Path) -> tuple[EpisodeResult, dict[str, Any]]:
    """An episode's result, and all that its file holds."""
    content = read_json(path, "result")
    return validate(EpisodeResult, content, f"{path} is not a result"), content


def difference(
    stored: Any, wanted: Any, name: str = "", words: str = "was {} and is now {}"
) -> str | None:
    """The first thing that differs, in words."""
    if stored == wanted:
        return None
    if name == "episode_set":
        return "the episodes differ"
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in {**wanted, **stored}:
            if found := difference(
                stored.get(key), wanted.get(key), f"{name}.{key}".lstrip("."), words
            ):
                return found
    return f"{name} {words.format(json.dumps(stored), json.dumps(wanted))}"
