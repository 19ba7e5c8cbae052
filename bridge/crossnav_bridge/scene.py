"""Turns a scene id into a trimesh scene in glTF axes."""

from pathlib import Path

import trimesh

from crossnav.errors import CrossNavError

HOUSE_PREFIX = "house:"


def load_scene(
    scene_id: str, scenes: Path | None = None, furniture: Path | None = None
) -> trimesh.Scene:
    """Generate `house:SEED` with `furniture`, or read a glTF file, looked up under `scenes`."""
    if scene_id.startswith(HOUSE_PREFIX):
        return _generate(scene_id, furniture)
    return _read((scenes or Path()) / scene_id)


def _generate(scene_id: str, furniture: Path | None) -> trimesh.Scene:
    seed = scene_id.removeprefix(HOUSE_PREFIX)
    if not seed.isdecimal():
        raise CrossNavError(f"Scene '{scene_id}' needs a whole number as its seed, as in house:7.")
    from crossnav_bridge.houses import generate_house

    return generate_house(int(seed), furniture).scene


def _read(path: Path) -> trimesh.Scene:
    if not path.is_file():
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
