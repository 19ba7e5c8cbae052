"""An even sample of a frame's pixels, for lifting coarse image grids to 3D."""

from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats, Ints
from crossnav.sensing.frame import Frame

SAMPLES_ACROSS = 80


@dataclass(frozen=True)
class Samples:
    rows: Ints
    columns: Ints
    points: Floats  # (N, 3) in the map frame
    image_shape: tuple[int, ...]

    def grid_cells(self, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Where each sample falls in a grid of that shape that spans the image."""
        height, width = self.image_shape
        return self.rows * shape[0] // height, self.columns * shape[1] // width


def sample(
    frame: Frame, max_range: float, mask: np.ndarray | None = None, across: int | None = None
) -> Samples:
    """Pixels with valid depth in range. A mask confines them, as densely as its size needs."""
    area = frame.depth.size if mask is None else int(np.count_nonzero(mask))
    stride = max(1, round(area**0.5 / (across or SAMPLES_ACROSS)))
    lattice = (slice(stride // 2, None, stride),) * 2
    valid = (frame.depth[lattice] > 0) & (frame.depth[lattice] <= max_range)
    if mask is not None:
        valid &= mask[lattice]
    rows, columns = (index * stride + stride // 2 for index in np.nonzero(valid))
    return Samples(rows, columns, frame.points(rows, columns), frame.depth.shape)
