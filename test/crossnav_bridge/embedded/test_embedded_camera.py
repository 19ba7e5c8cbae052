import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from crossnav.actions import Action
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.camera import Camera
from crossnav_bridge.embedded.geometry import flatten
from crossnav_bridge.embedded.normals import corner_normals
from crossnav_bridge.embedded.sight import Sight
from crossnav_bridge.scene import load_scene
from crossnav_bridge.simulator import Agent

SMALL = Agent(width=96, height=96)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(seed=st.integers(0, 10**6), width=st.integers(20, 150), height=st.integers(20, 150))
def test_depth_and_labels_equal_embree_s_in_any_triangle_soup(new_site, seed, width, height):
    random, site = np.random.default_rng(seed), new_site()
    for n, (count, size) in enumerate([(8, 3.0), (200, 0.3), (2000, 0.04), (2000, 0.02)]):
        centres = random.normal(size=3) + random.normal(size=(count, 1, 3)) * size**0.3
        soup = centres + random.normal(size=(count, 3, 3)) * size
        site.add(f"thing.{n}", trimesh.Trimesh(**trimesh.triangles.to_kwargs(soup), process=False))
    geometry = flatten(site.scene())
    camera = Camera(
        geometry, Agent(width=width, height=height, hfov_degrees=random.uniform(50, 110))
    )
    seen = camera.capture(
        0, random.normal(size=4), random.uniform(-1.5, 1.5), colour=True, labels=True
    )

    k, pose = seen.intrinsics, seen.map_from_camera
    rows, columns = np.mgrid[:height, :width].reshape(2, -1)
    rays = np.c_[(columns - k.cx) / k.fx, (rows - k.cy) / k.fy, np.ones(len(rows))] @ pose[:3, :3].T
    hits = Sight(geometry).first_triangles(np.tile(pose[:3, 3], (len(rays), 1)), rays)
    a, b, c = geometry.triangles[hits].astype(float).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    depth = np.where(hits < 0, 0, ((a - pose[:3, 3]) * normals).sum(1) / (rays * normals).sum(1))
    labels = np.where(hits < 0, 4, geometry.owners[hits])
    same = np.isclose(seen.depth.ravel(), depth, rtol=1e-4) & (
        seen.labels.instances.ravel() == labels
    )
    assert (~same).sum() <= 2  # a ray can graze an edge


def test_a_closed_room_has_no_cracks(site):
    site.add(
        "room.0", trimesh.creation.box(bounds=[(-2, -2, 0), (2, 2, 1.76)]).subdivide().subdivide()
    )
    camera = Camera(flatten(site.scene()), Agent(width=65, height=65))
    for yaw, tilt in np.radians([(0, 0), (45, 0), (90, 90), (30, -30)]):
        seen = camera.capture(0, np.array([0, 0, 0, yaw]), tilt, colour=False, labels=False)
        assert seen.depth.min() > 0.5


def test_pose_depth_and_labels_follow_the_conventions(site):
    site.floor(-1, -3, 4, 3)
    site.box("wardrobe.3", (2, 0, 0), (3, 3, 3))
    simulator = site.simulator(width=64, height=48)
    simulator.reset(np.zeros(3), 0)
    seen = simulator.observe(7, colour=False, labels=True)
    names = np.array(seen.labels.categories)[seen.labels.instances]
    assert (seen.id, seen.intrinsics.cx, seen.intrinsics.cy) == (7, 31.5, 23.5)
    assert seen.depth[:30, :32] == pytest.approx(2.0)
    assert seen.depth[47, 60] == pytest.approx(0.88 * 32 / 23.5)
    assert seen.depth[0, 32] == 0
    assert (names[0, 31], names[0, 32], names[47, 60]) == ("wardrobe", "", "floor")
    assert simulator.instances[seen.labels.instances[0, 31]].name == "wardrobe.3"
    assert not seen.colour.any()

    simulator.act(Action.TURN_LEFT)
    for _ in range(5):
        simulator.act(Action.LOOK_DOWN)
    seen = simulator.observe(8)
    assert (seen.pose.yaw, seen.pose.tilt) == pytest.approx(np.radians([30, -90]))
    assert seen.depth[20:28, 28:36] == pytest.approx(0.88)
    assert seen.labels is None
    simulator.act(Action.LOOK_UP)
    assert simulator.observe(9).pose.tilt == pytest.approx(np.radians(-60))
    simulator.reset(np.zeros(3), 0)
    assert simulator.observe(10).pose.tilt == pytest.approx(0)


