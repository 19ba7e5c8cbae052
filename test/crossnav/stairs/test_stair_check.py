"""The 3D check. Every decoy is labelled as stairs, so geometry alone must turn it down."""

import numpy as np
import pytest
import trimesh
from pypcd4 import PointCloud
from scipy.spatial import Delaunay

from crossnav.messages import Decision, Kind, Mode, VoxelState


@pytest.fixture(scope="module")
def scanned(new_site, test_data):
    """The ANYmal's scan as a surface: a landing at z = 0.58, four risers, and one at 1.26."""
    cloud = PointCloud.from_path(test_data / "anymal_stairs" / "stairs.pcd")
    points = cloud.numpy(("x", "y", "z")).astype(float)
    points = points[np.isfinite(points).all(axis=1) & (points[:, 0] > 1.45)]
    faces = Delaunay(points[:, :2]).simplices
    short = np.ptp(points[faces][..., :2], axis=1).max(axis=1) < 0.1
    site = new_site()
    site.add("stairs.0", trimesh.Trimesh(points, faces[short]))
    return site


@pytest.mark.parametrize("method", ["paper", "default"])
@pytest.mark.parametrize("turn", [0, 20, 45, 70])
@pytest.mark.parametrize(
    ("stand", "yaw", "kind"),
    [((1.95, 0.7, 0.58), 0, Kind.ASCENT_FRONTIER), ((3.85, 0.7, 1.26), 180, Kind.DESCEND_FRONTIER)],
)
def test_the_real_scan_is_accepted(new_robot, scanned, method, turn, stand, yaw, kind):
    robot = new_robot(scanned, method, np.radians(turn))
    for tilt in (-30, -60):
        robot.look(scanned.turned(stand, np.radians(turn)), yaw + turn, tilt)
    (entrance,) = robot.navigator.stair_report.verified
    assert entrance.kind is kind
    assert entrance.strength >= 3
    ahead = [np.cos(np.radians(yaw + turn)), np.sin(np.radians(yaw + turn))]
    assert entrance.direction[:2] @ ahead > 0.95


def shelves(site):
    for n in range(8):
        site.box("stairs.0", (1, -0.6, 0.2 * n + 0.17), (1.35, 0.6, 0.2 * n + 0.2))


def leaning_shelves(site):
    for n in range(7):
        site.box("stairs.0", (1 + 0.08 * n, -0.5, 0.25 * n + 0.22), (1.7, 0.5, 0.25 * n + 0.25))


def bed(site):
    site.box("stairs.0", (1, -0.8, 0), (3, 0.8, 0.5))


def bed_on_a_frame(site):
    site.box("stairs.0", (1, -0.9, 0), (3, 0.9, 0.25))
    site.box("stairs.0", (1.07, -0.83, 0.25), (2.93, 0.83, 0.5))


def low_bed_with_pillows(site):
    site.box("stairs.0", (1, -0.8, 0), (3, 0.8, 0.26))
    site.box("stairs.0", (2.5, -0.7, 0.26), (3, 0.7, 0.48))


def narrow_boxes(site):
    for n in range(4):
        site.box("stairs.0", (1 + 0.25 * n, -0.12, 0), (1.25 + 0.25 * n, 0.12, 0.18 * (n + 1)))


def uneven_boxes(site):
    for n, top in enumerate([0.1, 0.37, 0.48, 0.75]):
        site.box("stairs.0", (1 + 0.3 * n, -0.5, 0), (1.3 + 0.3 * n, 0.5, top))


@pytest.mark.parametrize("method", ["paper", "default"])
@pytest.mark.parametrize("turn", [0, 35])
@pytest.mark.parametrize(
    "decoy",
    [
        shelves,
        leaning_shelves,
        bed,
        bed_on_a_frame,
        low_bed_with_pillows,
        narrow_boxes,
        uneven_boxes,
    ],
)
def test_furniture_is_rejected(site, new_robot, decoy, turn, method):
    site.floor(-2, -2, 4, 2)
    decoy(site)
    robot = new_robot(site, method, np.radians(turn))
    for x in (-0.8, 0.0, 0.5):
        robot.look(site.turned((x, 0, 0), np.radians(turn)), turn)
        assert robot.navigator.stair_report.entrances == ()
        assert robot.navigator.stair_report.verified == ()


