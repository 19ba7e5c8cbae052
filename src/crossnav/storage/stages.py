"""Saves and loads the stages that outlive a run: voxel mapping and the semantic memory."""

import math
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from crossnav.errors import CrossNavError
from crossnav.perception.model_set import read_model_set
from crossnav.perception.settings import PerceptionSettings
from crossnav.settings import Settings
from crossnav.storage.container import Layers
from crossnav.storage.map_file import (
    FEATURES,
    GEOMETRY,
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
        if memory is not None:
            memory.check(features)
        mapping.restore(geometry)
    if memory is not None:
        memory.restore(features)


def save_layers(path: Path, settings: Settings, geometry: Layers, features: Layers) -> None:
    """`save_map` for stages that live elsewhere. `features` may be empty."""
    facts = MapFacts(
        frame=settings.robot.map_frame,
        voxel_size=settings.mapping.voxel_size,
        encoder=encoder_name(settings.perception) if features else None,
    )
    write_map(path, SavedMap(facts, {GEOMETRY: geometry, FEATURES: features}))


def load_layers(path: Path, settings: Settings) -> tuple[Layers, Layers]:
    """The geometry and the features, if any, of a map that suits the settings."""
    saved = read_map(path)
    with naming(path):
        _check_frame(saved.facts.frame, settings.robot.map_frame)
        made, live = saved.facts.voxel_size, settings.mapping.voxel_size
        if not math.isclose(made, live):
            raise CrossNavError(f"Its voxel size is {made} m, and mapping.voxel_size is {live} m.")
        if saved.facts.encoder is not None:
            check_encoder(saved.facts.encoder, settings.perception)
    return saved.stages[GEOMETRY], saved.stages[FEATURES]


def encoder_name(settings: PerceptionSettings) -> str:
    if settings.source == "truth":
        return TRUE_LABELS
    return read_model_set(settings.models).encoder.name


def check_encoder(made_with: str, settings: PerceptionSettings) -> None:
    """A model keeps its name when it is copied to a folder. The memory compares the weights."""
    live = encoder_name(settings)
    if PurePosixPath(made_with).name != PurePosixPath(live).name:
        raise CrossNavError(f"It was made with another encoder, {made_with!r}, not with {live!r}.")


def _check_frame(made_in: str, live: str) -> None:
    if "odom" in PurePosixPath(made_in).name.lower():
        raise CrossNavError(
            f"It was made in the frame {made_in!r}, which starts anew at every boot. "
            "Map the building in a frame that localisation keeps, such as 'map'."
        )
    if made_in.lstrip("/") != live.lstrip("/"):
        raise CrossNavError(
            f"It was made in the frame {made_in!r}, and robot.map_frame is {live!r}."
        )
