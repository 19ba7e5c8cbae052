"""Arrays, points, stamps and images."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError

# The type of a channel, and the shape of a pixel.
ENCODINGS: dict[str, tuple[str, tuple[int, ...]]] = {
    "rgb8": ("u1", (3,)),
    "16UC1": ("u2", ()),
    "32FC1": ("f4", ()),
}


def array_to_ros(values: ArrayLike, dtype: DTypeLike) -> "array.array[Any]":
    """A flat `array.array`, the one type that rclpy takes without checking every element."""
    typed = np.asarray(values, dtype)
    return array.array(typed.dtype.char, typed.tobytes())


def array_from_ros(field: "array.array[Any]", *row_shape: int) -> NDArray[Any]:
    """A view of the message's own memory."""
    return np.frombuffer(field, field.typecode).reshape(-1, *row_shape)


def point_to_ros(point: Floats) -> Point:
    return Point(x=float(point[0]), y=float(point[1]), z=float(point[2]))


def vector_to_ros(vector: Floats) -> Vector3:
    return Vector3(x=float(vector[0]), y=float(vector[1]), z=float(vector[2]))


def point_from_ros(point: Point | Vector3) -> Floats:
    return np.array([point.x, point.y, point.z])


def stamp_to_ros(nanoseconds: int) -> Time:
    seconds, rest = divmod(nanoseconds, 10**9)
    return Time(sec=seconds, nanosec=rest)


def stamp_from_ros(stamp: Time) -> int:
    """Nanoseconds."""
    return stamp.sec * 10**9 + stamp.nanosec


def image_to_ros(pixels: NDArray[Any], encoding: str, header: Header) -> Image:
    channel, pixel_shape = ENCODINGS[encoding]
    typed = np.asarray(pixels, "<" + channel)
    height, width = typed.shape[:2]
    return Image(
        header=header,
        height=height,
        width=width,
        encoding=encoding,
        step=width * typed.itemsize * int(np.prod(pixel_shape)),
        data=array.array("B", typed.tobytes()),
    )


def image_from_ros(image: Image) -> NDArray[Any]:
    """The pixels, without row padding and in this machine's byte order."""
    if image.encoding not in ENCODINGS:
        raise CrossNavError(
            f"The image encoding {image.encoding!r} is not one of {', '.join(ENCODINGS)}."
        )
    channel, pixel_shape = ENCODINGS[image.encoding]
    dtype = np.dtype((">" if image.is_bigendian else "<") + channel)
    row_bytes = image.width * dtype.itemsize * int(np.prod(pixel_shape))
    if image.step < row_bytes or len(image.data) != image.step * image.height:
        raise CrossNavError(
            f"A {image.width}x{image.height} {image.encoding} image with rows of {image.step} "
            f"bytes cannot be {len(image.data)} bytes long."
        )
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    pixels = np.ascontiguousarray(rows[:, :row_bytes]).view(dtype)
    return pixels.astype(channel, copy=False).reshape(image.height, image.width, *pixel_shape)
