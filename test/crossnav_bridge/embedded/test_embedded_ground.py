import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.actions import Action


def distance(simulator, start, *ends):
    return simulator.shortest_path(np.array(start), np.array(ends).reshape(-1, 3))


def prism(outline, bottom, top):
    """An upright prism over four corners, given round the outline."""
    mesh = trimesh.creation.box(bounds=[(0, 0, 0), (1, 1, 1)])
    x, y, z = mesh.vertices.astype(int).T
    mesh.vertices = np.c_[
        np.array(outline)[np.array([[0, 3], [1, 2]])[x, y]], np.where(z, top, bottom)
    ]
    return mesh


@settings(derandomize=True, max_examples=15, deadline=None)
@given(turn=st.floats(0, 6.28))
def test_paths_are_straight_and_bend_round_a_wall_at_any_angle(new_site, turn):
    site = new_site()
    site.floor(-3, -3, 3, 2)
    site.box("wall.0", (-0.005, -3, 0), (0.005, 0, 2))
    simulator = site.simulator(turn)
    start, beside, behind = site.turned([(-2, -2, 0), (-1, 1, 0), (2, -2, 0)], turn)
    assert distance(simulator, start, beside) == pytest.approx(10**0.5, abs=1e-6)
    round_the_end = 2 * (8 - 0.1**2) ** 0.5 + 0.1 * (np.pi / 2 + 2 * np.arcsin(0.1 / 8**0.5))
    assert distance(simulator, start, behind) == pytest.approx(round_the_end, rel=0.015)
    assert distance(simulator, start, behind, (90, 0, 0), beside) == pytest.approx(10**0.5)
    assert distance(simulator, start, start) == 0
    assert distance(simulator, start) == np.inf


@pytest.mark.parametrize(
    ("width", "lintel", "sill", "agent", "passes"),
    [
        (0.27, 2.0, 0.01, {}, True),
        (0.18, 2.0, 0.01, {}, False),
        (0.34, 2.0, 0.01, {"body_radius": 0.18}, False),
        (0.8, 1.55, 0.01, {}, True),
        (0.8, 1.45, 0.01, {}, False),
        (0.8, 1.0, 0.01, {"body_height": 0.88}, True),
        (0.8, 2.0, 0.28, {}, True),
        (0.8, 2.0, 0.28, {"max_climb": 0.2}, False),
    ],
)
def test_a_doorway_passes_only_a_body_that_fits(site, width, lintel, sill, agent, passes):
    site.floor(-2, -1, 2, 2)
    for y0, y1, z0, z1 in [
        (-1, 0, 0, 3),
        (width, 2, 0, 3),
        (0, width, lintel, 3),
        (0, width, 0, sill),
    ]:
        site.box("wall.0", (0, y0, z0), (0.15, y1, z1))
    assert np.isfinite(distance(site.simulator(**agent), (-1, 0, 0), (1, 0, 0))) == passes


@pytest.mark.parametrize(("limit", "length"), [(45, np.hypot(2.75, 2)), (35, np.inf)])
def test_a_ramp_is_walkable_up_to_the_slope_limit(site, limit, length):
    site.floor(-1, 0, 0, 1)
    site.floor(2.2, 0, 3.2, 1, 2)
    corners = [(0, 0, 0), (2.2, 0, 2), (2.2, 1, 2), (0, 1, 0)]
    site.add("ramp.0", trimesh.Trimesh(corners, [(0, 1, 2), (0, 3, 2)]))
    simulator = site.simulator(max_slope_degrees=limit)
    assert distance(simulator, (-0.25, 0.5, 0), (2.5, 0.5, 2)) == pytest.approx(length, abs=0.02)


