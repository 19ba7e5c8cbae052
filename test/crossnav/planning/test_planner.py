import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import lil_matrix
from scipy.sparse.csgraph import dijkstra

from crossnav.actions import Action
from crossnav.messages import Cells, Decision, Mode, Regions, VoxelState
from crossnav.planning.routes import Routes
from crossnav.planning.stage import Planner
from crossnav.sensing.frame import Pose
from crossnav.settings import load_settings
from crossnav.walk_graph import COMPASS, DROP, OBSTACLE, UNSEEN

PAPER = load_settings("paper")
TILT = math.radians(-30)


def grid(present, heights=0.0, states=VoxelState.OCCUPIED):
    """Cells on a 0.1 m grid, linked to their neighbours and far from any hazard."""
    ids = np.pad(np.arange(present.size).reshape(present.shape), 1, constant_values=-1)
    ids[1:-1, 1:-1][~present] = -1
    x, y = np.indices(present.shape).reshape(2, -1)
    z = np.broadcast_to(heights, present.shape).ravel()
    return Cells(
        np.arange(present.size, dtype=np.int32),
        np.column_stack([x / 10, y / 10, z]).astype(np.float32),
        (present * np.asarray(states)).ravel().astype(np.uint8),
        np.column_stack([ids[x + 1 + dx, y + 1 + dy] for dx, dy in COMPASS]).astype(np.int32),
        np.full((present.size, 3), 0.45, np.float32),
        np.zeros((present.size, 8), np.uint8),
        np.zeros((present.size, 8, 2), np.uint8),
    )


def planner_on(cells):
    planner = Planner(PAPER)
    planner.update(cells)
    return planner


def cost(cells, start, end, mode=Mode.BASIC_EXPLORE):
    region = Regions(np.array([end], float), np.array([0.05]), np.array([0.05]))
    return planner_on(cells).travel_costs(np.array(start, float), region, mode).costs[0]


def pose_at(x, y, yaw=0.0, tilt=TILT):
    return Pose(np.array([x, y, 0.0]), np.array([x, y, 0.88]), yaw, tilt)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 10**6))
def test_costs_and_paths_are_the_shortest(seed):
    random = np.random.default_rng(seed)
    present = random.random((14, 14)) < 0.65
    cells = grid(present, random.choice([0.0, 0.04, 0.2], present.shape, p=[0.6, 0.25, 0.15]))
    lengths = lil_matrix((present.size, present.size))
    for a in np.flatnonzero(present):
        for b in cells.links[a][cells.links[a] >= 0]:
            if abs(cells.positions[a, 2] - cells.positions[b, 2]) < 0.1:
                lengths[a, b] = np.linalg.norm(cells.positions[a] - cells.positions[b])
    start, *ends = random.choice(np.flatnonzero(present), 8)
    expected = dijkstra(lengths.tocsr(), indices=start)
    for end in ends:
        a, b = cells.positions[[start, end]]
        assert cost(cells, a, b) == pytest.approx(expected[end], abs=1e-4)
        path = planner_on(cells).path(a, b, Mode.BASIC_EXPLORE)
        length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum() if len(path) else math.inf
        assert length == pytest.approx(expected[end], abs=1e-4)


@pytest.mark.parametrize(
    ("state", "modes", "penalty"),
    [
        (VoxelState.OCCUPIED, [], 0),
        (VoxelState.STAIR, [Mode.STAIR_EXPLORE, Mode.POI_NAVIGATION], 4),
        (VoxelState.STAIR_EXPANDED, [Mode.STAIR_EXPLORE, Mode.POI_NAVIGATION], 5),
        (VoxelState.FAKE_STAIR, [Mode.BASIC_EXPLORE, Mode.STAIR_EXPLORE, Mode.POI_NAVIGATION], 10),
    ],
)
def test_each_mode_takes_only_its_risers_at_the_states_price(state, modes, penalty):
    heights = np.array([[0], [0], [0], [0.2], [0.2], [0.2]])
    states = np.full((6, 1), VoxelState.OCCUPIED)
    states[3] = state
    cells = grid(np.ones((6, 1), bool), heights, states)
    riser = math.hypot(0.1, 0.2)
    for mode in (Mode.BASIC_EXPLORE, Mode.STAIR_EXPLORE, Mode.POI_NAVIGATION):
        expected = 0.4 + riser + penalty * (riser + 0.1) / 2 if mode in modes else math.inf
        assert cost(cells, (0, 0, 0), (0.5, 0, 0.2), mode) == pytest.approx(expected, abs=1e-4)
    if state is VoxelState.FAKE_STAIR:
        assert cost(cells, (0, 0, 0), (0.3, 0, 0.2)) == math.inf  # never a goal


