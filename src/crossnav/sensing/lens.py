"""From a camera's own pixels to those of a pinhole camera of a workable size."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Intrinsics
from crossnav.sensing.unusable import Unusable

WORKING_SIZE = 640  # an image that is n times as wide or tall is thinned to every nth pixel
WIDEST = 6.0  # the tangent of the angle from the axis to an edge of the view: 80 degrees
POLYNOMIAL, FISHEYE = ("plumb_bob", "rational_polynomial", ""), ("equidistant", "fisheye")


@dataclass(frozen=True)
class Calibration:
    pinhole: Intrinsics
    model: str
    coefficients: tuple[float, ...]  # none for an image that is free of distortion


def read_calibration(info: Any, rectified: bool) -> Calibration:
    """From anything shaped like a `sensor_msgs/CameraInfo`. K and D describe the raw image, and
    P the rectified one."""
    matrix = np.reshape(info.p, (3, 4)) if rectified and info.p[0] else np.reshape(info.k, (3, 3))
    fx, fy, cx, cy = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()
    width, height, window = info.width, info.height, info.roi
    if window.width and window.height:
        width, height = window.width, window.height
        cx, cy = cx - window.x_offset, cy - window.y_offset
    coefficients = tuple(map(float, info.d)) if any(info.d) and not rectified else ()
    sane = min(width, height) > 0 and np.isfinite([fx, fy, cx, cy, *coefficients]).all()
    if not sane or max(cx, width - cx) > WIDEST * fx or max(cy, height - cy) > WIDEST * fy:
        raise Unusable(
            "calibration",
            f"The camera info describes no camera: {width}x{height}, fx {fx:g}, fy {fy:g}, "
            f"cx {cx:g}, cy {cy:g}. Calibrate the camera, or give the driver its calibration.",
        )
    if coefficients and (
        info.distortion_model not in POLYNOMIAL + FISHEYE or any(coefficients[8:])
    ):
        raise Unusable(
            "calibration",
            f"The distortion model {info.distortion_model!r} with {len(coefficients)} coefficients "
            "is not plumb_bob, rational_polynomial or equidistant. Use a rectified topic.",
        )
    pinhole = Intrinsics(width, height, fx, fy, cx, cy)
    return Calibration(pinhole, info.distortion_model, coefficients)


def straighten(image: NDArray[Any], calibration: Calibration) -> tuple[NDArray[Any], Intrinsics]:
    """Each new pixel is the nearest old one, since depths and labels do not blend. What the
    camera did not see is 0."""
    k = _resized(calibration.pinhole, image.shape[1], image.shape[0])
    step = max(1, min(max(k.width, k.height) // WORKING_SIZE, min(k.width, k.height) // 8))
    thinned = image[::step, ::step]
    height, width = thinned.shape[:2]
    view = Intrinsics(width, height, k.fx / step, k.fy / step, k.cx / step, k.cy / step)
    if not calibration.coefficients:
        return thinned, view
    sources, unseen = _sources(Calibration(k, calibration.model, calibration.coefficients), view)
    straight = image.reshape(-1, *image.shape[2:]).take(sources, axis=0)
    straight[unseen] = 0
    return straight.reshape(thinned.shape), view


def _resized(k: Intrinsics, width: int, height: int) -> Intrinsics:
    """For an image that was binned or scaled after the calibration."""
    if (width, height) == (k.width, k.height):
        return k
    x, y = width / k.width, height / k.height
    if abs(x / y - 1) > 0.02:
        raise Unusable(
            "calibration",
            f"The image is {width}x{height}, but its camera info is for {k.width}x{k.height}. "
            "Use the camera info that belongs to this image.",
        )
    cx, cy = (k.cx + 0.5) * x - 0.5, (k.cy + 0.5) * y - 0.5
    return Intrinsics(width, height, k.fx * x, k.fy * y, cx, cy)


@lru_cache(maxsize=4)
def _sources(calibration: Calibration, view: Intrinsics) -> tuple[Ints, Ints]:
    """The flat index of the raw pixel behind each pixel of the view, and those that have none."""
    rows, columns = np.indices((view.height, view.width)).reshape(2, -1)
    x, y, k = (columns - view.cx) / view.fx, (rows - view.cy) / view.fy, calibration.pinhole
    with np.errstate(all="ignore"):
        bent_x, bent_y = _distort(x, y, calibration)
        u, v = np.rint(bent_x * k.fx + k.cx), np.rint(bent_y * k.fy + k.cy)
        seen = (u >= 0) & (u < k.width) & (v >= 0) & (v < k.height)
        seen &= np.hypot(x, y) < _fold_radius(calibration)
        return np.where(seen, v * k.width + u, 0).astype(np.intp), np.flatnonzero(~seen)


def _fold_radius(calibration: Calibration) -> float:
    """Past this distance from the axis, the fitted curve turns back into the image."""
    radii = np.linspace(0, 2 * WIDEST, 2400)
    bent = np.hypot(*_distort(radii, np.zeros_like(radii), calibration))
    return float(radii[np.append(np.diff(bent) > 0, False).argmin()])


def _distort(x: Floats, y: Floats, calibration: Calibration) -> tuple[Floats, Floats]:
    """Where the lens puts the ray through (x, y, 1)."""
    d, r2 = (*calibration.coefficients, *[0.0] * 8), x * x + y * y
    if calibration.model in FISHEYE:
        radius = np.maximum(np.sqrt(r2), 1e-12)
        angle = np.arctan(radius)
        scale = angle * np.polyval([d[3], d[2], d[1], d[0], 1], angle**2) / radius
        return x * scale, y * scale
    k1, k2, p1, p2, k3, k4, k5, k6 = d[:8]
    scale = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
    return (
        x * scale + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
        y * scale + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
    )
