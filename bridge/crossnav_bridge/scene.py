"""Turns a scene id into a trimesh scene in glTF axes."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import trimesh

from crossnav.errors import CrossNavError

if TYPE_CHECKING:
    from crossnav_bridge.houses.house import House

HOUSE_PREFIX = "house:"


def load_scene(
    scene_id: str, scenes: Path | None = None, furniture: Path | None = None
) -> trimesh.Scene:
    """Generate `house:SEED` with `furniture`, or read a glTF file, looked up under `scenes`."""
    if scene_id.startswith(HOUSE_PREFIX):
        return load_house(scene_id, furniture).scene
    return _read((scenes or Path()) / os.path.expanduser(scene_id))


def load_house(scene_id: str, furniture: Path | None) -> "House":
    seed = scene_id.removeprefix(HOUSE_PREFIX)
    if not seed.isdecimal() or len(seed) > 100:
        raise CrossNavError(f"Scene '{scene_id}' needs a whole number as its seed, as in house:7.")
    from crossnav_bridge.houses import generate_house

    return generate_house(int(seed), furniture)


def _read(path: Path) -> trimesh.Scene:
    if not os.path.isfile(path):
        raise CrossNavError(f"Scene file {path} does not exist.")
    if path.suffix.lower() not in (".glb", ".gltf"):
        raise CrossNavError(f"Scene file {path} is not glTF: its name must end in .glb or .gltf.")
    try:
        scene = trimesh.load_scene(path)
    except Exception as error:  # a damaged file can raise nearly anything inside trimesh
        raise CrossNavError(f"Scene file {path} is not readable glTF: {error}") from error
    if not any(len(getattr(part, "faces", ())) for part in scene.geometry.values()):
        raise CrossNavError(f"Scene file {path} has no triangles.")
    return scene
