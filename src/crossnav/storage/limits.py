"""Holds a map to the limits on its extent, in saving and in loading."""

from collections.abc import Mapping

import numpy as np

from crossnav.arrays import Ints
from crossnav.errors import CrossNavError
from crossnav.limits import MAX_BLOCKS, MAX_DISTANCE
from crossnav.mapping.grid import BLOCK


def check_extent(layers: Mapping[str, np.ndarray], voxel_size: float) -> None:
    """Holds a stage's layers of block and voxel keys to the limits. The stage checks the rest."""
    counts = {}
    for name, per_block in (("blocks", 1), ("cells", BLOCK), ("voxels", BLOCK)):
        if name in layers and layers[name].shape[1:] == (3,) and layers[name].dtype == np.int32:
            counts[name] = _count_blocks(layers[name] // per_block, BLOCK * voxel_size)
    # Every cell lies in a stored block. A stray one would cost a whole block of memory.
    if counts.get("cells", 0) > counts.get("blocks", MAX_BLOCKS):
        raise CrossNavError("The layer 'cells' reaches beyond the layer 'blocks'.")


def _count_blocks(blocks: Ints, side: float) -> int:
    farthest = max(-int(blocks.min(initial=0)), int(blocks.max(initial=0))) * side
    if farthest > MAX_DISTANCE:
        raise CrossNavError(
            f"The map reaches {farthest:,.0f} m from its origin; the limit is {MAX_DISTANCE:,} m."
        )
    if (count := distinct_count(blocks)) > MAX_BLOCKS:
        raise CrossNavError(f"The map has {count:,} blocks of voxels; the limit is {MAX_BLOCKS:,}.")
    return count


def distinct_count(keys: Ints) -> int:
    """The number of distinct rows among (N, 3) keys within the limit on distance."""
    packed = np.sort(keys.astype(np.int64) @ np.array([1 << 40, 1 << 20, 1]))
    return min(len(packed), 1 + int(np.count_nonzero(np.diff(packed))))
