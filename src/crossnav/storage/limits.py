"""The limits of a map file. Saving and loading both keep to them."""

import numpy as np

from crossnav.arrays import Ints
from crossnav.errors import CrossNavError

MAX_FILE_BYTES = 2 * 10**9
MAX_HEADER_BYTES = 2**16
MAX_DISTANCE = 10_000  # m from the frame's origin along any axis; float32 still gives millimetres
MAX_BLOCKS = 250_000  # of 8x8x8 voxels; a house has about 2,000


def check_blocks(blocks: Ints, side: float) -> None:
    """Refuses (N, 3) blocks of that side, repeats allowed, that are too far out or too many."""
    farthest = max(-int(blocks.min(initial=0)), int(blocks.max(initial=0))) * side
    if farthest > MAX_DISTANCE:
        raise CrossNavError(
            f"The map reaches {farthest:,.0f} m from its origin; the limit is {MAX_DISTANCE:,} m."
        )
    if len(blocks) > MAX_BLOCKS and (count := distinct_count(blocks)) > MAX_BLOCKS:
        raise CrossNavError(f"The map has {count:,} blocks of voxels; the limit is {MAX_BLOCKS:,}.")


def distinct_count(keys: Ints) -> int:
    """The number of distinct rows among (N, 3) keys within the limit on distance."""
    packed = np.sort(keys.astype(np.int64) @ np.array([1 << 40, 1 << 20, 1]))
    return min(len(packed), 1 + int(np.count_nonzero(np.diff(packed))))
