"""The first stage: checks an observation and brings it to metres."""

from typing import TYPE_CHECKING

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.sensing.flying import without_flying_pixels
from crossnav.sensing.frame import Frame, Observation

if TYPE_CHECKING:
    from crossnav.settings import Settings


class Ingest:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings.sensing

    def process(self, observation: Observation) -> Frame:
        k = observation.intrinsics
        size = (k.height, k.width)
        if min(size) < 8 or not (k.fx > 0 and k.fy > 0 and np.isfinite([k.cx, k.cy]).all()):
            raise CrossNavError(f"The camera's intrinsics are not usable: {k}.")
        has_other_size = observation.colour.size > 0 and observation.colour.shape != (*size, 3)
        if observation.depth.shape != size or has_other_size:
            raise CrossNavError(
                f"The camera is {k.width}x{k.height}, but depth has the shape "
                f"{observation.depth.shape} and colour {observation.colour.shape}."
            )
        return Frame(
            observation.id,
            observation.colour,
            self._metres(observation),
            k,
            _rigid(observation.map_from_camera, "camera"),
            _rigid(observation.map_from_base, "base"),
            observation.labels,
        )

    def _metres(self, observation: Observation) -> np.ndarray:
        raw = observation.depth
        if raw.dtype != np.uint16 and raw.dtype.kind != "f":
            raise CrossNavError(f"Depth is {raw.dtype}, not float metres or uint16 millimetres.")
        depth = raw.astype(np.float32, order="C")
        _clean(depth.reshape(-1), 1000 if raw.dtype == np.uint16 else 1, self._settings.max_depth)
        noise = self._settings.depth_noise
        return (
            without_flying_pixels(depth, noise, float(observation.intrinsics.fx))
            if noise
            else depth
        )


@njit(cache=True, error_model="numpy")
def _clean(depth: Floats, per_metre: int, farthest: float) -> None:
    for n in range(len(depth)):
        metres = depth[n] / np.float32(per_metre)
        depth[n] = metres if (metres > 0) & (metres <= np.float32(farthest)) else np.float32(0)


def _rigid(transform: Floats, name: str) -> Floats:
    """A checked pose, rounded so that the way it travelled here leaves no trace in it."""
    if transform.shape != (4, 4) or not np.isfinite(transform).all():
        raise CrossNavError(f"The {name} pose is not a finite 4x4 matrix.")
    rotation = transform[:3, :3]
    if np.abs(rotation @ rotation.T - np.eye(3)).max() > 1e-3 or np.linalg.det(rotation) < 0:
        raise CrossNavError(f"The {name} pose is not a rigid transform.")
    return np.round(transform.astype(np.float64), 6) + 0.0  # the sum turns -0.0 into 0.0
