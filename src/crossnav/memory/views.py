"""Which views the models have seen, so that they can skip one that adds nothing."""

import math

import numpy as np

from crossnav.sensing.frame import Frame


class SeenViews:
    def __init__(self, spacing: float, angle_degrees: float) -> None:
        self._spacing = spacing
        self._cosine = math.cos(math.radians(angle_degrees))
        self._views = np.zeros((0, 6))  # position and optical axis

    def admit(self, frame: Frame, wanted: bool) -> bool:
        """Whether the models should run on this frame; if so, its view counts as seen."""
        position, axis = frame.map_from_camera[:3, 3], frame.map_from_camera[:3, 2]
        near = np.linalg.norm(self._views[:, :3] - position, axis=1) < self._spacing
        new = not (self._views[near, 3:] @ axis > self._cosine).any()
        if self._spacing and (new or wanted):
            self._views = np.vstack([self._views, [*position, *axis]])
        return new or wanted
