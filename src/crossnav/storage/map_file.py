"""The map file: each stage's named layers, and what they were made with."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crossnav.errors import CrossNavError
from crossnav.storage import container
from crossnav.storage.atomic import check_writable, replacing
from crossnav.storage.container import FORMAT, Layers
from crossnav.storage.limits import check_extent

STAGES = GEOMETRY, FEATURES, STAIRS, ROUTES = "geometry", "features", "stairs", "routes"


class MapFacts(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    frame: str = Field(min_length=1)
    voxel_size: float = Field(ge=0.05, le=0.15)
    encoder: str | None = Field(min_length=1)  # None for a map without features


@dataclass(frozen=True)
class SavedMap:
    facts: MapFacts
    stages: dict[str, Layers]
    format: int = FORMAT


def write_map(path: Path, saved: SavedMap) -> None:
    layers = {
        f"{stage}/{name}": array
        for stage, arrays in saved.stages.items()
        for name, array in arrays.items()
    }
    check_writable(path)
    with replacing(path) as file, naming(path, "save"):
        for arrays in saved.stages.values():
            check_extent(arrays, saved.facts.voxel_size)
        container.write(file, saved.facts.model_dump(), layers)


def read_map(path: Path, stages: Collection[str] = STAGES) -> SavedMap:
    """Verifies the whole file, and gives those stages' layers for the stages to check."""
    with naming(path):
        source = Path(os.path.expanduser(path))
        if not stat.S_ISREG(source.stat().st_mode):
            raise CrossNavError("It is not a file.")
        with source.open("rb") as file:
            version, content, layers = container.read(file, lambda n: n.split("/")[0] in stages)
        try:
            facts = MapFacts.model_validate(content)
        except ValidationError as error:
            raise container.corrupt_header(error) from None
        found: dict[str, Layers] = {stage: {} for stage in stages}
        for key, array in layers.items():
            stage, _, name = key.partition("/")
            found[stage][name] = array
        if GEOMETRY in stages and not found[GEOMETRY]:
            raise CrossNavError(f"It lacks the layers of its {GEOMETRY}.")
        if FEATURES in stages and bool(found[FEATURES]) != (facts.encoder is not None):
            lacking = f"the layers of its {FEATURES}" if facts.encoder else "its encoder's name"
            raise CrossNavError(f"It lacks {lacking}.")
        for arrays in found.values():
            check_extent(arrays, facts.voxel_size)
        return SavedMap(facts, found, version)


def write_part(path: Path, layers: Layers) -> None:
    """One stage's layers, on their way to a map file. It replaces nothing."""
    try:
        with path.open("xb") as file:
            container.write(file, {}, layers)
    except OSError as error:
        raise CrossNavError(f"Cannot write {path}: {error.strerror}.") from None


def read_part(path: Path) -> Layers:
    with path.open("rb") as file:
        return container.read(file)[2]


@contextmanager
def naming(path: Path, verb: str = "load") -> Iterator[None]:
    """Puts the file's name before a refusal."""
    try:
        yield
    except CrossNavError as error:
        raise CrossNavError(f"Cannot {verb} the map {path}. {error}") from None
    except OSError as error:
        raise CrossNavError(f"Cannot {verb} the map {path}. {error.strerror}.") from None