@pytest.mark.parametrize("radius", [0.1, 0.18])
def test_an_open_spiral_of_narrow_winders_joins_floors_above_each_other(site, radius):
    site.floor(-2, -2, 2, 2)
    site.box("railing.0", (-0.05, -0.05, 0), (0.05, 0.05, 5))
    for n in range(12):
        a, b = (
            np.array([np.cos(angle), np.sin(angle)]) for angle in np.radians([30 * n, 30 * n + 30])
        )
        top = 0.22 * (n + 1)
        site.add("stairs.0", prism([0.05 * a, 0.8 * a, 0.8 * b, 0.05 * b], top - 0.04, top))
    site.floor(0.05, 0, 2, 0.8, 2.86)
    simulator = site.simulator(body_radius=radius)
    below, above = (1.5, 0.4, 0), (1.5, 0.4, 2.86)
    up, down = distance(simulator, below, above), distance(simulator, above, below)
    assert 4.5 < up < 7
    assert down == pytest.approx(up, rel=0.03)
    for degrees in range(-60, 61, 10):  # towards the newel, over the tips of the treads
        simulator.reset(np.array([-0.43, 0.1, 1.32]), np.radians(degrees))
        assert not any(simulator.act(Action.FORWARD).fell for _ in range(2))


def test_the_nearest_end_is_not_the_one_overhead(site):
    below, above = site.flight()
    under = above * [1, 1, 0]
    simulator = site.simulator()
    assert distance(simulator, under, above, under + np.array([0, 1, 0])) == pytest.approx(1)
    assert distance(simulator, below, above) == pytest.approx(np.linalg.norm(above - below))


@pytest.fixture(scope="module")
def cottage(new_site):
    """Two storeys under a flat roof, in a garden. A wall at x = -1 hides the bed from one side."""
    site = new_site()
    site.flight()
    site.box("lawn.0", (-6, -5, -0.2), (8, 6, -0.1))
    site.floor(-2, -4, 4.16, -1)
    site.floor(-2, -4, 4.16, -1, 2.86)
    site.box("shell", (-2, -4, 5.5), (4.16, 1.75, 5.6))
    site.box("wall.0", (-1, -4, 0), (-0.95, -1, 2.76))
    site.box("bed.0", (-0.9, -3.9, 0), (0.9, -2.4, 0.25))
    site.box("tv_monitor.0", (3, -3, 4.0), (3.05, -2, 4.6))
    simulator = site.simulator()
    return simulator, {one.name: one for one in simulator.instances}


def test_random_points_are_on_the_floors_indoors(cottage):
    simulator, _ = cottage
    points = simulator.random_points(2000, seed=3)
    assert set(points[:, 2].round(3)) == {0, 2.86}
    assert (points[:, :2] > (-2.03, -4.03)).all()
    assert (points[:, :2] < (4.19, 1.78)).all()
    assert np.array_equal(points, simulator.random_points(2000, seed=3))
    assert not np.array_equal(points, simulator.random_points(2000, seed=4))


def test_random_points_need_no_roof_and_avoid_table_tops(site):
    site.floor(0, 0, 2, 2)
    site.box("table.0", (0.5, 0.5, 0.7), (1.5, 1.5, 0.75))
    assert (site.simulator().random_points(200, seed=0)[:, 2] == 0).all()


def test_viewpoints_are_near_on_the_object_s_floor_and_not_behind_a_wall(cottage):
    simulator, instances = cottage
    television = simulator.viewpoints(instances["tv_monitor.0"])
    assert television[:, 2] == pytest.approx(2.86)
    outside = television[:, :2] - np.clip(television[:, :2], (3, -3), (3.05, -2))
    assert 0.9 < np.linalg.norm(outside, axis=1).max() <= 1
    assert np.diff(np.unique(television[:, 0].round(4))).min() == pytest.approx(0.1)
    bed = simulator.viewpoints(instances["bed.0"])
    assert len(bed) > 200
    assert bed[:, 2].max() <= 0.01
    assert bed[bed[:, 1] > -4, 0].min() > -1


@pytest.mark.parametrize(
    ("feet", "seen"), [((2, -2, 0), True), ((-1.5, -3, 0), False), ((0, -3, 2.86), False)]
)
def test_walls_and_floors_hide_an_object(cottage, feet, seen):
    simulator, instances = cottage
    simulator.reset(np.array(feet), 0)
    assert simulator.in_sight(instances["bed.0"]) == seen
