import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav.actions import Action
from crossnav.errors import CrossNavError
from crossnav_bridge.simulator import Motion


def walk(simulator, start, yaw, steps):
    simulator.reset(np.array(start, dtype=float), yaw)
    return [simulator.act(Action.FORWARD) for _ in range(steps)]


def balcony(site, guard=None, drop=3.0):
    """A floor that ends at x = 2."""
    site.floor(-1, -4, 4, 4, -drop)
    site.floor(-1, -4, 2, 4)
    if guard == "wall":
        site.box("wall.0", (2, -4, 0), (2.1, 4, 2))
    elif guard == "kerb":
        site.box("wall.0", (1.95, -4, 0), (2, 4, 0.1))
    elif guard:
        x = {"railing": 1.94, "railing beyond the edge": 2.05}[guard]
        site.box("railing.0", (x, -4, 0.9), (x + 0.04, 4, 0.94))
        for y in np.arange(-4, 4, 0.4):
            site.box("railing.0", (x, y, 0), (x + 0.02, y + 0.02, 0.9))


def test_a_free_step_is_a_quarter_metre(site):
    balcony(site)
    simulator = site.simulator()
    assert walk(simulator, (0.003, 0.007, 0.2), np.pi / 6, 2) == [Motion(), Motion()]
    assert simulator.state == pytest.approx([0.003 + 0.75**0.5 / 2, 0.257, 0, np.pi / 6])
    before = simulator.state
    for action in [Action.STOP, Action.FOUND, *[Action.TURN_RIGHT] * 12]:
        assert simulator.act(action) == Motion()
    assert simulator.state == pytest.approx(before)


@pytest.mark.parametrize(("sliding", "y"), [(True, 4 * 0.125), (False, 0.3 * np.tan(np.pi / 6))])
def test_a_wall_stops_the_body_or_lets_it_slide(site, sliding, y):
    balcony(site, "wall")
    simulator = site.simulator(sliding=sliding)
    motions = walk(simulator, (1.6, 0, 0), np.pi / 6, 4)
    assert motions == [Motion()] + [Motion(collided=True)] * 3
    assert simulator.state[:2] == pytest.approx([1.9, y], abs=0.025)


@pytest.mark.parametrize("turn", [0.0, 0.3, np.pi / 4])
@pytest.mark.parametrize(
    ("guard", "falls"),
    [
        (None, True),
        ("kerb", True),
        ("wall", False),
        ("railing", False),
        ("railing beyond the edge", False),
    ],
)
def test_only_an_unguarded_drop_is_a_fall(site, guard, falls, turn):
    balcony(site, guard)
    simulator = site.simulator(turn)
    for yaw in np.radians([0, 30, -60, 75]):
        motions = walk(simulator, site.turned((1.5, 0, 0), turn), turn + yaw, 10)
        assert motions[0] == Motion()
        assert motions[-1] == Motion(collided=True, fell=falls)
        assert any(motion.fell for motion in motions) == falls
        x, y, z = site.turned(simulator.state[:3], -turn)
        assert 1.8 < x < 1.94
        assert z == pytest.approx(0)
        assert y == pytest.approx(2.5 * np.sin(yaw), abs=0.15)


def test_walking_along_or_away_from_a_drop_is_no_fall(site):
    balcony(site)
    simulator = site.simulator()
    assert walk(simulator, (1.5, 0, 0), 0, 3)[-1].fell
    for yaw in (np.pi / 2, np.pi):
        assert walk(simulator, simulator.state[:3], yaw, 3) == [Motion()] * 3


@pytest.mark.parametrize(("drop", "falls"), [(0.28, False), (0.33, True)])
def test_a_drop_is_a_fall_beyond_the_climb_and_a_wall_from_below(site, drop, falls):
    balcony(site, drop=drop)
    simulator = site.simulator()
    assert any(motion.fell for motion in walk(simulator, (1.5, 0, 0), 0, 4)) == falls
    assert simulator.state[2] == pytest.approx(0 if falls else -drop)
    assert walk(simulator, (2.5, 0, -drop), np.pi, 4)[-1] == Motion(collided=falls)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(0, 6.28), st.floats(0.15, 0.22), st.floats(0.18, 0.3), st.booleans())
