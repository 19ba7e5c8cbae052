import numpy as np
import pytest
from PIL import Image, ImageColor

from crossnav.actions import Action
from crossnav.messages import Cells, Command, Decision, MapUpdate, Mode, VoxelState
from crossnav.sensing.frame import Observation
from crossnav_bridge.episodes import Episode
from crossnav_bridge.pictures import animation, style
from crossnav_bridge.pictures.floor_plans import Building, KnownCells
from crossnav_bridge.pictures.path_picture import floor_changes
from crossnav_bridge.recorder import Recorder
from crossnav_bridge.scoring import EpisodeResult, StageResult

# Along x: a floor, a flight with a landing half way, and a floor 3 m up.
PROFILE = ([0, 3, 4, 5, 6, 9], [0, 0, 1.5, 1.5, 3, 3])
WALK = [[x, 1.0, np.interp(x, *PROFILE), 0.0] for x in np.arange(0.5, 8.6, 0.25)]


def strip(column, state=None):
    """The 20 cells across the house at one x."""
    x = np.full(20, 0.1 * column + 0.05)
    positions = np.column_stack([x, 0.1 * np.arange(20) + 0.05, np.interp(x, *PROFILE)])
    usual = VoxelState.STAIR if 30 <= column < 60 else VoxelState.OCCUPIED
    states = np.full(20, usual if state is None else state)
    return Cells(20 * column + np.arange(20), positions, states, None, np.ones((20, 3)), None, None)


def result_of(*walks, outcome="success"):
    stages = [
        StageResult(
            goal="$bed^$",
            outcome=outcome,
            steps=len(walk) - 1,
            path_length=1,
            shortest_path=1,
            found=walk[-1][:3] if outcome == "success" else None,
            trajectory=walk,
        )
        for walk in walks
    ]
    return EpisodeResult(id=4, scene="", goals=("a", "b"), first_floor_change=1, stages=stages)


def record(folder, result, cells_at):
    recorder = Recorder(Episode(4, "", np.zeros(3), 0.0, result.goals))
    random = np.random.default_rng(0)
    for step in range(sum(stage.steps for stage in result.stages)):
        colour = random.integers(0, 256, (24, 32, 3), np.uint8)
        recorder.add(
            Observation(step, colour, None, None, None, None),
            "bed",
            MapUpdate(step, cells_at(step), np.zeros((0, 3)), ()),
            Decision(step, Mode.BASIC_EXPLORE),
            Command(step, Action.FORWARD, np.zeros((0, 3))),
        )
    recorder.save(result, folder)
    return Image.open(folder / "animation_4.gif"), Image.open(folder / "path_4.png")


def count(image, colour):
    return (np.asarray(image.convert("RGB")) == ImageColor.getrgb(colour)).all(axis=-1).sum()


def test_a_landing_is_not_a_floor_and_a_cell_that_is_gone_is_not_drawn():
    cells = KnownCells()
    for column in range(90):
        cells.update(strip(column))
    cells.update(strip(7, VoxelState.UNKNOWN))
    building = Building(cells, result_of(WALK, WALK[::-1]))
    assert building.levels == pytest.approx([0, 3])
    plans, steps, _ = building.plans(cells)
    assert [plan.ground.sum() for plan in plans] == [20 * 30, 20 * 31]
    assert len(steps) == 20 * 28
    changes = floor_changes(building, building.trajectory)
    assert [(pose[0], floor, way) for pose, floor, way in changes] == [(3, 0, "up"), (6, 1, "down")]


def test_the_map_grows_and_the_animation_keeps_to_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MAX_BYTES", 600_000)
    gif, png = record(tmp_path, result_of(WALK), lambda step: strip(min(3 * step, 89)))
    assert (tmp_path / "animation_4.gif").stat().st_size < 700_000
    assert 3 < gif.n_frames < 32
    early = count(gif, style.STAIRS)
    gif.seek(gif.n_frames - 1)
    assert count(gif, style.STAIRS) > early + 200
    assert min(count(png, style.STAIRS_SIDE), count(png, style.goal_colour(0))) > 500


def test_a_failure_on_the_first_step_with_no_map_is_still_drawn(tmp_path):
    empty = Cells(
        np.zeros(0, int), np.zeros((0, 3)), np.zeros(0), None, np.zeros((0, 3)), None, None
    )
    gif, png = record(tmp_path, result_of([WALK[0]] * 2, outcome="stuck"), lambda step: empty)
    assert gif.n_frames == 1
    assert count(png, style.POI) > 50
