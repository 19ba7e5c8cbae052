"""Named arrays and a few facts as bytes: a prefix, a JSON header, and the arrays' raw data.

Nothing is compressed, so no claim can be larger than the bytes that are really there.
"""

import io
import math
import struct
import zlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crossnav.errors import CrossNavError
from crossnav.limits import MAX_HEADER_BYTES, MAX_MAP_BYTES

MAGIC = b"CROSSNAV"
FORMAT = 2  # rises with any change to the bytes, or to a stage's layers
PREFIX = struct.Struct("<8sIII")  # the magic, the format, the header's length and its CRC-32

Layers = dict[str, NDArray[Any]]


class _Entry(BaseModel):
    model_config = ConfigDict(strict=True)

    type: Literal[
        "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
        "float16", "float32", "float64",
    ]  # fmt: skip
    shape: Annotated[list[Annotated[int, Field(ge=0, le=MAX_MAP_BYTES)]], Field(max_length=8)]
    crc32: int

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(self.type).newbyteorder("<")

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


class _Header(BaseModel):
    facts: dict[str, Any]
    layers: dict[str, _Entry]  # in the order of their data


def write(file: BinaryIO, facts: Mapping[str, Any], layers: Layers) -> None:
    data = {
        name: np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)
        for name, array in layers.items()
    }
    entries = {
        name: {
            "type": array.dtype.name,
            "shape": [*array.shape],
            "crc32": zlib.crc32(data[name].data),
        }
        for name, array in layers.items()
    }
    header = _Header.model_validate({"facts": facts, "layers": entries}).model_dump_json().encode()
    _check_size(len(header), sum(map(len, data.values())))
    file.write(PREFIX.pack(MAGIC, FORMAT, len(header), zlib.crc32(header)) + header)
    for raw in data.values():
        file.write(raw.data)


def read(
    file: BinaryIO, wanted: Callable[[str], bool] = lambda name: True
) -> tuple[int, dict[str, Any], Layers]:
    """The format, the facts and the wanted layers, which are read-only. All data is verified."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    version, header = _read_header(file)
    start, data_size = file.tell(), sum(entry.size for entry in header.layers.values())
    _check_size(start - PREFIX.size, data_size)
    if size != start + data_size:
        fault = "cut off" if size < start + data_size else "corrupt"
        raise CrossNavError(f"It is {fault}: it has {size:,} bytes, not {start + data_size:,}.")
    layers = {}
    for name, entry in header.layers.items():
        data = file.read(entry.size)
        # A layer with no rows has no data to bound the length of a row.
        row = math.prod(max(side, 1) for side in entry.shape)
        if len(data) != entry.size or zlib.crc32(data) != entry.crc32 or row > MAX_MAP_BYTES:
            raise CrossNavError(f"It is corrupt: the layer {name!r} fails its check.")
        if wanted(name):
            layers[name] = np.frombuffer(data, entry.dtype).reshape(entry.shape)
    return version, header.facts, layers


def layers_to_bytes(layers: Layers) -> bytes:
    """One stage's layers, as a node sends them."""
    buffer = io.BytesIO()
    write(buffer, {}, layers)
    return buffer.getvalue()


def layers_from_bytes(data: bytes) -> Layers:
    return read(io.BytesIO(data))[2]


def _read_header(file: BinaryIO) -> tuple[int, _Header]:
    prefix = file.read(PREFIX.size)
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise CrossNavError("It is not a CrossNav map.")
    if len(prefix) < PREFIX.size:
        raise CrossNavError(f"It is cut off after {len(prefix)} bytes.")
    _, version, length, checksum = PREFIX.unpack(prefix)
    if version > FORMAT:
        raise CrossNavError(
            f"It has the newer format {version}, and this CrossNav reads up to {FORMAT}. "
            "Upgrade CrossNav."
        )
    _check_size(length, 0)
    if len(text := file.read(length)) < length:
        raise CrossNavError("It is cut off within its header.")
    if version == 0 or zlib.crc32(text) != checksum:
        raise CrossNavError("It is corrupt: its header fails its check.")
    try:
        return version, _Header.model_validate_json(text)
    except ValidationError as error:
        raise corrupt_header(error) from None


def corrupt_header(error: ValidationError) -> CrossNavError:
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"]))
    return CrossNavError(f"It is corrupt: its header is wrong at {where!r}. {fault['msg']}.")


def _check_size(header: int, data: int) -> None:
    if header > MAX_HEADER_BYTES:
        raise CrossNavError(f"Its header has {header:,} bytes; the limit is {MAX_HEADER_BYTES:,}.")
    if PREFIX.size + header + data > MAX_MAP_BYTES:
        raise CrossNavError(f"Its layers have {data:,} bytes; the limit is {MAX_MAP_BYTES:,}.")
