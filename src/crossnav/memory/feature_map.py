"""Vision-language features fused into surface voxels. They know nothing of any goal."""

import numpy as np
from scipy.sparse import csr_matrix

from crossnav.arrays import Floats, Ints
from crossnav.mapping.key_index import KeyIndex, grown, voxel_keys
from crossnav.perception.interfaces import Query
from crossnav.sensing.frame import Frame
from crossnav.sensing.sampling import Samples, sample

BEST_DISTANCE, DISTANCE_SCALE = 1.0, 1.5  # m
BACKGROUND = 1.35  # times the depth of a patch's middle
GRADIENT_SCALE = 8.0  # the slant of a surface, as a tangent, that halves the confidence


class FeatureMap:
    def __init__(self, voxel_size: float, max_range: float, dimensions: int) -> None:
        self._voxel_size, self._max_range = voxel_size, max_range
        self._index = KeyIndex()
        self._features = np.zeros((0, dimensions), np.float16)  # running means
        self._weights = np.zeros(0, np.float32)  # 0 for a voxel that was cleared
        self._seen_from = np.zeros((0, 4), np.float32)  # the best view's camera and confidence

    def fuse(self, frame: Frame, features: Floats) -> None:
        grid = features.shape[:2]
        samples = _without_background(frame, sample(frame, self._max_range), grid)
        confidence = _confidence(frame, samples)
        sample_rows = self._index.add(voxel_keys(samples.points, self._voxel_size))
        rows, voxel = np.unique(sample_rows, return_inverse=True)
        self._features = grown(self._features, len(self._index))
        self._weights = grown(self._weights, len(self._index))
        self._seen_from = grown(self._seen_from, len(self._index))

        # A frame gives each voxel one vote, however many of its pixels fall there.
        shares = confidence / np.bincount(voxel)[voxel]
        patch = np.ravel_multi_index(samples.grid_cells(grid), grid)
        votes = csr_matrix((shares, (voxel, patch)), (len(rows), grid[0] * grid[1]), np.float32)
        added = np.bincount(voxel, shares).astype(np.float32)
        sums = self._features[rows] * self._weights[rows, None]
        sums += votes @ features.reshape(-1, features.shape[-1])
        self._weights[rows] += added
        self._features[rows] = sums / self._weights[rows, None]

        better = added > self._seen_from[rows, 3]
        self._seen_from[rows[better], :3] = frame.pose.camera
        self._seen_from[rows[better], 3] = added[better]

    def forget(self, points: Floats) -> None:
        rows = self._rows_at(points)
        self._weights[rows] = 0
        self._seen_from[rows] = 0

    def similarity_at(self, points: Floats, query: Query) -> Floats:
        """The similarity of each remembered voxel that the points fall in."""
        return query.similarity(self._features[self._rows_at(points)].astype(np.float32))

    def field(self, query: Query) -> tuple[Floats, Floats, Floats]:
        """Every voxel's centre, its similarity, and the camera position that saw it best."""
        rows = np.flatnonzero(self._weights > 0)
        centres = (self._index.keys[rows] + 0.5) * self._voxel_size
        similarity = query.similarity(self._features[rows].astype(np.float32))
        return centres, similarity, self._seen_from[rows, :3]

    def _rows_at(self, points: Floats) -> Ints:
        rows = np.unique(self._index.find(voxel_keys(points, self._voxel_size)))
        rows = rows[rows >= 0]
        return rows[self._weights[rows] > 0]


def _without_background(frame: Frame, samples: Samples, grid: tuple[int, ...]) -> Samples:
    """Leaves out what shows past the outline of the thing in the middle of a patch."""
    middles = [
        ((cell + 0.5) * size / count).astype(int)
        for cell, size, count in zip(samples.grid_cells(grid), frame.depth.shape, grid, strict=True)
    ]
    subject = frame.depth[middles[0], middles[1]]
    kept = (subject == 0) | (frame.depth[samples.rows, samples.columns] < BACKGROUND * subject)
    return Samples(
        samples.rows[kept], samples.columns[kept], samples.points[kept], frame.depth.shape
    )


def _confidence(frame: Frame, samples: Samples) -> Floats:
    """It falls with the depth's gradient, and with the distance from the best one."""
    depth, rows, columns = frame.depth, samples.rows, samples.columns
    here = depth[rows, columns]
    change = np.maximum(
        np.abs(depth[np.maximum(rows - 1, 0), columns] - here),
        np.abs(depth[rows, np.maximum(columns - 1, 0)] - here),
    )
    slant = change * frame.intrinsics.fx / here
    off_distance = (here - BEST_DISTANCE) / DISTANCE_SCALE
    return 1 / ((1 + (slant / GRADIENT_SCALE) ** 2) * (1 + off_distance**2))
