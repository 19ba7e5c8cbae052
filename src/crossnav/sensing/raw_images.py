"""The pixels of anything shaped like a `sensor_msgs/Image`."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossnav.limits import MAX_IMAGE_SIDE, MAX_PIXELS, MIN_IMAGE_SIDE
from crossnav.sensing.unusable import Unusable

BAYER = ("bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8")
LUMA_FIRST, LUMA_SECOND = ("yuv422_yuy2", "yuyv"), ("yuv422", "uyvy")

# The type of a channel, and the shape of a pixel.
ENCODINGS: dict[str, tuple[str, tuple[int, ...]]] = {
    **dict.fromkeys(("mono8", "8UC1", *BAYER), ("u1", ())),
    **dict.fromkeys(LUMA_FIRST + LUMA_SECOND, ("u1", (2,))),
    **dict.fromkeys(("rgb8", "bgr8", "8UC3"), ("u1", (3,))),
    **dict.fromkeys(("rgba8", "bgra8", "8UC4"), ("u1", (4,))),
    **dict.fromkeys(("mono16", "16UC1"), ("u2", ())),
    **dict.fromkeys(("rgb16", "bgr16"), ("u2", (3,))),
    "32FC1": ("f4", ()),
    "64FC1": ("f8", ()),
}


def raw_pixels(image: Any) -> NDArray[Any]:
    """The pixels, without row padding and in this machine's byte order."""
    if image.encoding not in ENCODINGS:
        raise Unusable(
            "encoding",
            f"The image encoding {image.encoding!r} is not one of {', '.join(ENCODINGS)}.",
        )
    channel, pixel_shape = ENCODINGS[image.encoding]
    dtype = np.dtype((">" if image.is_bigendian else "<") + channel)
    row_bytes = image.width * dtype.itemsize * math.prod(pixel_shape)
    if image.step < row_bytes or len(image.data) != image.step * image.height:
        raise Unusable(
            "broken",
            f"A {image.width}x{image.height} {image.encoding} image with rows of {image.step} "
            f"bytes cannot be {len(image.data)} bytes long.",
        )
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    pixels = np.ascontiguousarray(rows[:, :row_bytes]).view(dtype)
    return pixels.astype(channel, copy=False).reshape(image.height, image.width, *pixel_shape)


def check_size(width: int, height: int) -> None:
    sides_fit = all(MIN_IMAGE_SIDE <= side <= MAX_IMAGE_SIDE for side in (width, height))
    if not sides_fit or width * height > MAX_PIXELS:
        raise Unusable(
            "size",
            f"The image is {width}x{height}. Each side must have from {MIN_IMAGE_SIDE} to "
            f"{MAX_IMAGE_SIDE} pixels, and the whole no more than {MAX_PIXELS:,}.",
        )
