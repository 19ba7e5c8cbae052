import numpy as np
import pytest

from crossnav.memory.sightings import lift
from crossnav.perception.interfaces import Detection
from crossnav.sensing.frame import Frame, Intrinsics
from crossnav.sensing.sampling import sample

LOOKING_ALONG_X = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 1], [0, 0, 0, 1.0]])


def near_side(depths):
    """Of a mask that fills a narrow image, whose columns have those depths."""
    depth = np.tile(np.array(depths, np.float32), (100, 1))
    lens = Intrinsics(100, 100, 500, 500, 49.5, 49.5)
    frame = Frame(0, np.zeros((100, 100, 3), np.uint8), depth, lens, LOOKING_ALONG_X, np.eye(4))
    mask = np.ones((100, 100), bool)
    box = Detection("toilet", 1.0, (0, 0, 100, 100))
    return lift(frame, box, mask, sample(frame, 7.0, mask)).nearest[0]


@pytest.mark.parametrize("hidden", [0, 10, 25, 40])
def test_a_door_frame_in_the_mask_does_not_bring_the_object_nearer(hidden):
    depths = [*[1.1] * hidden, *np.linspace(2.0, 2.3, 100 - hidden)]
    assert near_side(depths) == pytest.approx(2.0, abs=0.1)


def test_a_long_thing_is_as_near_as_its_near_end():
    assert near_side(1 / np.linspace(1 / 1.0, 1 / 3.0, 100)) == pytest.approx(1.07, abs=0.05)
