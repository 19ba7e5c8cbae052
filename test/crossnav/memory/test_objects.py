import numpy as np
import pytest

from crossnav.errors import CrossNavError
from crossnav.memory.objects import Objects
from crossnav.memory.sight import Camera
from crossnav.messages import Sighting
from crossnav.settings import load_settings

ENOUGH = load_settings().policy.found_belief
PLACE = np.array([0.0, 0.0, 2.0])
SIGHTING = Sighting(PLACE, PLACE, 1.0, 0.1, 0.8, False, 1.0)


def camera(aside, depth=2.0):
    pose = np.eye(4)
    pose[0, 3] = aside
    return Camera(np.full((100, 100), depth, np.float32), 50.0, 50.0, 49.5, 49.5, pose)


def seen(objects, name, views, agreement=1.0, first=0):
    places = 0.2 * (np.arange(first, first + views) % 5)
    return [objects.add(name, SIGHTING, 0.3, agreement, camera(aside)) for aside in places][-1]


def test_the_floor_under_a_thing_is_no_rival_to_it():
    objects = Objects()
    seen(objects, "wooden_floor", 5)
    assert seen(objects, "plant", 2) > ENOUGH
    assert {thing.name for thing in objects.things()} == {"wooden_floor", "plant"}


def test_one_view_is_never_enough_however_long_it_lasts_and_two_are():
    objects = Objects()
    assert max(objects.add("sofa", SIGHTING, 0.3, 1.0, camera(0)) for _ in range(20)) < ENOUGH
    assert objects.add("sofa", SIGHTING, 0.3, 1.0, camera(0.3)) > ENOUGH
    assert len(objects.rows) == 1


def test_boxes_that_the_features_deny_never_add_up():
    objects = Objects()
    assert seen(objects, "chair", 50, agreement=0.05) == 0
    assert seen(objects, "chair", 50, agreement=0.3) < ENOUGH
    assert seen(objects, "chair", 4) > ENOUGH
    assert seen(objects, "chair", 4, agreement=0.0, first=4) < 0.5


def test_a_better_attested_name_outvotes_its_rival():
    objects = Objects()
    assert seen(objects, "bed", 4) > ENOUGH
    assert seen(objects, "sofa", 2) < 0.5
    assert seen(objects, "bed", 1, first=4) > ENOUGH


@pytest.mark.parametrize(("depth", "left"), [(2.0, 0), (1.0, 1)], ids=["in view", "hidden"])
def test_misses_count_only_where_the_object_would_show(depth, left):
    objects = Objects()
    seen(objects, "plant", 1)
    for view in range(1, 20):
        objects.note_misses(camera(0.3 * (view % 2), depth), [], "plant".__eq__)
    assert len(objects.rows) == left


def test_objects_come_back_whole_from_layers_and_broken_layers_are_refused():
    objects = Objects()
    seen(objects, "café table", 3)
    seen(objects, "x" * 500, 1)
    layers = objects.layers()
    assert Objects.of(layers).rows.tobytes() == objects.rows.tobytes()
    assert Objects.of(layers).things()[0].name == "café table"
    assert len(Objects.of({}).rows) == 0
    for numbers in (layers["objects"][:1], layers["objects"] * np.nan, np.zeros(3)):
        with pytest.raises(CrossNavError, match="objects"):
            Objects.of({**layers, "objects": numbers})
