"""The feature map as named arrays, and the checks on arrays that come from outside."""

import numpy as np

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.storage.container import Layers
from crossnav.storage.limits import check_extent, distinct_count

# An encoder is known by its query for this text, which follows from its weights and vocabulary.
PROBE = "brick"
PROBE_TOLERANCE = 0.02  # logits; processors round differently
MOST_PROMPTS, MOST_DIMENSIONS = 256, 4096
LARGEST_VALUE = 1e6


def same_probe(a: Floats, b: Floats) -> bool:
    return a.shape == b.shape and np.allclose(a, b, rtol=0, atol=PROBE_TOLERANCE)


def check_probe(saved: Floats, live: Floats) -> None:
    if not same_probe(saved, live):
        raise CrossNavError(
            "The features come from another encoder: its weights or its vocabulary differ."
        )


def check_layers(layers: Layers, voxel_size: float) -> None:
    count, prompts, dimensions = (
        layers[name].shape[axis] if name in layers and layers[name].ndim == 2 else 0
        for name, axis in (("voxels", 0), ("probe", 0), ("probe", 1))
    )
    expected = {
        "probe": ("float32", (prompts, dimensions)),
        "voxels": ("int32", (count, 3)),
        "codes": ("int8", (count, dimensions)),
        "steps": ("float32", (count,)),
        "weights": ("float32", (count,)),
        "seen_from": ("float32", (count, 4)),
    }
    for name, (dtype, shape) in expected.items():
        if name not in layers:
            raise CrossNavError(f"The features lack the layer {name!r}.")
        array = layers[name]
        if (array.dtype, array.shape) != (dtype, shape):
            raise CrossNavError(f"The features' layer {name!r} has the wrong type or shape.")
        lowest = 0 if array.ndim == 1 else -LARGEST_VALUE
        if dtype == "float32" and not ((array >= lowest) & (array <= LARGEST_VALUE)).all():
            raise CrossNavError(f"The features' layer {name!r} holds an impossible number.")
    if not (2 <= prompts <= MOST_PROMPTS and 1 <= dimensions <= MOST_DIMENSIONS):
        raise CrossNavError("The features' layer 'probe' has the wrong type or shape.")
    check_extent(layers, voxel_size)
    if distinct_count(layers["voxels"]) < count:
        raise CrossNavError("The features' layer 'voxels' lists a voxel twice.")
