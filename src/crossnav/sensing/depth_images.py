"""Float metres or uint16 millimetres from a depth message, raw or compressed."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossnav.sensing.compressed_images import read_png_codes, read_rvl_codes
from crossnav.sensing.raw_images import check_size, raw_pixels
from crossnav.sensing.unusable import Unusable

DEPTH_ENCODINGS = ("16UC1", "mono16", "32FC1", "64FC1")
QUANTISATION = struct.Struct("<iff")  # the header of compressedDepth: a format code, A and B
NEAREST, FARTHEST = 0.03, 65.0  # m; no camera sees a whole scene outside these


def encoding_of(message: Any) -> str:
    """A compressed image's format starts with the encoding that it had."""
    if hasattr(message, "format"):
        return message.format.partition(";")[0].strip()
    return message.encoding


def decode_depth(message: Any) -> NDArray[Any]:
    if hasattr(message, "format"):
        return _decompressed(message)
    check_size(message.width, message.height)
    if message.encoding not in DEPTH_ENCODINGS:
        raise Unusable(
            "encoding",
            f"The encoding {message.encoding!r} is not depth, which is one of "
            f"{', '.join(DEPTH_ENCODINGS)}.",
        )
    return raw_pixels(message)


def check_scale(depth: NDArray[Any]) -> None:
    """Refuses readings that must be in another unit than their type says (REP 118)."""
    sample, whole = depth[::8, ::8], depth.dtype == np.uint16
    readings = sample[(sample > 0) & (sample < (65535 if whole else np.inf))]
    metres = readings / 1000 if whole else readings
    if len(metres) and np.mean((metres >= NEAREST) & (metres <= FARTHEST)) < 0.01:
        raise Unusable(
            "scale",
            f"The depth's scale is absurd: a typical reading is {np.median(metres):.4g} m. Make "
            "the driver publish millimetres as 16UC1, or metres as 32FC1.",
        )


def _decompressed(message: Any) -> NDArray[Any]:
    data = bytes(message.data)
    if "compressedDepth" not in message.format:
        return read_png_codes(data)
    read = read_rvl_codes if "rvl" in message.format else read_png_codes
    codes = read(data[QUANTISATION.size :])
    if not encoding_of(message).startswith("32F"):
        return codes
    _, a, b = QUANTISATION.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(codes > 0, np.float32(a) / (codes - np.float32(b)), np.float32(0))
