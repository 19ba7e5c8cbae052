"""How the innermost loops are compiled."""

from typing import Any

from numba import njit

# For a loop that makes no array. It counts no references, which would take most of its time when
# it is handed tuples of arrays.
_OPTIONS: dict[str, Any] = {"cache": True, "_nrt": False}
lean_loop = njit(**_OPTIONS)
