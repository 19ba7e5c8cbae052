"""The fast loops against the plain statement of what they do."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crossnav.mapping.carving import BEHIND, NEAREST
from crossnav.mapping.grid import BLOCK, VoxelGrid
from crossnav.mapping.integration import integrate_depth
from crossnav.sensing.frame import Frame, Intrinsics
from crossnav.sensing.settings import SensingSettings

SIZE, REACH = 0.1, 2.0


def random_frame(random, holes):
    height, width = (int(side) for side in random.integers(8, 140, 2))
    patches = random.uniform(0.3, 2.5, (height // 7 + 1, width // 7 + 1))
    depth = np.kron(patches, np.ones((7, 7)))[:height, :width].astype(np.float32)
    depth[random.random(depth.shape) < holes] = 0
    pose, focal = np.eye(4), float(max(height, width))
    pose[:3, :3] = Rotation.from_quat(random.normal(size=4)).as_matrix()
    pose[:3, 3] = random.uniform(-300, 300, 3)
    k = Intrinsics(width, height, focal, 0.9 * focal, 0.4 * width, 0.55 * height)
    return Frame(0, np.zeros((0, 0, 3), np.uint8), depth, k, pose, pose)


def integrated(frame):
    """The surface voxels and the free ones."""
    grid = VoxelGrid(SIZE)
    integrate_depth(grid, frame, REACH, SensingSettings())
    return [voxels_where(grid, grid.evidence > 0), voxels_where(grid, grid.evidence < 0)]


def voxels_where(grid, flags):
    at = np.argwhere(flags[: len(grid.blocks)])
    return as_set(grid.blocks.keys[at[:, 0]] * BLOCK + at[:, 1:])


def as_set(voxels):
    return set(map(tuple, voxels.astype(int).tolist()))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 10**6))
def test_each_reading_makes_a_surface_and_all_before_it_is_free(seed):
    frame = random_frame(np.random.default_rng(seed), holes=0.05)
    surfaces, free = integrated(frame)

    ends = frame.points(*np.nonzero((frame.depth > 0) & (frame.depth <= REACH))) / SIZE
    plainly_inside = (np.abs(ends % 1 - 0.5) < 0.499).all(axis=1)
    either_side = np.vstack([ends + 0.001 * (2 * np.array(n) - 1) for n in np.ndindex(2, 2, 2)])
    assert as_set(np.floor(ends[plainly_inside])) <= surfaces <= as_set(np.floor(either_side))

    k, pose = frame.intrinsics, frame.map_from_camera
    voxels = np.indices((61, 61, 61)).reshape(3, -1).T - 30 + pose[:3, 3] // SIZE
    right, down, ahead = (((voxels + 0.5) * SIZE - pose[:3, 3]) @ pose[:3, :3]).T
    u, v = np.floor(k.fx * right / ahead + k.cx), np.floor(k.fy * down / ahead + k.cy)
    shows = (ahead > NEAREST) & (ahead <= REACH)
    shows &= (u >= 0) & (u < k.width - 1) & (v >= 0) & (v < k.height - 1)
    u, v = u[shows].astype(int), v[shows].astype(int)
    nearest = np.min([frame.depth[v + a, u + b] for a, b in np.ndindex(2, 2)], axis=0)
    assert free == as_set(voxels[shows][nearest >= ahead[shows] + BEHIND]) - surfaces


def crossed_by(ends, camera, shares, margin):
    """The voxels that hold points of the rays, to within a margin, which may be negative."""
    points = (ends + 0.5 + shares[:, None, None] * (camera - ends - 0.5)).reshape(-1, 3)
    if margin < 0:
        return as_set(np.floor(points[(np.abs(points % 1 - 0.5) < 0.5 + margin).all(axis=1)]))
    corners = (points + margin * (2 * np.array(n) - 1) for n in np.ndindex(2, 2, 2))
    return as_set(np.unique(np.floor(np.vstack(list(corners))).astype(int), axis=0))


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 10**6))
def test_a_pass_is_counted_once_and_only_along_a_ray(seed):
    random = np.random.default_rng(seed)
    frame, grid = random_frame(random, holes=0.0), VoxelGrid(SIZE)
    frame.depth[:] = np.where(random.random(frame.depth.shape) < 12 / frame.depth.size, 1.9, 0)
    integrate_depth(grid, frame, REACH, SensingSettings())
    ends, passed = voxels_where(grid, grid.evidence > 0), voxels_where(grid, grid.doubt > 0)
    rays = np.array(sorted(ends)).reshape(-1, 3), frame.map_from_camera[:3, 3] / SIZE
    assert grid.doubt.max() <= 1
    assert passed <= crossed_by(*rays, np.linspace(0, 1, 400), 0.05) - ends
    assert passed >= crossed_by(*rays, np.linspace(0, 0.2, 100), -0.05) - ends


def test_a_first_frame_without_readings_maps_nothing():
    assert integrated(random_frame(np.random.default_rng(0), holes=1.0)) == [set(), set()]
