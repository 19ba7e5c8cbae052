import io

import numpy as np
import pytest
import trimesh
from PIL import Image

from crossnav_bridge.embedded.camera import Camera
from crossnav_bridge.embedded.geometry import area_vectors, flatten
from crossnav_bridge.habitat.lighting import painted_scene
from crossnav_bridge.simulator import Agent


def exported(mesh, transform=None):
    """A mesh's geometry, and that of the file that Habitat gets."""
    scene = trimesh.Scene()
    scene.add_geometry(mesh, transform=transform)
    glb = painted_scene(flatten(scene)).export(file_type="glb")
    return flatten(scene), flatten(trimesh.load_scene(io.BytesIO(glb), "glb"))


@pytest.mark.parametrize("mirror", [1, -1])
def test_each_triangle_stays_in_place_and_gains_a_back(mirror):
    transform = trimesh.transformations.compose_matrix((mirror, 2, 3), None, (1, 2, 3), (4, 5, 6))
    before, after = exported(trimesh.creation.icosahedron(), transform)
    both = np.concatenate([before.triangles, before.triangles[:, ::-1]])
    assert after.triangles == pytest.approx(both, abs=1e-5)


def test_faces_are_lit_by_their_direction_and_shown_through_the_display_curve():
    box = trimesh.creation.box()
    box.visual.vertex_colors = [51, 0, 0, 255]  # a fifth, in linear light
    _, after = exported(box)
    mesh = after.parts[0].mesh
    colours = mesh.visual.vertex_attributes["color"][mesh.faces]
    upwards = area_vectors(after.triangles)[:, 2]
    assert (colours == colours[:, :1]).all()  # creases stay sharp
    assert not colours[..., 1:3].any()
    top, bottom = colours[upwards > 0.5, 0, 0], colours[upwards < -0.5, 0, 0]
    assert 70 < bottom.max() < top.min() - 20 < 120


def test_a_texture_keeps_its_way_up():
    corners = [[-1, -0.12, -1], [1, -0.12, -1], [1, 1.88, -1], [-1, 1.88, -1]]
    texels = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 0, 0]]])
    image = Image.fromarray(texels).resize((16, 16), Image.Resampling.NEAREST)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image)
    visual = trimesh.visual.TextureVisuals([[0, 0], [1, 0], [1, 1], [0, 1]], material)
    _, after = exported(trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=visual))
    seen = Camera(after, Agent(16, 16)).capture(0, np.zeros(4), 0.0, colour=True, labels=False)
    assert seen.colour[4::8, 4::8].argmax(axis=-1).tolist() == [[0, 1], [2, 0]]
