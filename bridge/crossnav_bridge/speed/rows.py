"""The rows of `crossnav bench`, their targets, and the inputs that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import Any

import numpy as np

from crossnav.errors import CrossNavError
from crossnav.perception.interfaces import ObjectModels
from crossnav.perception.loading import load_object_models
from crossnav.sensing.frame import Frame
from crossnav.settings import load_settings
from crossnav_bridge.speed import query
from crossnav_bridge.speed.field import field_scipy
from crossnav_bridge.speed.growth import geometry_10x
from crossnav_bridge.speed.mapping import MappingRows
from crossnav_bridge.speed.peers import load_peer
from crossnav_bridge.speed.timing import Result
from crossnav_bridge.speed.tour import Tour

HEADING = f"{'Row':<22}{'Ours, ms':>9}{'Peer, ms':>10}{'Ratio':>8}{'Target':>8}\n"
STARTS = 10  # of travel-cost fields
ENCODED_VIEWS = 12


class Inputs:
    """Each is made when a row first needs it."""

    def __init__(self, scene: str, frames: int) -> None:
        self._scene, self._count = scene, frames
        self.settings = load_settings(overrides={"perception": {"threads": 1}})
        self._mappings: dict[float, MappingRows] = {}

    @cached_property
    def tour(self) -> Tour:
        return Tour(self._scene)

    @cached_property
    def frames(self) -> list[Frame]:
        return self.tour.noisy_frames(self._count)

    @cached_property
    def models(self) -> ObjectModels:
        return load_object_models(self.settings.perception)

    @cached_property
    def queries(self) -> query.QueryRows:
        views, encoder = self.tour.views(ENCODED_VIEWS, 1, colour=True), self.models.encoder
        features = np.array([encoder.encode(Frame(**vars(view))) for view in views])
        patches = features.reshape(-1, encoder.dimensions)
        return query.QueryRows(patches, encoder.query, query.VOXELS)

    def mapping(self, voxel_size: float) -> MappingRows:
        return self._mappings.setdefault(voxel_size, MappingRows(self.frames, voxel_size))


@dataclass(frozen=True)
class Row:
    name: str
    target: float | None  # the least ratio
    measure: Callable[[Inputs], Result]


def _mapping(
    peer: str, row: Callable[[MappingRows], Result], size: float, inputs: Inputs
) -> Result:
    load_peer(peer)  # before the inputs are made
    return row(inputs.mapping(size))


def _field(inputs: Inputs) -> Result:
    navigator = inputs.tour.navigator
    return field_scipy(navigator.settings, navigator.mapping.snapshot(), inputs.tour.feet(STARTS))


def _growth(inputs: Inputs) -> Result:
    return geometry_10x(inputs.tour.navigator.mapping.layers(), inputs.frames)


def _perception(inputs: Inputs) -> Result:
    from crossnav_bridge.speed.perception import perception_stock  # imports torch

    return perception_stock(inputs.settings, inputs.models)


MAPPING = (
    ("mapping_octomap", 50, "pyoctomap", MappingRows.octomap),
    ("mapping_dufomap", 15, "dufomap", MappingRows.dufomap),
    ("mapping_open3d", 2, "open3d", MappingRows.open3d),
    ("geometry_octomap", 8, "pyoctomap", MappingRows.geometry),
)
ROWS = (
    *(Row(name, least, partial(_mapping, peer, row, 0.1)) for name, least, peer, row in MAPPING),
    *(
        Row(f"{name}_5cm", None, partial(_mapping, peer, row, 0.05))
        for name, _, peer, row in MAPPING
    ),
    Row("geometry_10x", 0.77, _growth),
    Row("field_scipy", 3, _field),
    Row("query_numpy", 3, lambda inputs: inputs.queries.matrix()),
    Row("query_numpy_vector", None, lambda inputs: inputs.queries.vector()),
    Row("perception_stock", 4, _perception),
)


def choose_rows(patterns: list[str]) -> list[Row]:
    for pattern in patterns:
        if not any(fnmatchcase(row.name, pattern) for row in ROWS):
            names = ", ".join(row.name for row in ROWS)
            raise CrossNavError(f"No row is called {pattern!r}. Choose from: {names}.")
    return [row for row in ROWS if any(fnmatchcase(row.name, pattern) for pattern in patterns)]


def record(row: Row, result: Result) -> dict[str, Any]:
    return {
        "name": row.name,
        "ours": result.ours,
        "peer": result.peer,
        "ratio": result.ratio,
        "target": row.target,
        "agrees": result.agrees,
        "note": result.note,
    }


def describe(record: dict[str, Any]) -> str:
    target = record["target"]
    remarks = (
        "MISSES ITS TARGET" if target and record["ratio"] < target else "",
        "" if record["agrees"] else "FAILS ITS CHECK",
        record["note"],
    )
    figures = f"{record['ours']:9.2f}{record['peer']:10.2f}{record['ratio']:8.2f}{target or '':>8}"
    return f"{record['name']:<22}{figures}  {'; '.join(filter(None, remarks))}".rstrip()
