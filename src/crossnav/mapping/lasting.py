"""Voxel mapping for a map that outlives its run, in a building that changes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from crossnav.errors import CrossNavError
from crossnav.mapping.closures import ClosureRecord
from crossnav.mapping.posts import spread_posts
from crossnav.mapping.stage import VoxelMapping
from crossnav.messages import MapUpdate, StairReport
from crossnav.sensing.frame import Frame
from crossnav.storage.fit import Fit, FitCheck

if TYPE_CHECKING:
    from crossnav.settings import Settings

WAS_OPEN = "was_open"


class LastingMapping(VoxelMapping):
    """It holds a loaded map against the camera, and notes the ways that have closed."""

    def __init__(self, settings: "Settings") -> None:
        super().__init__(settings)
        self._check: FitCheck | None = None
        self._closures = self._new_record()
        self._posts = np.zeros((0, 3), np.float32)

    @property
    def fit(self) -> Fit:
        return Fit.SOUND if self._check is None else self._check.fit

    def integrate(self, frame: Frame, stairs: StairReport | None = None) -> MapUpdate:
        if self._check is not None:
            self._check.see(frame)
        if self.fit.holds_still:
            no_cells = self._walkable.graph.cells(np.zeros(0, np.int32))
            return MapUpdate(frame.id, no_cells, np.zeros((0, 3), np.float32), ())
        if self.fit is Fit.SOUND:
            self._check = None
        update = super().integrate(frame, stairs)
        closures = self._closures.update(update.cells, self._walkable.voxels)
        return replace(update, closures=closures, posts=self._posts)

    def layers(self) -> dict[str, np.ndarray]:
        return {**super().layers(), WAS_OPEN: self._closures.was_open()}

    def restore(self, layers: Mapping[str, np.ndarray]) -> None:
        was_open = layers.get(WAS_OPEN, np.zeros(0, np.bool_))
        if was_open.dtype != np.bool_ or was_open.ndim != 1:
            raise CrossNavError(f"The geometry's layer {WAS_OPEN!r} has the wrong type or shape.")
        super().restore(layers)
        self._closures = self._new_record()
        self._closures.restore(was_open)
        self._posts = spread_posts(self._walkable.graph, self._settings.inflation)
        self._check = FitCheck(dict(layers), self._settings)

    def _new_record(self) -> ClosureRecord:
        s = self._settings
        return ClosureRecord(self._walkable.graph, s.mapping.voxel_size, s.inflation)
