"""The payloads of image_transport: JPEG, PNG and RVL."""

import io
import struct
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from crossnav.sensing.raw_images import check_size
from crossnav.sensing.unusable import Unusable

RVL_SIZE = struct.Struct("<II")  # columns, rows


def read_picture(data: bytes) -> Image.Image:
    try:
        # Not `Image.open`, which would judge the size by its own limit, and warn.
        picture = (PngImageFile if data.startswith(b"\x89PNG") else JpegImageFile)(io.BytesIO(data))
        check_size(*picture.size)
        picture.load()
    except (OSError, SyntaxError, ValueError):
        raise Unusable("broken", "The compressed image is not a whole JPEG or PNG.") from None
    picture.info.pop("transparency", None)
    return picture


def read_png_codes(data: bytes) -> NDArray[np.uint16]:
    picture = read_picture(data)
    if not picture.mode.startswith("I"):
        raise Unusable(
            "encoding",
            "The depth was compressed as a picture of 8 bits, which loses it. Use the raw topic or "
            "its compressedDepth copy.",
        )
    return np.asarray(picture, np.uint16)


def read_rvl_codes(data: bytes) -> NDArray[np.uint16]:
    """Wilson's run lengths and variable-length differences, after the image's size."""
    if len(data) > RVL_SIZE.size:
        width, height = RVL_SIZE.unpack_from(data)
        check_size(width, height)
        words = np.frombuffer(data, "<u4", (len(data) - RVL_SIZE.size) // 4, RVL_SIZE.size)
        codes = np.zeros(width * height, np.uint16)
        if _unpack(words, codes):
            return codes.reshape(height, width)
    raise Unusable("broken", "The RVL depth image is cut off or corrupt.")


@njit(cache=True)
def _unpack(words: NDArray[Any], codes: NDArray[np.uint16]) -> bool:
    """A count of zeros, a count of readings, each reading's difference, and so on again."""
    nibble = pixel = code = 0
    while pixel < len(codes):
        zeros, nibble = _number(words, nibble)
        readings, nibble = _number(words, nibble)
        if min(zeros, readings) < 0 or pixel + zeros + readings > len(codes):
            return False
        pixel += zeros
        for _ in range(readings):
            zigzag, nibble = _number(words, nibble)
            if zigzag < 0:
                return False
            code += -(zigzag + 1 >> 1) if zigzag & 1 else zigzag >> 1
            codes[pixel] = code & 0xFFFF
            pixel += 1
    return True


@njit(cache=True, inline="always")
def _number(words: NDArray[Any], nibble: int) -> tuple[int, int]:
    """Three bits a nibble, lowest first, while its top bit is set; -1 if it does not end."""
    number = shift = 0
    while nibble < 8 * len(words) and shift < 33:
        bits = np.int64(words[nibble >> 3]) >> 28 - 4 * (nibble & 7)
        number |= int(bits & 7) << shift
        nibble, shift = nibble + 1, shift + 3
        if not bits & 8:
            return number, nibble
    return -1, nibble
