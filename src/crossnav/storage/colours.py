"""The colours of voxels, as RGB bytes, for every view of a map."""

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.messages import VoxelState

# The paper shows the seven states in four colours.
OCCUPIED, TRAVERSABLE = (150, 150, 150), (90, 190, 110)
UNSUPPORTED, STAIR = (215, 70, 70), (245, 170, 40)
STATE_COLOURS = {
    VoxelState.UNKNOWN: (0, 0, 0),
    VoxelState.OCCUPIED: OCCUPIED,
    VoxelState.TRAVERSABLE: TRAVERSABLE,
    VoxelState.TRAVERSABLE_STAIR: TRAVERSABLE,
    VoxelState.TRAVERSABLE_FAKE: UNSUPPORTED,
    VoxelState.STAIR: STAIR,
    VoxelState.STAIR_EXPANDED: STAIR,
    VoxelState.FAKE_STAIR: OCCUPIED,
}
UNLIKE, ALIKE = np.array([40, 30, 110]), np.array([255, 235, 40])
MATCH = 0.1  # the least similarity that is drawn as a match


def state_colours(states: Ints) -> Ints:
    return np.array([STATE_COLOURS[state] for state in VoxelState], np.uint8)[states]


def similarity_colours(probability: Floats) -> Ints:
    return (UNLIKE + probability[:, None] * (ALIKE - UNLIKE)).astype(np.uint8)
