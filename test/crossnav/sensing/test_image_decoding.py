import io
import struct
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from camera_rig import compressed, compressed_depth, header, image, picture
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from crossnav.sensing.colour_images import decode_colour
from crossnav.sensing.depth_images import decode_depth
from crossnav.sensing.unusable import Unusable

HEAD = header(0, "camera")
RGB = np.random.default_rng(0).integers(256, size=(10, 12, 3), dtype=np.uint8)
CODES = np.random.default_rng(0).integers(9000, size=(10, 12), dtype=np.uint16)
ORANGE = np.full((16, 16, 3), (255, 128, 0), np.uint8)
seeded = settings(derandomize=True, deadline=None, max_examples=40)
sizes = st.tuples(st.integers(8, 13), st.integers(8, 13))
codes = arrays(np.uint16, sizes, elements=st.just(0) | st.integers(0, 65535))


@seeded
@given(codes, st.integers(0, 5), st.booleans(), st.sampled_from(["png", "rvl", ""]))
def test_depth_comes_through_every_layout(depth, padding, big_endian, payload):
    metres = depth / np.float32(1000)
    for pixels, encoding in [(depth, "16UC1"), (depth, "mono16"), (metres, "32FC1")]:
        decoded = decode_depth(image(HEAD, pixels, encoding, padding, big_endian))
        assert (decoded.dtype, decoded.tolist()) == (pixels.dtype, pixels.tolist())
    assert decode_depth(compressed_depth(HEAD, depth, payload)).tolist() == depth.tolist()
    assert decode_depth(compressed(HEAD, "16UC1; png", picture(depth))).tolist() == depth.tolist()


def test_rvl_worked_by_hand():
    """62 zeros (nibbles e 7), 2 readings (2), +5 as 10 (a 1), and -2 as 3 (3)."""
    data = bytes(12) + struct.pack("<III", 8, 8, 0xE72A1300)
    decoded = decode_depth(compressed(HEAD, "16UC1; compressedDepth rvl", data))
    assert decoded.ravel().tolist() == [0] * 62 + [5, 3]


@pytest.mark.parametrize("payload", ["png", "rvl"])
def test_inverse_depth_is_turned_back_into_metres(payload):
    metres = np.tile(np.float32([0, 0.3, 0.5, 1, 1.5, 2, 4, 9]), (8, 1))
    decoded = decode_depth(compressed_depth(HEAD, metres, payload))
    np.testing.assert_allclose(decoded, metres, rtol=1e-3)


@pytest.mark.parametrize(
    "message",
    [
        image(HEAD, RGB, "rgb8", padding=3),
        image(HEAD, RGB[..., ::-1], "bgr8"),
        image(HEAD, RGB[..., ::-1], "8UC3"),
        image(HEAD, RGB[..., [0, 1, 2, 0]], "rgba8"),
        image(HEAD, RGB[..., [2, 1, 0, 0]], "bgra8", padding=1),
        image(HEAD, RGB[..., ::-1].astype(np.uint16) * 256 + 9, "bgr16", big_endian=True),
        compressed(HEAD, "png", picture(RGB)),
        compressed(HEAD, "rgb8; png compressed bgr8", picture(RGB)),
        compressed(HEAD, "rgb8; png compressed rgb8", picture(RGB[..., ::-1])),
    ],
)
def test_lossless_colour_is_exact(message):
    np.testing.assert_array_equal(decode_colour(message), RGB)


def tiled(cell):
    return np.tile(np.uint8(cell), (8, 8, 1)[: np.ndim(cell)])


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (compressed(HEAD, "bgr8; jpeg compressed bgr8", picture(ORANGE, "JPEG")), (255, 128, 0)),
        (compressed(HEAD, "mono8; jpeg compressed ", picture(ORANGE[..., 1], "JPEG")), (128,) * 3),
        (image(HEAD, ORANGE[..., 1], "mono8"), (128,) * 3),
        (image(HEAD, tiled([[255, 128], [128, 0]]), "bayer_rggb8"), (255, 128, 0)),
        (image(HEAD, tiled([[128, 0], [255, 128]]), "bayer_gbrg8"), (255, 128, 0)),
        (image(HEAD, tiled([[[81, 90], [81, 240]]]), "yuv422_yuy2"), (255, 0, 0)),  # BT.601
        (image(HEAD, tiled([[[240, 41], [110, 41]]]), "yuv422"), (0, 0, 255)),
    ],
)
def test_other_colour_is_close(message, expected):
    assert np.abs(decode_colour(message).astype(int) - expected).max() <= 3


@pytest.mark.filterwarnings("error")
def test_a_palette_with_transparency_gives_its_colours():
    data, palette = io.BytesIO(), Image.new("P", (8, 8))
    palette.putpalette([255, 128, 0] * 3)
    palette.save(data, "PNG", transparency=bytes([1, 2, 3]))
    assert decode_colour(compressed(HEAD, "png", data.getvalue()))[0, 0].tolist() == [255, 128, 0]


def claiming(width, height):
    """A small PNG whose header says otherwise."""
    data = picture(CODES)
    chunk = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


RAW, PNG, RVL = (
    image(HEAD, CODES, "16UC1"),
    *(compressed_depth(HEAD, CODES, p) for p in ("", "rvl")),
)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (replace(RAW, data=RAW.data[:-1]), "broken"),
        (replace(RAW, step=12, data=RAW.data[:120]), "broken"),
        (replace(RAW, width=0, height=0, step=0, data=RAW.data[:0]), "size"),
        (replace(RAW, width=60000, height=60000), "size"),
        (replace(RAW, encoding="depth"), "encoding"),
        (image(HEAD, RGB, "rgb8"), "encoding"),
        (compressed(HEAD, "16UC1; jpeg compressed mono8", picture(RGB, "JPEG")), "encoding"),
        (replace(PNG, data=PNG.data[:100]), "broken"),
        (replace(PNG, data=PNG.data[:0]), "broken"),
        (replace(RVL, data=RVL.data[:-4]), "broken"),
        (replace(RVL, data=RVL.data[:15]), "broken"),
        (compressed(HEAD, RVL.format, bytes(12) + struct.pack("<III", 9999, 9999, 0)), "size"),
        (compressed(HEAD, "png", claiming(5000, 5000)), "size"),
        (compressed(HEAD, "png", claiming(10000, 10000)), "size"),
        (compressed(HEAD, "png", claiming(50000, 50000)), "size"),
        (compressed(HEAD, "png", claiming(2_000_000, 8)), "size"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_broken_image_is_refused_with_its_cause(message, cause):
    with pytest.raises(Unusable) as refusal:
        decode_depth(message)
    assert refusal.value.cause == cause


@settings(seeded, max_examples=300)
@given(st.sampled_from([PNG, RVL]), st.integers(0, 300), st.binary(min_size=1, max_size=6))
def test_damaged_bytes_give_an_image_or_a_refusal(message, place, junk):
    data = bytearray(message.data)
    data[place : place + len(junk)] = junk
    with suppress(Unusable):
        assert decode_depth(compressed(HEAD, message.format, bytes(data))).dtype == np.uint16