@pytest.mark.parametrize("method", ["paper", "default"])
def test_the_open_side_of_a_stairwell_is_rejected_and_its_head_accepted(site, new_robot, method):
    _, top = site.flight(width=1.0, riser=0.18, run=0.26)
    site.floor(-2, 1.0, 3.2, 3.0, top[2])  # a gallery along the flight, with no railing
    robot = new_robot(site, method)
    for x in (0.5, 1.2, 1.9):
        for tilt in (-30, -60):
            robot.look((x, 1.35, top[2]), -90, tilt)
            assert robot.navigator.stair_report.verified == ()
    assert all(e.position[0] > 3.1 for e in robot.navigator.stair_report.entrances)
    assert not robot.can_reach((1.2, 1.0, top[2] - 0.9))

    for tilt in (-30, -60):
        robot.look((3.55, 0.5, top[2]), 180, tilt)
    (entrance,) = robot.navigator.stair_report.verified
    assert entrance.kind is Kind.DESCEND_FRONTIER


def test_the_paper_wants_semantics_as_well_as_geometry(new_site, new_robot):
    site = new_site()
    site.floor(-2, -2, 4, 2)
    for n in range(5):
        site.box("crate.0", (0.25 * n, -0.5, 0), (0.25 * n + 0.25, 0.5, 0.18 * (n + 1)))
    for method, accepted in (("paper", 0), ("default", 1)):
        robot = new_robot(site, method)
        for tilt in (-30, -60):
            robot.look((-0.6, 0, 0), 0, tilt)
        assert len(robot.navigator.stair_report.verified) == accepted


def test_a_riser_above_the_bodys_limit_is_no_entrance(site, new_robot):
    site.flight(width=1.0, riser=0.2, run=0.26)
    robot = new_robot(site, body={"max_climb": 0.16})
    robot.look((-0.6, 0.5, 0), 0)
    assert robot.navigator.stair_report.entrances == ()


@pytest.mark.parametrize("method", ["paper", "default"])
@pytest.mark.parametrize("going_up", [True, False])
def test_unconfirmed_stairs_never_enter_the_planning_graph(site, new_robot, method, going_up):
    riser, run = 0.15, 0.28
    _, top = site.flight(width=1.1, riser=riser, run=run)
    stand = (-0.6, 0.55, 0) if going_up else (12 * run + 0.5, 0.55, top[2])
    robot = new_robot(site, method)
    for _ in range(3):
        robot.look_round(stand)

    report = robot.navigator.stair_report
    assert len(report.verified) == 1  # it is sure of them, but has not entered Stair Explore
    assert len(report.promoted) == 0
    _, states = robot.navigator.mapping.voxels()
    stair_states = [VoxelState.STAIR, VoxelState.STAIR_EXPANDED, VoxelState.TRAVERSABLE_STAIR]
    assert not np.isin(states, stair_states).any()
    assert robot.can_reach((stand[0], 1.2, stand[2]))
    for tread in range(12):
        assert not robot.can_reach(((tread + 0.5) * run, 0.55, (tread + 1) * riser))


@pytest.mark.parametrize(("end", "offered"), [(0, True), (1, False)])
def test_a_flight_is_offered_again_only_if_the_robot_turned_back(new_robot, site, end, offered):
    ends = site.flight(width=0.9, riser=0.18, run=0.26, steps=7)
    robot = new_robot(site, size=160)
    robot.look((-0.6, 0.45, 0), 0)
    navigator, (entrance,) = robot.navigator, robot.navigator.stair_report.verified
    on_flight = Decision(0, Mode.STAIR_EXPLORE, flight=entrance)
    for place, decision in ((ends[0], on_flight), (ends[0], on_flight), (ends[end], None)):
        navigator.decision = decision
        robot.look(place, 0)
    robot.look((-0.6, 0.45, 0), 0)
    assert bool(navigator.stair_report.entrances) == offered
