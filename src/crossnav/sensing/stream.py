"""The images of one topic, while they wait for their calibration and their pose."""

from collections import deque
from typing import Any

from crossnav.sensing.stamps import JUMP_BACK, SECOND, nanoseconds
from crossnav.sensing.transform_tree import frame_name

MAX_WAIT = 2 * SECOND  # by the stamps of the images that follow, so that no clock is read
MAX_WAITING = 64


def stamp_of(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def frame_of(message: Any) -> str:
    return frame_name(message.header.frame_id)


class Stream:
    def __init__(self, name: str, topic: str, rectified: bool) -> None:
        self.name, self.topic, self.rectified = name, topic, rectified
        self.info: Any = None  # the latest camera info, which holds until the next
        self.waiting: deque[Any] = deque()
        self.newest: int | None = None  # the stamp of the latest image
        self.problem = ""  # what was wrong with the last image that was dealt with
        self.cause = ""  # why that image was dropped, if it was

    def jumps_back(self, stamp: int) -> bool:
        return self.newest is not None and stamp < self.newest - JUMP_BACK

    def is_overdue(self) -> bool:
        """Whether the oldest image has waited long enough."""
        waited = (self.newest or 0) - stamp_of(self.waiting[0])
        return waited >= MAX_WAIT or len(self.waiting) > MAX_WAITING
