"""Every pair of conversions, through real serialisation."""

import array
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelong_crossnav import msg
from lifelong_crossnav.action import FindObjects
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from crossnav import messages as m
from crossnav.actions import Action, Outcome, Velocity
from crossnav.errors import CrossNavError
from crossnav.sensing.frame import Frame, Intrinsics, Pose, TrueLabels
from crossnav.storage.fit import Fit
from crossnav_ros.conversions import basics, planning, reports, sensing

HEADER = Header(frame_id="map")
seeded = settings(derandomize=True, deadline=None, max_examples=15)
cases = given(seed=st.integers(0, 2**32 - 1), n=st.integers(0, 5))


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


def candidates(rng, n):
    return tuple(
        m.Candidate(m.Kind(k), rng.normal(size=3), rng.normal(size=3), rng.random())
        for k in rng.integers(len(m.Kind), size=n)
    )


def points(rng, n):
    return rng.normal(size=(n, 3)).astype(np.float32)


@seeded
@cases
def test_reports(assert_identical, seed, n):
    rng = np.random.default_rng(seed)
    cells = m.Cells(
        rng.integers(2**31, size=n, dtype=np.int32),
        points(rng, n),
        rng.integers(8, size=n, dtype=np.uint8),
        rng.integers(-1, 2**31, size=(n, 8), dtype=np.int32),
        np.asfortranarray(points(rng, n)),
        rng.integers(6, size=(n, 8), dtype=np.uint8),
        rng.integers(256, size=(n, 8, 2), dtype=np.uint8),
    )
    tops = rng.integers(256, size=(128, 128), dtype=np.uint8)
    plan = m.FloorPlan(rng.normal(size=3), 0.2, tops) if n else None
    update = m.MapUpdate(seed, cells, points(rng, 2 * n), candidates(rng, n), plan=plan)
    assert_identical(
        update, reports.map_update_from_ros(sent(reports.map_update_to_ros(update, HEADER)))
    )
    cue = m.StairCue(seed, rng.random((n, 2 * n), np.float32))
    assert_identical(cue, reports.stair_cue_from_ros(sent(reports.stair_cue_to_ros(cue, HEADER))))
    stairs = m.StairReport(
        seed, *(candidates(rng, n) for _ in range(3)), points(rng, n), points(rng, 3 * n), "é" * n
    )
    assert_identical(
        stairs, reports.stair_report_from_ros(sent(reports.stair_report_to_ros(stairs, HEADER)))
    )
    sightings = tuple(
        m.Sighting(*rng.normal(size=(2, 3)), *rng.random(3).tolist(), k % 2 == 0, 0.3, 0.6)
        for k in range(n)
    )
    things = tuple(m.Thing("é" * k, rng.normal(size=3)) for k in range(n))
    memory = m.MemoryReport(seed, sightings, candidates(rng, n), things)
    assert_identical(
        memory, reports.memory_report_from_ros(sent(reports.memory_report_to_ros(memory, HEADER)))
    )


@seeded
@cases
def test_planning(assert_identical, seed, n):
    rng = np.random.default_rng(seed)
    regions = m.Regions(rng.normal(size=(n, 3)), rng.random(n), rng.random(n))
    assert_identical(regions, planning.regions_from_ros(sent(planning.regions_to_ros(regions))))
    costs = m.TravelCosts(
        np.where(rng.random(n) < 0.5, np.inf, rng.random(n)), regions.centres, n > 2
    )
    assert_identical(
        costs, planning.travel_costs_from_ros(sent(planning.travel_costs_to_ros(costs)))
    )
    velocity = Velocity(*rng.normal(size=3).tolist())
    assert planning.velocity_from_ros(sent(planning.velocity_to_ros(velocity))) == velocity
    command = m.Command(seed, Action(n), points(rng, n))
    assert_identical(
        command, planning.command_from_ros(sent(planning.command_to_ros(command, HEADER)))
    )
    full = m.Decision(
        seed,
        m.Mode.STAIR_EXPLORE,
        target=rng.normal(size=3),
        yaw=n * rng.random(),  # 0.0 is a yaw, not the lack of one
        tilt=rng.random(),
        attend=True,
        flight=candidates(rng, 1)[0],
        outcome=list(Outcome)[n],
        found=rng.normal(size=3),
        candidates=candidates(rng, n),
        reason="The stairs are too steep.",
    )
    for decision in (full, m.Decision(seed, m.Mode.IDLE)):
        back = planning.decision_from_ros(sent(planning.decision_to_ros(decision, HEADER)))
        assert_identical(decision, back)


@seeded
@cases
def test_sensing(assert_identical, seed, n):
    rng = np.random.default_rng(seed)
    k = Intrinsics(n + 3, n + 1, *rng.random(4).tolist())
    shape = (k.height, k.width)
    labels = TrueLabels(rng.integers(2**16, size=shape, dtype=np.uint16), ("", "canapé"))
    colour = rng.integers(256, size=(*shape, 3), dtype=np.uint8)
    depth = rng.random(shape, np.float32)
    frame = Frame(seed, colour, depth, k, *rng.normal(size=(2, 4, 4)), labels if n % 2 else None)
    assert_identical(frame, sensing.frame_from_ros(sent(sensing.frame_to_ros(frame, HEADER))))
    assert sensing.intrinsics_from_ros(sent(sensing.intrinsics_to_ros(k, HEADER))) == k
    pose = Pose(*rng.normal(size=(2, 3)), *rng.random(3).tolist())
    assert_identical(pose, sensing.pose_from_ros(sent(sensing.pose_to_ros(pose, seed, HEADER))))
    assert basics.stamp_from_ros(sent(basics.stamp_to_ros(seed * 10**8 + n))) == seed * 10**8 + n


def test_padded_big_endian_rows_are_read():
    data = array.array("B", [1, 0, 0, 2, 9, 0, 3, 1, 4, 9])
    image = Image(width=2, height=2, step=5, encoding="16UC1", is_bigendian=1, data=data)
    assert basics.image_from_ros(image).tolist() == [[256, 2], [3, 260]]


@pytest.mark.parametrize(
    ("encoding", "complaint"), [("rgb8", "cannot be 3 bytes"), ("nv21", "'nv21' is not one")]
)
def test_a_broken_image_is_explained(encoding, complaint):
    image = Image(width=2, height=1, step=6, encoding=encoding, data=array.array("B", [1, 2, 3]))
    with pytest.raises(CrossNavError, match=complaint):
        basics.image_from_ros(image)


@pytest.mark.parametrize(
    "name",
    "Candidate Cells MapUpdate StairCue StairReport Sighting MemoryReport Decision Command".split(),  # noqa: SIM905
)
def test_each_interface_has_the_fields_of_its_dataclass(name):
    declared = set(getattr(msg, name).get_fields_and_field_types()) - {
        "header",
        "fit",
        "map_id",
        "version",
    }
    assert declared == {field.name for field in fields(getattr(m, name))}


def test_constants_agree_with_the_enums():
    pairs = [(msg.Candidate, m.Kind), (msg.Cells, m.VoxelState), (msg.Decision, m.Mode)]
    for message, enum in [*pairs, (msg.Command, Action), (msg.MapUpdate, Fit)]:
        assert [getattr(message, one.name) for one in enum] == [one.value for one in enum]
    scorers = {"WRONG_OBJECT", "DECLARED_TOO_FAR", "FELL"}
    for outcome in (outcome for outcome in Outcome if outcome.name not in scorers):
        assert getattr(FindObjects.Result, outcome.name) == outcome.value
