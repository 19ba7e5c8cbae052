import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.actions import Velocity
from crossnav.driving.settings import RobotSettings
from crossnav.settings import load_settings
from crossnav_ros.guard_health import explain
from crossnav_ros.watchdog import CLOCK, DEPTH, POSE, Gate, Watchdog

SOURCES = ["planner", POSE, DEPTH]
ROBOT = RobotSettings(max_acceleration=0.5, max_turn_acceleration=2.0)


def fresh_at(now):
    watchdog = Watchdog(0.35, ["planner"])
    watchdog.keep_time(now, wall=0.0)
    assert watchdog.stale() == SOURCES
    for source in SOURCES:
        watchdog.hear(source, now)
    assert watchdog.stale() == []
    return watchdog


@pytest.mark.parametrize("silent", SOURCES)
def test_a_source_that_repeats_its_stamp_goes_stale(silent):
    watchdog = fresh_at(100.0)
    for seconds, stale in ((0.34, []), (0.36, [silent])):
        watchdog.keep_time(100 + seconds, seconds)
        for source in SOURCES:
            watchdog.hear(source, 100.0 if source == silent else 100 + seconds)
        assert watchdog.stale() == stale


@pytest.mark.parametrize(("ahead", "stale_from"), [(0.3, 0.36), (1.7e9, 0.0)])
def test_a_stamp_from_the_future_buys_no_time(ahead, stale_from):
    watchdog = fresh_at(3.0)
    watchdog.hear(DEPTH, 3.0 + ahead)
    watchdog.keep_time(3.0 + stale_from, stale_from)
    watchdog.hear(DEPTH, 3.0 + ahead)
    assert DEPTH in watchdog.stale()


def test_a_slow_clock_is_fine_and_a_stalled_one_is_not():
    watchdog = fresh_at(100.0)
    for tick in range(1, 6):
        watchdog.keep_time(100 + 0.05 * tick, wall=0.3 * tick)
        assert watchdog.stale() == []
    watchdog.keep_time(100.25, wall=1.86)
    assert watchdog.stale() == [CLOCK]


def test_nothing_from_before_a_jump_back_counts():
    watchdog = fresh_at(100.0)
    watchdog.keep_time(99.9, wall=0.1)
    assert watchdog.stale() == [CLOCK]
    watchdog.keep_time(100.1, wall=0.5)
    assert watchdog.stale() == SOURCES


@pytest.mark.parametrize("end", [None, Velocity(math.nan)])
def test_the_gate_is_silent_until_it_is_used_and_ends_with_stops(end):
    gate, stop = Gate(RobotSettings(stop_turn_rate=1e-6)), Velocity(turn=1e-6)
    assert gate.command(0.0, None) is None
    assert gate.command(1.0, Velocity(0.01)) == Velocity(0.01)
    assert [gate.command(1.0, Velocity()) for _ in range(9)] == [stop] * 9  # it waits, in control
    assert [gate.command(2.0, end) for _ in range(5)] == [stop, stop, stop, None, None]


@settings(derandomize=True, deadline=None)
@given(st.floats(0.01, 1.5), st.floats(-0.5, 0.5), st.floats(-2, 2))
def test_speed_is_regained_along_the_same_arc_within_the_limits(forward, left, turn):
    gate, wanted, last = Gate(ROBOT), Velocity(forward, left, turn), Velocity()
    for tick in range(70):
        sent = gate.command(tick / 20, wanted)
        assert math.dist(sent[:2], last[:2]) <= 0.5 / 20 + 1e-9
        assert abs(sent.turn - last.turn) <= 2.0 / 20 + 1e-9
        assert sent.turn * forward == pytest.approx(turn * sent.forward)
        last = sent
    assert last == wanted


@pytest.mark.parametrize(
    ("source", "age", "arriving", "phrase"),
    [
        (POSE, None, False, "There is no TF from map to body"),
        (POSE, 12.0, False, "ended 12.0 s ago"),
        (POSE, 1.7e9, True, "1700000000.0 s behind this node's clock"),
        (DEPTH, -2.0, True, "2.0 s ahead of this node's clock"),
        (DEPTH, 0.5, True, "0.50 s old, and 0.35 s is the limit"),
    ],
)
def test_late_is_told_from_silent_and_from_another_clock(source, age, arriving, phrase):
    assert phrase in explain(source, age, arriving, load_settings(robot="spot"))