def photograph(site, tmp_path, visual, faces=((0, 1, 2), (0, 2, 3))):
    """A panel that fills the middle of the view, after a round trip through a file."""
    corners = [(2, 1, 0), (2, -1, 0), (2, -1, 1.76), (2, 1, 1.76)]
    site.floor(-1, -1, 1, 1)
    site.add("picture.0", trimesh.Trimesh(corners, faces, visual=visual, process=False))
    site.scene().export(tmp_path / "panel.glb")
    simulator = EmbeddedSimulator(load_scene("panel.glb", tmp_path), SMALL)
    simulator.reset(np.zeros(3), 0)
    return simulator.observe(0).colour.astype(float)


def test_base_colours_are_linear(site, tmp_path):
    visual = TextureVisuals(material=PBRMaterial(baseColorFactor=[200, 50, 0, 255]))
    red, green, blue = photograph(site, tmp_path, visual)[40:56, 40:56].mean(axis=(0, 1))
    assert green / red == pytest.approx(0.25 ** (1 / 2.2), abs=0.01)
    assert blue < 2


def test_a_texture_is_upright_and_repeats(site, tmp_path):
    quarters = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]])
    texture = Image.fromarray(quarters.repeat(64, axis=0).repeat(64, axis=1))
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + np.array([3.0, -2.0])
    visual = TextureVisuals(uv=uv, material=PBRMaterial(baseColorTexture=texture))
    image = photograph(site, tmp_path, visual)
    assert ((image[np.ix_([38, 58], [36, 60])] > 100) == (quarters > 0)).all()


def test_vertex_colours_are_blended(site, tmp_path):
    red, blue = (255, 0, 0, 255), (0, 0, 255, 255)
    visual = trimesh.visual.ColorVisuals(vertex_colors=[red, blue, blue, red])
    image = photograph(site, tmp_path, visual)
    assert image[48, 26, 0] > 2 * image[48, 26, 2]
    assert image[48, 69, 2] > 2 * image[48, 69, 0]


def test_winding_does_not_change_the_image(new_site, tmp_path):
    mixed = photograph(new_site(), tmp_path, None, faces=((0, 1, 2), (0, 3, 2)))
    assert np.abs(mixed - photograph(new_site(), tmp_path, None)).max() <= 1


def test_normals_are_smooth_round_a_cylinder_and_creased_at_its_caps():
    mesh = trimesh.creation.cylinder(radius=1, height=1, sections=24)
    mesh.faces[::3] = mesh.faces[::3, ::-1]
    normals = trimesh.unitize(corner_normals(mesh).reshape(-1, 3)).reshape(-1, 3, 3)
    cap = np.abs(mesh.face_normals[:, 2]) > 0.5
    assert np.abs(normals[cap, :, 2]) == pytest.approx(1)
    outwards = (normals[~cap] * mesh.triangles[~cap])[..., :2].sum(axis=-1)
    assert np.abs(outwards).min() > np.cos(np.radians(3))  # a flat face would be 7.5 degrees off


def test_light_tells_faces_apart_and_corners_are_dark(site):
    site.box("room.0", (-2, -2, 0), (2, 2, 2.5))
    simulator = site.simulator(width=192, height=192)
    for yaw in np.radians([45, 135, 225, 315]):
        simulator.reset(np.zeros(3), yaw)
        grey = simulator.observe(0).colour.mean(axis=2)
        left, right, floor = (
            grey[r : r + 8, c : c + 8].mean() for r, c in [(80, 30), (80, 154), (180, 92)]
        )
        assert min(abs(left - right), abs(left - floor), abs(right - floor)) > 3
        assert grey[118:124, 93:99].mean() < min(left, right, floor) - 10


def test_an_image_depends_on_the_pose_alone(site):
    site.flight()
    first, second = (EmbeddedSimulator(site.scene(), SMALL) for _ in range(2))
    first.observe(0)
    for simulator in (first, second):
        simulator.reset(np.array([-1, 0.3, 0]), 0.2)
    kept = first.observe(1)
    first.act(Action.TURN_LEFT)
    assert not np.array_equal(first.observe(2).colour, kept.colour)
    assert np.array_equal(second.observe(50).colour, kept.colour)
