"""What shading needs to know of each triangle: normals, colours and texture."""

from typing import NamedTuple

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav_bridge.embedded.geometry import Geometry
from crossnav_bridge.embedded.normals import corner_normals

NORMAL, COLOUR, UV = 0, 3, 6  # where each starts in a corner's attributes
LARGEST_TEXTURE = 1024  # texels a side
LEVELS = 11  # of a texture, each half the size of the one before
PLAIN = 0.6  # the linear grey of a mesh without any colour


class Materials(NamedTuple):
    """Colours are linear, and texels sRGB, as in glTF."""

    corners: Floats  # (T, 3, 8) normal in the map frame, colour, texture coordinates
    textures: Ints  # (T,) an index into `levels`, or -1
    levels: Ints  # (textures, LEVELS, 3) first texel, width and height
    texels: Ints  # (N, 3)


def gather_materials(geometry: Geometry) -> Materials:
    """Read each mesh and image once, however often it is placed."""
    corners = np.empty((len(geometry.triangles), 3, 8), dtype=np.float32)
    textures = np.full(len(corners), -1, dtype=np.int32)
    known: dict[int, tuple[Floats, Image.Image | None]] = {}
    images: dict[int, tuple[int, Image.Image]] = {}
    first = 0
    for part in geometry.parts:
        if id(part.mesh) not in known:
            known[id(part.mesh)] = _read(part.mesh)
        attributes, image = known[id(part.mesh)]
        rows = slice(first, first + len(attributes))
        normals = attributes[..., :COLOUR].reshape(-1, 3) @ np.linalg.pinv(
            part.map_from_mesh[:3, :3]
        )
        normals /= np.sqrt(np.einsum("nx,nx->n", normals, normals))[:, None] + 1e-30
        corners[rows] = attributes
        corners[rows, :, :COLOUR] = normals.reshape(-1, 3, 3)
        if image is not None:
            textures[rows] = images.setdefault(id(image), (len(images), image))[0]
        first = rows.stop
    return Materials(corners, textures, *_pack([image for _, image in images.values()]))


def _read(mesh: trimesh.Trimesh) -> tuple[Floats, Image.Image | None]:
    faces, visual, image = np.asarray(mesh.faces), mesh.visual, None
    attributes = np.zeros((len(faces), 3, 8), dtype=np.float32)
    attributes[..., :COLOUR] = corner_normals(mesh)
    colours = attributes[..., COLOUR:UV]
    colours[:] = PLAIN
    if isinstance(visual, TextureVisuals):
        material = visual.material
        if not isinstance(material, PBRMaterial):
            material = material.to_pbr()
        colours[:] = 1 if material.baseColorFactor is None else _rgb(material.baseColorFactor)
        if "color" in visual.vertex_attributes:
            colours *= _rgb(visual.vertex_attributes["color"])[faces]
        if material.baseColorTexture is not None and visual.uv is not None:
            image = material.baseColorTexture
            attributes[..., UV:] = np.nan_to_num(visual.uv, posinf=0, neginf=0)[faces]
    elif visual is not None and visual.kind == "vertex":
        colours[:] = _rgb(visual.vertex_colors)[faces]
    elif visual is not None and visual.kind == "face":
        colours[:] = _rgb(visual.face_colors)[:, None]
    return attributes, image


def _rgb(colours: np.ndarray) -> Floats:
    full = np.iinfo(colours.dtype).max if colours.dtype.kind == "u" else 1
    return np.asarray(colours)[..., :3] / full


def _pack(images: list[Image.Image]) -> tuple[Ints, Ints]:
    """Every level of every image in one array, with row 0 at the bottom."""
    levels = np.zeros((len(images), LEVELS, 3), dtype=np.int64)
    texels, count = [np.zeros((0, 3), dtype=np.uint8)], 0
    for index, source in enumerate(images):
        try:
            image = source.convert("RGB")
        except OSError as error:
            raise CrossNavError(f"The scene has an unreadable texture: {error}") from error
        image.thumbnail((LARGEST_TEXTURE, LARGEST_TEXTURE))
        for level in range(LEVELS):
            levels[index, level] = count, image.width, image.height
            texels.append(np.asarray(image)[::-1].reshape(-1, 3))
            count += len(texels[-1])
            image = image.reduce(2)
    return levels, np.concatenate(texels)
