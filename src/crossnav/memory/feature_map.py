"""Vision-language features fused into surface voxels. They know nothing of any goal."""

import numpy as np
from scipy.spatial import KDTree

from crossnav.arrays import Floats, Ints
from crossnav.mapping.key_index import grown
from crossnav.memory import codes
from crossnav.memory.fusion import Stored, add_votes, group, lift_patches
from crossnav.memory.sight import Camera, Noise, rows_seen_empty
from crossnav.memory.voxel_rows import VoxelRows
from crossnav.perception.interfaces import Query
from crossnav.storage.container import Layers

AROUND = np.indices((3, 3, 3)).reshape(3, -1).T - 1
COMPANY = 4  # voxels that go together, within one's neighbourhood, are more than noise
THING = 20  # so many of those make the next view replace the features round them, not add to them
BLUR = 0.2  # radians round a thing within which features may show it
NO_VOXELS = np.zeros((0, 3), np.int32)


class FeatureMap:
    def __init__(self, voxel_size: float, probe: Floats) -> None:
        """`probe` is the encoder's query for a fixed text. Its rivals are the usual ones."""
        self.voxel_size = voxel_size
        self._probe = probe
        self._gains = codes.gains(probe.shape[1])
        self._random = np.random.default_rng(0)
        self._rows = VoxelRows()
        self._vanished = NO_VOXELS  # since the last frame was fused
        numbers = (np.zeros(shape, np.float32) for shape in (0, 0, (0, 4)))
        self._stored = Stored(codes.padded(np.zeros((0, probe.shape[1]), np.int8)), *numbers)
        self._totals = np.zeros(0, np.float32)  # the usual rivals' `log_odds`

    def restore(self, layers: Layers) -> None:
        """Takes a copy of layers that passed `check_layers`."""
        self._rows = VoxelRows()
        self._rows.add(layers["voxels"])
        numbers = (layers[name].copy() for name in Stored._fields[1:])
        self._stored = stored = Stored(codes.padded(layers["codes"]), *numbers)
        self._totals = codes.log_odds(stored.codes, stored.steps, self._probe[1:])

    def layers(self) -> Layers:
        """A copy of all that the map knows."""
        rows = {name: array[: len(self)] for name, array in self._stored._asdict().items()}
        rows["codes"] = rows["codes"][:, : len(self._gains)]
        layers = {"probe": self._probe, "voxels": self._rows.voxels, **rows}
        return {name: array.copy() for name, array in layers.items()}

    def __len__(self) -> int:
        return len(self._rows)

    def fuse(self, camera: Camera, features: Floats, max_range: float) -> None:
        grid = (features.shape[0], features.shape[1])
        voxels, patches, confidence = lift_patches(camera, grid, max_range, self.voxel_size)
        sampled = self._rows.add(voxels)
        groups = group(sampled)
        self._stored = stored = Stored(*(grown(array, len(self)) for array in self._stored))
        self._totals = grown(self._totals, len(self))
        flat = np.ascontiguousarray(features, np.float32).reshape(-1, features.shape[2])
        dither = self._random.random(len(self._gains), np.float32)
        position = camera.pose[:3, 3].copy()
        if len(self._vanished) >= THING:
            stored.weights[sampled[self._in_line(voxels, self._vanished, position)]] = 0
        self._vanished = NO_VOXELS
        add_votes(stored, groups, patches, confidence, flat, self._gains, dither, position)
        rows = groups[0]
        changed = (stored.codes.take(rows, axis=0), stored.steps[rows])
        self._totals[rows] = codes.log_odds(*changed, self._probe[1:])

    def seen_empty(self, camera: Camera, noise: Noise, reach: float) -> Ints:
        """The voxels that the camera sees through. Features reach farther than geometry does, so
        mapping cannot clear them all."""
        rows = self._rows
        found = rows_seen_empty(
            rows.blocks.table, rows.slots, self.voxel_size, camera, noise, reach
        )
        return rows.voxels[found]

    def forget(self, voxels: Ints) -> Ints:
        """Removes the voxels, and gives those of them that went in company. What touches these goes
        too, since features blur: the floor under a chair has taken on the chair's."""
        gone = VoxelRows()
        gone.add(voxels)
        around = gone.voxels[:, None] + AROUND
        neighbours = (gone.find(around.reshape(-1, 3)) >= 0).reshape(-1, len(AROUND))
        company = neighbours.sum(axis=1) >= COMPANY
        rows = self._rows.find(np.vstack([gone.voxels, around[company].reshape(-1, 3)]))
        before = len(self)
        gaps, moved = self._rows.remove(np.unique(rows[rows >= 0]))
        for array in (*self._stored, self._totals):
            array[gaps] = array[moved]
            array[len(self) : before] = 0
        self._vanished = np.vstack([self._vanished, gone.voxels[company]])
        return gone.voxels[company]

    def holds(self, voxels: Ints) -> np.ndarray:
        return self._rows.find(voxels) >= 0

    def similarity(self, query: Query) -> Floats:
        """Every voxel's similarity to the text."""
        return self._similarity(slice(len(self)), query)

    def similarity_at(self, voxels: Ints, query: Query) -> tuple[Ints, Floats]:
        """Those of the voxels that are remembered, each once, and their similarity."""
        rows = self._rows.find(voxels)
        rows = group(rows[rows >= 0])[0]
        return self._rows.voxels[rows], self._similarity(rows, query)

    def centres(self) -> Floats:
        return (self._rows.voxels + 0.5) * self.voxel_size

    def seen_from(self) -> Floats:
        """The camera position that saw each voxel best."""
        return self._stored.seen_from[: len(self), :3]

    def _in_line(self, voxels: Ints, others: Ints, camera: Floats) -> np.ndarray:
        """Which voxels show next to the others in the image, and so may share their features."""
        rays = [(keys + 0.5) * self.voxel_size - camera for keys in (others, voxels)]
        known, asked = (r / (np.linalg.norm(r, axis=1, keepdims=True) + 1e-9) for r in rays)
        return np.isfinite(KDTree(known).query(asked, distance_upper_bound=BLUR)[0])

    def _similarity(self, rows: Ints | slice, query: Query) -> Floats:
        stored = (self._stored.codes[rows], self._stored.steps[rows], self._totals[rows])
        return codes.similarity(*stored, self._probe[1:], query)
