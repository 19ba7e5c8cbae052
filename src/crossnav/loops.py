"""How the innermost loops are compiled."""

from typing import Any

import numpy as np
from numba import njit

from crossnav.arrays import Ints

# For a loop that makes no array. It counts no references, which would take most of its time when
# it is handed tuples of arrays.
_OPTIONS: dict[str, Any] = {"cache": True, "_nrt": False}
lean_loop = njit(**_OPTIONS)

# A product with it has the low bits of eight bytes in its top byte.
_GATHER = np.uint64(0x0102040810204080)


@njit(cache=True, inline="always")
def bits_of(flags: Ints, first: int) -> np.uint64:
    """64 flags of a byte each, from that word of theirs on, as bits. A loop can then go from one
    to the next, where a branch on each would often be mispredicted."""
    u64, bits = np.uint64, np.uint64(0)
    for word in range(8):
        bits |= flags[u64(first + word)] * _GATHER >> u64(56) << u64(8 * word)
    return bits