@pytest.mark.parametrize("state", [VoxelState.STAIR, VoxelState.OCCUPIED])
def test_only_stair_explore_bridges_unseen_treads_and_only_confirmed_ones(state):
    present = np.ones((12, 1), bool)
    present[2:10] = False
    cells = grid(present, 0.0, state)
    cells.links[1, 0], cells.links[10, 4] = 10, 1
    for mode in Mode:
        bridged = mode is Mode.STAIR_EXPLORE and state is VoxelState.STAIR
        assert (cost(cells, (0, 0, 0), (1.1, 0, 0), mode) < math.inf) == bridged


@pytest.mark.parametrize("hazard", [OBSTACLE, DROP])
def test_a_margin_blocks_a_path_but_not_the_way_out_of_it(hazard):
    cells = grid(np.ones((20, 1), bool))
    cells.distances[9:11, hazard] = 0.1
    assert cost(cells, (0, 0, 0), (1.9, 0, 0)) == math.inf
    assert cost(cells, (0.9, 0, 0), (1.9, 0, 0)) < math.inf
    assert cost(cells, (1.1, 0, 0), (1.0, 0, 0)) == math.inf


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(-math.pi, math.pi), st.integers(2, 37), st.integers(2, 37))
def test_steering_walks_nearly_straight(yaw, x, y):
    planner = planner_on(grid(np.ones((40, 40), bool)))
    pose, target = pose_at(2.02, 1.97, yaw), np.array([x / 10, y / 10, 0])
    distance, actions = math.dist(pose.feet, target), []
    while math.dist(pose.feet, target) > 0.25 and len(actions) < 40:
        actions.append(planner.act(pose, Decision(0, Mode.BASIC_EXPLORE, target, tilt=TILT)).action)
        step = 0.25 * (actions[-1] is Action.FORWARD)
        turn = {Action.TURN_LEFT: 1, Action.TURN_RIGHT: -1}.get(actions[-1], 0) * math.pi / 6
        ahead = pose.feet[:2] + step * np.array([math.cos(pose.yaw), math.sin(pose.yaw)])
        pose = pose_at(*ahead, pose.yaw + turn)
    assert actions.count(Action.FORWARD) * 0.25 <= 1.1 * distance + 0.05
    assert len(actions) <= 4.4 * distance + 10


def test_it_looks_before_it_steps_near_unseen_ground_and_then_refuses():
    cells = grid(np.ones((20, 1), bool))
    cells.distances[2:4, UNSEEN] = 0.2
    planner = planner_on(cells)
    decision = Decision(0, Mode.BASIC_EXPLORE, np.array([1.9, 0, 0]), tilt=TILT)
    assert planner.act(pose_at(0, 0), decision).action is Action.LOOK_DOWN
    assert planner.act(pose_at(0, 0, tilt=2 * TILT), decision).action is not Action.FORWARD
    assert len(planner.path(np.zeros(3), decision.target, Mode.BASIC_EXPLORE)) == 0


