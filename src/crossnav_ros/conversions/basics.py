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
from crossnav.sensing.raw_images import ENCODINGS, raw_pixels
from crossnav.sensing.stamps import SECOND, nanoseconds

# Bags are read by the same two.
image_from_ros, stamp_from_ros = raw_pixels, nanoseconds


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


def stamp_to_ros(stamp: int) -> Time:
    seconds, rest = divmod(stamp, SECOND)
    return Time(sec=seconds, nanosec=rest)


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
