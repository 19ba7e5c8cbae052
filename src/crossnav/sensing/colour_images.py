"""RGB from a colour message, raw or compressed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crossnav.sensing.compressed_images import read_picture
from crossnav.sensing.raw_images import BAYER, LUMA_FIRST, LUMA_SECOND, check_size, raw_pixels
from crossnav.sensing.unusable import Unusable

# Video keeps luma within 16 to 235 and chroma within 16 to 240; Pillow expects the full range.
_LEVELS = np.arange(256)
_LUMA, _CHROMA = (_LEVELS - 16) * 255 / 219, (_LEVELS - 128) * 255 / 224 + 128
FULL_RANGE = np.concatenate([_LUMA, _CHROMA, _CHROMA]).round().clip(0, 255).astype(int).tolist()


def decode_colour(message: Any) -> NDArray[np.uint8]:
    """(H, W, 3). A Bayer mosaic comes out at half its size."""
    if hasattr(message, "format"):
        rgb = np.asarray(read_picture(bytes(message.data)).convert("RGB"))
        # image_transport hands OpenCV the channels that it names, and OpenCV takes them for BGR.
        return rgb[..., ::-1] if "compressed rgb" in message.format else rgb
    check_size(message.width, message.height)
    encoding, pixels = message.encoding, raw_pixels(message)
    if pixels.dtype.kind == "f":
        raise Unusable("encoding", f"The encoding {encoding} is depth, not colour.")
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    if encoding in BAYER:
        return _from_mosaic(pixels, encoding.removeprefix("bayer_"))
    if encoding in LUMA_FIRST + LUMA_SECOND:
        return _from_yuv(pixels if encoding in LUMA_FIRST else pixels[..., ::-1])
    if pixels.ndim == 2:
        return np.repeat(pixels[..., None], 3, axis=2)
    return pixels[..., :3] if encoding.startswith("rgb") else pixels[..., 2::-1]


def _from_mosaic(mosaic: NDArray[np.uint8], pattern: str) -> NDArray[np.uint8]:
    height, width = mosaic.shape[0] // 2, mosaic.shape[1] // 2
    corners = (divmod(pattern.index(channel), 2) for channel in "rgb")
    return np.dstack([mosaic[row::2, column::2][:height, :width] for row, column in corners])


def _from_yuv(pairs: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel has its luma, and then U and V by turns."""
    if pairs.shape[1] % 2:
        raise Unusable("broken", "A YUV 4:2:2 image cannot have an odd width.")
    chroma = (np.repeat(pairs[:, first::2, 1], 2, axis=1) for first in (0, 1))
    planes = [Image.fromarray(plane) for plane in (pairs[..., 0], *chroma)]
    return np.asarray(Image.merge("YCbCr", planes).point(FULL_RANGE).convert("RGB"))