def test_the_way_in_stays_a_way_out():
    cells = grid(np.ones((30, 1), bool))
    planner = planner_on(cells)
    decision = Decision(0, Mode.BASIC_EXPLORE, np.array([2.9, 0, 0]), tilt=TILT)
    for x in np.arange(0, 2.6, 0.25):
        assert planner.act(pose_at(x, 0), decision).action is Action.FORWARD
    cells.distances[8:14, OBSTACLE] = 0.1  # seen only in passing
    planner.update(cells)
    assert cost(cells, (2.5, 0, 0), (0, 0, 0)) == math.inf
    assert len(planner.path(np.array([2.5, 0, 0]), np.zeros(3), Mode.BASIC_EXPLORE)) == 26


def test_it_squeezes_along_a_gap_where_every_step_ends_in_the_margin():
    cells = grid(np.ones((30, 3), bool))
    cells.distances[:, OBSTACLE] = np.tile([0.1, 0.2, 0.1], 30)
    decision = Decision(0, Mode.BASIC_EXPLORE, np.array([2.9, 0.1, 0]), tilt=TILT)
    pose = pose_at(0.46, 0.1, math.radians(14))
    assert planner_on(cells).act(pose, decision).action is Action.FORWARD


def test_a_one_way_link_is_no_way():
    present = np.ones((12, 1), bool)
    present[2:10] = False
    cells = grid(present, 0.0, VoxelState.STAIR)
    cells.links[1, 0] = 10
    assert cost(cells, (0, 0, 0), (1.1, 0, 0), Mode.STAIR_EXPLORE) == math.inf


def test_a_step_that_goes_nowhere_is_not_tried_again():
    planner = planner_on(grid(np.ones((30, 30), bool)))
    decision = Decision(0, Mode.BASIC_EXPLORE, np.array([2.9, 1.5, 0]), tilt=TILT)
    assert planner.act(pose_at(0.5, 1.5), decision).action is Action.FORWARD
    command = planner.act(pose_at(0.5, 1.5), decision)
    assert command.action in (Action.TURN_LEFT, Action.TURN_RIGHT)
    assert np.linalg.norm(command.path - [0.75, 1.5, 0], axis=1).min() > 0.09


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6))
def test_turning_to_a_step_never_changes_the_choice(seed):
    """Poses are rounded on their way here, which must not make the robot turn to and fro."""
    random = np.random.default_rng(seed)
    present = random.random((20, 20)) < 0.85
    present[10, 10] = present[18, 10] = True
    planner = planner_on(grid(present))
    decision = Decision(0, Mode.BASIC_EXPLORE, np.array([1.8, 1.0, 0]), tilt=TILT)
    place, yaw, turns = 1 + random.uniform(-0.04, 0.04, 2), random.uniform(-3, 3), set()
    for _ in range(7):
        action = planner.act(pose_at(*place, round(yaw, 6)), decision).action
        if action not in (Action.TURN_LEFT, Action.TURN_RIGHT):
            break
        turns.add(action)
        yaw += math.pi / 6 * (1 if action is Action.TURN_LEFT else -1)
    assert len(turns) <= 1


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 7.0, 1e5]))
def test_travel_costs_are_those_of_a_route_to_the_nearest_cell(seed, penalty):
    random = np.random.default_rng(seed)
    states = random.choice([VoxelState.OCCUPIED, VoxelState.STAIR], (20, 20), p=[0.4, 0.6])
    cells = grid(random.random((20, 20)) < 0.7, random.uniform(0, 0.05, (20, 20)), states)
    routes = Routes(load_settings("paper", overrides={"planning": {"stair_penalty": penalty}}))
    routes.update(cells)
    start = cells.positions[random.choice(np.flatnonzero(cells.states))]
    regions = Regions(random.uniform(-0.2, 2.1, (12, 3)) * [1, 1, 0], *np.full((2, 12), 0.25))
    travel = routes.travel_costs(start, regions, Mode.STAIR_EXPLORE)
    _, expected = routes.route(start, start, Mode.STAIR_EXPLORE, math.inf)
    for centre, found in zip(regions.centres, travel.costs, strict=True):
        apart = np.linalg.norm(cells.positions[:, :2] - centre[:2], axis=1)
        apart[np.isinf(expected)] = math.inf
        assert found == pytest.approx(expected[apart.argmin()] if apart.min() < 0.25 else math.inf)
