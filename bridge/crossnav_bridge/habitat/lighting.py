"""Paints light into a scene's vertex colours, as a scan has it in its textures.

Habitat's own lights differ between versions, and it shows glTF's linear colours without the
display curve. Its flat shader, which HM3D uses too, shows a painted scene alike in all of them.
"""

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from crossnav.arrays import Floats, Ints
from crossnav_bridge.embedded.geometry import MAP_FROM_GLTF, Geometry
from crossnav_bridge.embedded.materials import COLOUR, UV, Materials, gather_materials
from crossnav_bridge.embedded.shading import AMBIENT, FILL, FROM_ABOVE, HEADLIGHT, KEY
from crossnav_bridge.embedded.surfaces import GAMMA


def painted_scene(geometry: Geometry) -> trimesh.Scene:
    """Each triangle in both windings, in glTF axes, under the lamps of the embedded simulator.

    Habitat never draws a back face, even of a double-sided material, and would see through walls.
    """
    materials = gather_materials(geometry)
    surfaces = _surfaces(materials)
    scene, first = trimesh.Scene(), 0
    for part in geometry.parts:
        faces = np.asarray(part.mesh.faces)
        fronts = materials.corners[first : first + len(faces)]
        backs = fronts[:, ::-1].copy()
        backs[..., :COLOUR] *= -1
        corners = np.concatenate([fronts, backs]).reshape(6 * len(faces), -1)
        indices = np.concatenate([faces, faces[:, ::-1]]).ravel()
        rgba = _display_colours(corners)
        # A vertex has a colour for each side of a face or crease, and so becomes several.
        keys = indices << 32 | rgba.view(np.uint32).ravel()
        _, kept, renumbered = np.unique(keys, return_index=True, return_inverse=True)
        visual = TextureVisuals(corners[kept, UV:], surfaces[materials.textures[first]])
        visual.vertex_attributes["color"] = rgba[kept]
        vertices = part.mesh.vertices[indices[kept]]
        mesh = trimesh.Trimesh(vertices, renumbered.reshape(-1, 3), visual=visual, process=False)
        name = f"part_{first}"
        scene.add_geometry(mesh, name, name, transform=MAP_FROM_GLTF.T @ part.map_from_mesh)
        first += len(faces)
    return scene


def _display_colours(corners: Floats) -> Ints:
    """RGBA, (N, 4). The headlight cannot follow the camera, so half of it is everywhere."""
    normals = corners[:, :COLOUR]
    lamps = np.maximum(normals @ np.array([KEY, FILL], np.float32).T, 0).sum(axis=1)
    light = AMBIENT + HEADLIGHT / 2 + FROM_ABOVE * normals[:, 2] + lamps
    rgb = np.clip(corners[:, COLOUR:UV] * light[:, None], 0, 1) ** (1 / GAMMA)
    return np.insert(np.rint(255 * rgb).astype(np.uint8), 3, 255, axis=1)


def _surfaces(materials: Materials) -> list[PBRMaterial]:
    """A material for each texture, and last one without any."""
    images = [
        Image.fromarray(materials.texels[first : first + w * h].reshape(h, w, 3)[::-1])
        for first, w, h in materials.levels[:, 0]
    ]
    return [PBRMaterial(baseColorTexture=image) for image in (*images, None)]
