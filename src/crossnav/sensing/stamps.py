"""Times are whole nanoseconds."""

from typing import Any

SECOND = 10**9
JUMP_BACK = SECOND // 2  # a stamp this far behind the one before is a new time, not a late message


def nanoseconds(stamp: Any) -> int:
    """Of anything shaped like a `builtin_interfaces/Time`."""
    return int(stamp.sec) * SECOND + int(stamp.nanosec)
