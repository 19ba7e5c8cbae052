"""The folder that an evaluation writes, and resumes from."""

import json
from pathlib import Path
from typing import Any

from crossnav.errors import CrossNavError
from crossnav_bridge.documents import validate, write_atomically, write_json
from crossnav_bridge.scoring import EpisodeResult, summarise


class Results:
    """`summary.json`, `episodes/<id>.json`, and `errors/<id>.txt` for episodes that crashed.

    `origin` says what makes the results, and is stored in each of them. A folder holds results
    of one origin only. Nothing is written before the first episode ends.
    """

    def __init__(self, folder: Path, origin: dict[str, Any]) -> None:
        self.folder = folder
        self.origin = json.loads(json.dumps(origin))
        self.finished: dict[int, EpisodeResult] = {}
        for path in folder.glob("episodes/*.json"):
            result = self._read(path)
            self.finished[result.id] = result

    @property
    def errors(self) -> list[int]:
        """The ids of the episodes that crashed and have not finished since."""
        names = (path.stem for path in self.folder.glob("errors/*.txt"))
        return sorted({int(name) for name in names if name.isdecimal()} - set(self.finished))

    def add(self, result: EpisodeResult) -> None:
        scores = {name: getattr(result, name) for name in ("sr", "spl", "pr", "ppl")}
        content = {**result.model_dump(mode="json"), **scores, **self.origin}
        write_json(self.folder / "episodes" / f"{result.id}.json", content, indent=None)
        self.finished[result.id] = result
        self.error_file(result.id).unlink(missing_ok=True)
        self.write_summary()

    def add_error(self, episode_id: int, traceback: str) -> None:
        """Record a crash. The episode is not scored, and a re-run tries it again."""
        write_atomically(self.error_file(episode_id), traceback.encode())
        self.write_summary()

    def error_file(self, episode_id: int) -> Path:
        return self.folder / "errors" / f"{episode_id}.txt"

    def summary(self) -> dict[str, Any]:
        results = [result for _, result in sorted(self.finished.items())]
        return {**summarise(results), "errors": self.errors, **self.origin}

    def write_summary(self) -> None:
        write_json(self.folder / "summary.json", self.summary())

    def _read(self, path: Path) -> EpisodeResult:
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise CrossNavError(f"Cannot read the result {path}: {error}.") from error
        result = validate(EpisodeResult, content, f"{path} is not a result")
        stored = {name: content.get(name) for name in self.origin}
        if difference := _difference(stored, self.origin):
            raise CrossNavError(
                f"{self.folder} holds results of another run: {difference}. "
                "Choose another folder, or delete that one."
            )
        return result


def _difference(stored: Any, wanted: Any, name: str = "") -> str | None:
    """The first thing that differs, in words."""
    if stored == wanted:
        return None
    if name == "episode_set":
        return "the episodes differ"
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in {**wanted, **stored}:
            if found := _difference(stored.get(key), wanted.get(key), f"{name}.{key}".lstrip(".")):
                return found
    return f"{name} was {json.dumps(stored)} and is now {json.dumps(wanted)}"
