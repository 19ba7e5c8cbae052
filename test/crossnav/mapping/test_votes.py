"""What frames may and may not vote away. The camera looks along x, at a wall or over a floor."""

import numpy as np
import pytest

from crossnav.mapping.grid import VoxelGrid
from crossnav.mapping.integration import integrate_depth
from crossnav.sensing.frame import Frame, Intrinsics
from crossnav.sensing.settings import SensingSettings

K = Intrinsics(160, 120, 120.0, 120.0, 79.5, 59.5)
POSE = np.array([[0, 0, 1, 0], [-1, 0, 0, 0.05], [0, -1, 0, 0.35], [0, 0, 0, 1.0]])
NOISY, EXACT = SensingSettings(depth_noise=0.003), SensingSettings()


def see(grid, depth, times=1, noise=NOISY):
    depth = np.broadcast_to(depth, (K.height, K.width)).astype(np.float32)
    for _ in range(times):
        integrate_depth(
            grid, Frame(0, np.zeros((0, 0, 3), np.uint8), depth, K, POSE, POSE), 5, noise
        )


def wall(distance, patch=None):
    depth = np.full((K.height, K.width), distance)
    depth[45:75, 65:95] = patch or distance
    return depth


def is_surface(grid, x, z=3):
    index = grid.locate(np.array([[x, 0, z]]))
    return grid.evidence[index][0] > 0


@pytest.mark.parametrize(("noise", "stays"), [(NOISY, False), (EXACT, True)])
def test_what_noise_spilt_before_a_wall_is_voted_away(noise, stays):
    grid = VoxelGrid(0.1)
    see(grid, wall(3.01, patch=2.98), noise=noise)
    assert is_surface(grid, 29)
    see(grid, wall(3.01), times=3, noise=noise)
    assert is_surface(grid, 29) == stays
    assert is_surface(grid, 30)


@pytest.mark.parametrize(
    ("back", "front", "noise", "frames"),
    [
        (3.01, 2.98, NOISY, 3),
        (3.01, 2.85, NOISY, 1),
        (0.71, 0.68, NOISY, 1),
        (3.01, 2.98, EXACT, 1),
    ],
)
def test_only_a_far_noisy_reading_right_before_a_surface_must_be_repeated(
    back, front, noise, frames
):
    grid, shown = VoxelGrid(0.1), []
    see(grid, wall(back), times=20, noise=noise)
    for _ in range(3):
        see(grid, wall(back, patch=front), noise=noise)
        shown.append(is_surface(grid, int(front * 10)))
    assert shown.index(True) + 1 == frames


def test_rays_that_graze_a_floor_vote_no_hole_into_it():
    grid, below = VoxelGrid(0.1), np.maximum(np.arange(K.height)[:, None] - K.cy, 1e-3) / K.fy
    floor = np.where(below > 0.07, 0.33 / below, 0)
    see(grid, floor)
    seen = [x for x in range(10, 45) if is_surface(grid, x, z=0)]
    see(grid, np.where(floor > 0, floor + 0.06, 0), times=10)
    assert len(seen) > 20
    assert all(is_surface(grid, x, z=0) for x in seen)
