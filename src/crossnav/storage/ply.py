"""Point clouds as binary PLY."""

from pathlib import Path

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.errors import CrossNavError
from crossnav.storage.atomic import replacing

HEADER = """ply
format binary_little_endian 1.0
element vertex {count}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


def write_ply(path: Path, points: Floats, colours: Ints) -> None:
    if path.suffix.lower() != ".ply":
        raise CrossNavError(f"Cannot write {path}: the name of a point cloud must end in .ply.")
    rows = np.empty(len(points), [("point", "<f4", 3), ("colour", "u1", 3)])
    rows["point"], rows["colour"] = points, colours
    with replacing(path) as file:
        file.write(HEADER.format(count=len(rows)).encode())
        file.write(rows.tobytes())
