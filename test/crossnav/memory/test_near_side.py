import numpy as np
import pytest

from crossnav.memory.near_side import near_side
from crossnav.sensing.frame import Frame, Intrinsics
from crossnav.sensing.sampling import sample

LOOKING_ALONG_X = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 1], [0, 0, 0, 1.0]])


def begins_at(depths, unlike=0, beside=5.0):
    """A mask in a narrow image, whose columns have those depths. The features deny its first
    `unlike` columns, and what lies `beside` it on that side is so far away."""
    depth = np.tile(np.array([*[beside] * 30, *depths], np.float32), (100, 1))
    lens = Intrinsics(130, 100, 500, 500, 79.5, 49.5)
    frame = Frame(0, np.zeros((100, 130, 3), np.uint8), depth, lens, LOOKING_ALONG_X, np.eye(4))
    samples = sample(frame, 7.0, np.indices(depth.shape)[1] >= 30)
    similarity = np.where(samples.columns < 30 + unlike, 0.1, 0.95)
    return near_side(frame, (30, 0, 130, 100), samples.points, similarity)[0]


@pytest.mark.parametrize("hidden", [0, 10, 25, 40])
def test_a_door_frame_in_the_mask_does_not_bring_the_object_nearer(hidden):
    depths = [*[1.1] * hidden, *np.linspace(2.0, 2.3, 100 - hidden)]
    assert begins_at(depths) == pytest.approx(2.0, abs=0.1)


def test_a_long_thing_is_as_near_as_its_near_end():
    assert begins_at(1 / np.linspace(1 / 1.0, 1 / 3.0, 100)) == pytest.approx(1.07, abs=0.05)


def test_a_nightstand_that_the_features_tell_from_the_bed_is_not_its_near_side():
    depths = [*np.linspace(1.3, 1.6, 25), *np.linspace(1.6, 2.4, 75)]
    assert begins_at(depths) < 1.5 and begins_at(depths, unlike=25) >= 1.6


def test_a_bathtub_that_runs_on_outside_the_box_is_not_the_toilets_near_side():
    depths = [*np.linspace(1.3, 1.8, 45), *np.linspace(1.8, 2.1, 55)]
    assert begins_at(depths) < 1.5 and begins_at(depths, beside=1.29) >= 1.8
