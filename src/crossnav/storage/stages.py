"""Saves and loads the layers of the stages, and refuses a map that does not suit them."""

import math
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from crossnav.errors import CrossNavError
from crossnav.perception.model_set import read_model_set
from crossnav.perception.settings import PerceptionSettings
from crossnav.settings import Settings
from crossnav.storage.atomic import check_writable
from crossnav.storage.container import Layers
from crossnav.storage.map_file import (
    FEATURES,
    GEOMETRY,
    STAGES,
    MapFacts,
    SavedMap,
    naming,
    read_map,
    write_map,
)

if TYPE_CHECKING:
    from crossnav.mapping.stage import VoxelMapping
    from crossnav.memory.stage import SemanticMemory

TRUE_LABELS = "truth"  # the encoder's name under `--perception truth`
STARTS_ANEW = (
    "which starts anew at every boot. "
    "Map the building in a frame that localisation keeps, such as 'map'."
)


def save_map(
    path: Path, settings: Settings, mapping: "VoxelMapping", memory: "SemanticMemory | None"
) -> None:
    save_layers(path, settings, mapping.layers(), {} if memory is None else memory.layers())


def load_map(
    path: Path, settings: Settings, mapping: "VoxelMapping", memory: "SemanticMemory | None"
) -> None:
    """Restores both stages, or raises and changes neither."""
    geometry, features = load_layers(path, settings)
    with naming(path):
        restore_both(mapping, geometry, memory, features)


def restore_both(
    mapping: "VoxelMapping", geometry: Layers, memory: "SemanticMemory | None", features: Layers
) -> None:
    if memory is not None:
        memory.check(features)
    mapping.restore(geometry)
    if memory is not None:
        memory.restore(features)


def save_layers(path: Path, settings: Settings, geometry: Layers, features: Layers) -> None:
    """`save_map` for stages that live elsewhere. `features` may be empty."""
    save_stages(path, settings, {GEOMETRY: geometry, FEATURES: features})


def load_layers(path: Path, settings: Settings) -> tuple[Layers, Layers]:
    """The geometry and the features, if any, of a map that suits the settings."""
    stages = load_stages(path, settings)
    return stages[GEOMETRY], stages[FEATURES]


def save_stages(path: Path, settings: Settings, stages: dict[str, Layers]) -> None:
    facts = MapFacts(
        frame=settings.robot.map_frame,
        voxel_size=settings.mapping.voxel_size,
        encoder=encoder_name(settings.perception) if stages[FEATURES] else None,
    )
    write_map(path, SavedMap(facts, stages))


def load_stages(
    path: Path, settings: Settings, stages: Collection[str] = STAGES
) -> dict[str, Layers]:
    """Those stages' layers, from a map that suits the settings."""
    saved = read_map(path, stages)
    with naming(path):
        _check_frame(saved.facts.frame, settings.robot.map_frame)
        made, live = saved.facts.voxel_size, settings.mapping.voxel_size
        if not math.isclose(made, live):
            raise CrossNavError(f"Its voxel size is {made} m, and mapping.voxel_size is {live} m.")
        if saved.facts.encoder is not None:
            check_encoder(saved.facts.encoder, settings.perception)
    return saved.stages


def check_keepable(path: Path, settings: Settings) -> None:
    """Raises unless a map that is saved there from now on would load again."""
    check_writable(path)
    if _starts_anew(frame := settings.robot.map_frame):
        raise CrossNavError(
            f"Cannot keep the map {path}. robot.map_frame is {frame!r}, {STARTS_ANEW}"
        )


def encoder_name(settings: PerceptionSettings) -> str:
    if settings.source == "truth":
        return TRUE_LABELS
    return read_model_set(settings.models).encoder.name


def check_encoder(made_with: str, settings: PerceptionSettings) -> None:
    """A model keeps its name when it is copied to a folder. The memory compares the weights."""
    live = encoder_name(settings)
    if PurePosixPath(made_with).name != PurePosixPath(live).name:
        raise CrossNavError(f"It was made with another encoder, {made_with!r}, not with {live!r}.")


def _starts_anew(frame: str) -> bool:
    return "odom" in PurePosixPath(frame).name.lower()


def _check_frame(made_in: str, live: str) -> None:
    if _starts_anew(made_in):
        raise CrossNavError(f"It was made in the frame {made_in!r}, {STARTS_ANEW}")
    if made_in.lstrip("/") != live.lstrip("/"):
        raise CrossNavError(
            f"It was made in the frame {made_in!r}, and robot.map_frame is {live!r}."
        )
