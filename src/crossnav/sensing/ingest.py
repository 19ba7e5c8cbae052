"""The first stage: checks an observation and brings it to metres."""

from typing import TYPE_CHECKING

import numpy as np
from numba import njit

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.limits import MAX_POSE_DISTANCE
from crossnav.sensing.flying import without_flying_pixels
from crossnav.sensing.frame import Frame, Observation
from crossnav.sensing.raw_images import check_size
from crossnav.sensing.unusable import Unusable

if TYPE_CHECKING:
    from crossnav.settings import Settings


class Ingest:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings.sensing

    def process(self, observation: Observation) -> Frame:
        k = observation.intrinsics
        size = (k.height, k.width)
        check_size(k.width, k.height)
        if not (0 < k.fx < np.inf and 0 < k.fy < np.inf and np.isfinite([k.cx, k.cy]).all()):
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
        with np.errstate(over="ignore", invalid="ignore"):  # such readings become invalid ones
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
    if (distance := np.abs(transform[:3, 3]).max()) > MAX_POSE_DISTANCE:
        raise Unusable(
            "too far",
            f"The {name} pose is {distance:.6g} m from the map frame's origin; the limit is "
            f"{MAX_POSE_DISTANCE:,} m. Set robot.map_frame to a frame near the building, not to "
            "utm or earth.",
        )
    rotation = transform[:3, :3]
    if np.abs(rotation @ rotation.T - np.eye(3)).max() > 1e-3 or np.linalg.det(rotation) < 0:
        raise CrossNavError(f"The {name} pose is not a rigid transform.")
    return np.round(transform.astype(np.float64), 6) + 0.0  # the sum turns -0.0 into 0.0
