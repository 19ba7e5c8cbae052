"""How geometry's cost grows with the building. The peer is our own smaller case."""

import numpy as np

from crossnav.mapping.grid import BLOCK
from crossnav.mapping.stage import VoxelMapping
from crossnav.sensing.frame import Frame
from crossnav.storage.container import Layers
from crossnav_bridge.speed.timing import Result, Stopwatch
from crossnav_bridge.speed.tour import noisy_settings

COPIES = 10
GAP = 10  # blocks between copies


def geometry_10x(layers: Layers, frames: list[Frame]) -> Result:
    """The same frames into the explored map, and into ten copies of it side by side."""
    watches = {copies: Stopwatch() for copies in (COPIES, 1)}
    maps = {copies: VoxelMapping(noisy_settings(0.1)) for copies in watches}
    for copies, mapping in maps.items():
        mapping.restore(side_by_side(layers, copies))
        mapping.integrate(frames[0])
    for number, frame in enumerate(frames):
        for copies in sorted(maps, reverse=number % 2 == 0):  # the second finds the frame in cache
            with watches[copies].lap():
                maps[copies].integrate(frame)
    note = " cells against ".join(str(len(mapping.snapshot().ids)) for mapping in maps.values())
    return Result(watches[COPIES].mean_ms, watches[1].mean_ms, note)


def side_by_side(layers: Layers, copies: int) -> Layers:
    width = np.ptp(layers["blocks"][:, 0]) + GAP
    shifts = np.outer(np.arange(copies), [width, 0, 0]).astype(np.int32)
    tiled = {name: np.concatenate([layer] * copies) for name, layer in layers.items()}
    tiled["blocks"] += shifts.repeat(len(layers["blocks"]), axis=0)
    tiled["cells"] += BLOCK * shifts.repeat(len(layers["cells"]), axis=0)
    return tiled
