"""Reads a folder of furniture models."""

from pathlib import Path

import numpy as np
import trimesh

from crossnav.errors import CrossNavError
from crossnav_bridge.houses.model import Model

Library = dict[str, list[Model]]
SIZES = (0.02, 5.0)  # of a model's longest side, in metres


def load_library(folder: Path) -> Library:
    """The models in `<category>/<name>.glb`, by category."""
    if not folder.is_dir():
        raise CrossNavError(f"The furniture folder {folder} does not exist or is not a folder.")
    library: Library = {}
    for path in sorted(folder.glob("*/*.glb")):
        library.setdefault(path.parent.name, []).append(_load_model(path))
    if not library:
        raise CrossNavError(f"The furniture folder {folder} holds no <category>/<name>.glb file.")
    return library


def _load_model(path: Path) -> Model:
    try:
        parts = trimesh.load_scene(path).dump()
    except Exception as error:  # trimesh raises whatever its parser runs into
        raise CrossNavError(f"Cannot read the furniture model {path}: {error}") from error
    meshes = tuple(part for part in parts if isinstance(part, trimesh.Trimesh) and len(part.faces))
    if not meshes:
        raise CrossNavError(f"The furniture model {path} holds no triangles.")
    model = Model(path.parent.name, meshes)
    longest = np.max(model.size)
    if not SIZES[0] <= longest <= SIZES[1]:
        raise CrossNavError(
            f"The furniture model {path} is {longest:.3g} long. "
            f"Models are in metres, and from {SIZES[0]:g} to {SIZES[1]:g} m long."
        )
    return model