def test_narrow_stairs_are_walked_up_and_down_freely(new_site, turn, riser, run, open_risers):
    site = new_site()
    below, above = site.turned(site.flight(0.75, riser, run, open_risers=open_risers), turn)
    simulator = site.simulator(turn)
    steps = round(np.linalg.norm((above - below)[:2]) / 0.25)
    for start, yaw, end in [(below, turn, above), (above, turn + np.pi, below)]:
        assert walk(simulator, start, yaw, steps) == [Motion()] * steps
        assert simulator.state[:3] == pytest.approx(end, abs=0.13)


def test_the_open_side_of_a_flight_is_a_fall_and_its_wall_is_not(site):
    site.flight()
    site.box("wall.0", (-2, 0.75, 0), (4, 0.85, 6))
    simulator = site.simulator()
    on_stairs = (1.0, 0.375, 1.32)
    assert walk(simulator, on_stairs, -np.pi / 2, 2)[-1] == Motion(collided=True, fell=True)
    for yaw in np.radians([30, 90, 150]):
        assert walk(simulator, on_stairs, yaw, 4)[-1] == Motion(collided=True)


def test_a_low_stringer_does_not_guard_an_open_side(site):
    site.flight(riser=0.18, run=0.2)
    stringer = site.box("stairs.0", (0, -0.04, 0.1), (2.4, 0, 0.26))
    stringer.vertices[:, 2] += stringer.vertices[:, 0] * 0.9
    simulator = site.simulator()
    for x in np.arange(0.81, 2, 0.03):
        assert walk(simulator, (x, 0.3, x * 0.9), -np.pi / 2, 2)[-1].fell


def test_furniture_with_a_low_ledge_is_neither_climbed_nor_a_fall(site):
    site.floor(-1, -2, 3, 2)
    site.box("bed.0", (1, -1, 0), (3, 1, 0.55))
    site.box("bed.0", (0.93, -1, 0), (1, 1, 0.28))
    site.box("bed.0", (0.88, 1.5, 0), (1, 2, 0.28))
    site.box("bed.0", (0.96, 1.25, 0), (1, 1.5, 0.35))
    simulator = site.simulator()
    for y in np.arange(-1, 1.4, 0.1):
        assert not any(motion.fell for motion in walk(simulator, (0.3, y, 0), 0, 4))
        assert simulator.state[2] < 0.3


@settings(derandomize=True, max_examples=15, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_a_random_walk_keeps_clear_of_furniture_and_can_be_retraced(new_site, seed):
    random, site = np.random.default_rng(seed), new_site()
    site.box("room.0", (0, 0, 0), (4, 4, 2.5))
    lows = random.uniform(1, 3.5, (10, 2))
    highs = lows + random.uniform(0.02, 0.5, (10, 2))
    for low, high in zip(lows, highs, strict=True):
        site.box("box.0", (*low, 0), (*high, 0.8))
    turn = random.uniform(0, 2)
    simulator = site.simulator(turn)
    start = site.turned((0.5, 0.5, 0), turn)
    simulator.reset(start, turn + 0.7)
    for action in random.choice([Action.FORWARD] * 3 + [Action.TURN_LEFT], 200):
        before = simulator.state[:3]
        motion = simulator.act(action)
        assert not motion.fell
        assert np.linalg.norm(simulator.state[:3] - before) < 0.2501
        x = site.turned(simulator.state[:3], -turn)[:2]
        assert np.linalg.norm(x - np.clip(x, lows, highs), axis=1).min() > 0.09
    assert simulator.shortest_path(simulator.state[:3], start[None]) < 10


@pytest.mark.parametrize(
    ("position", "yaw"), [((50, 0, 0), 0), ((np.nan, 0, 0), 0), ((0, 0, 0), np.inf)]
)
def test_an_impossible_start_is_refused(site, position, yaw):
    site.floor(-1, -1, 1, 1)
    with pytest.raises(CrossNavError, match=r"no walkable ground within|yaw"):
        site.simulator().reset(np.array(position), yaw)
