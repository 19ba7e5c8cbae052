"""A loaded map against what the camera sees, with the reported pose right or wrong."""

import math
from dataclasses import replace

import pytest
from trimesh.transformations import compose_matrix

from crossnav.actions import Action, Outcome
from crossnav.errors import CrossNavError
from crossnav.storage.fit import Fit

START = (1.0, 1.5, 0.0)


@pytest.fixture(scope="module")
def room(new_site, enclose):
    def room(*extras):
        site = new_site()
        site.floor(0, 0, 5, 3.5)
        enclose(site, 0, 0, 5, 3.5)
        site.box("plant.0", (4.4, 0.1, 0), (4.9, 0.6, 1.0))
        for name, low, high in extras or [("sofa.0", (3, 2.7, 0), (4.8, 3.4, 0.8))]:
            site.box(name, low, high)
        return site

    return room


@pytest.fixture(scope="module")
def saved(room, new_robot, tmp_path_factory):
    robot, path = new_robot(room(), size=160), tmp_path_factory.mktemp("maps") / "room.map"
    for place in (START, (3.5, 1.5, 0)):
        robot.look_round(place)
        for yaw in range(0, 360, 60):
            robot.look(place, yaw, 0)
    robot.navigator.save_map(path)
    return path


@pytest.fixture
def restarted(room, saved, new_robot):
    def restarted(*extras):
        robot = new_robot(room(*extras), size=160)
        robot.navigator.load_map(saved)
        robot.place(START, 0)
        return robot

    return restarted


def step(robot, x=0.0, y=0.0, z=0.0, degrees=0.0):
    """With a localisation that is so far off."""
    error = compose_matrix(angles=(0, 0, math.radians(degrees)), translate=(x, y, z))
    seen = robot.simulator.observe(0, colour=False, labels=True)
    poses = {name: error @ getattr(seen, name) for name in ("map_from_camera", "map_from_base")}
    return robot.navigator.step(replace(seen, **poses))


def layers_of(navigator):
    stages = navigator.mapping, navigator.memory
    return {name: array.tobytes() for stage in stages for name, array in stage.layers().items()}


@pytest.mark.parametrize(
    "error", [{"x": 0.6, "y": 0.6}, {"y": -1.0}, {"degrees": 25}, {"z": 0.5}, {"z": -0.4}], ids=str
)
def test_a_robot_that_is_not_localised_stands_still_and_spares_the_map(restarted, saved, error):
    robot = restarted()
    navigator, before, file = robot.navigator, layers_of(robot.navigator), saved.read_bytes()
    for _ in range(2):
        navigator.set_goal("sofa")
        assert step(robot, **error).action is Action.STOP
        assert navigator.decision.outcome is Outcome.NOT_LOCALISED
    assert "probably not localised" in navigator.decision.reason
    with pytest.raises(CrossNavError, match=r"room\.map.*contradicts"):
        navigator.save_map(saved)
    assert (layers_of(navigator), saved.read_bytes()) == (before, file)

    assert robot.find("sofa")[0].outcome is Outcome.SUCCESS  # its pose has been put right


def test_what_was_seen_before_the_localisation_settled_is_dropped(restarted):
    robot, clean = restarted(), restarted()
    robot.navigator.set_goal("sofa")
    clean.navigator.set_goal("sofa")
    step(robot, x=30.0)  # where the map says nothing
    assert robot.navigator.mapping.fit is Fit.UNCONFIRMED
    assert step(robot).action is step(clean).action is not Action.STOP
    assert layers_of(robot.navigator) == layers_of(clean.navigator)


@pytest.mark.parametrize(
    "change",
    [
        ("sofa.0", (2.6, 0.1, 0), (4.2, 0.8, 0.8)),
        ("person.0", (1.6, 1.25, 0), (1.9, 1.75, 1.8)),
        ("wardrobe.0", (4.4, 1.0, 0), (5.0, 2.2, 2.0)),
    ],
    ids=lambda change: change[0],
)
def test_moved_furniture_and_people_contradict_nothing(restarted, change):
    robot = restarted(change)
    for yaw in range(0, 360, 30):
        robot.look(START, yaw, 0)
        assert not robot.navigator.mapping.fit.holds_still
    assert robot.navigator.mapping.fit is Fit.SOUND
