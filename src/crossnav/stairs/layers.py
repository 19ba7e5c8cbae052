"""What stair perception has learnt, as named arrays for a map file."""

from collections.abc import Sequence

import numpy as np

from crossnav.arrays import Ints
from crossnav.errors import CrossNavError
from crossnav.messages import Candidate, Kind
from crossnav.storage.container import Layers

MOST_ENTRANCES = 10_000
LARGEST_VALUE = 1e6


def stair_layers(entrances: Sequence[Candidate], cue: Ints) -> Layers:
    rows = [(*e.position, *e.direction, e.strength) for e in entrances]
    return {"entrances": np.array(rows, np.float64).reshape(-1, 7), "cue": cue.astype(np.int32)}


def read_stair_layers(layers: Layers) -> tuple[list[Candidate], Ints]:
    """The entrances, and the cue's rows of a cell and its sightings. A map may have neither."""
    layers = layers or stair_layers([], np.zeros((0, 4), np.int32))
    for name, dtype, width in (("entrances", np.float64, 7), ("cue", np.int32, 4)):
        if name not in layers:
            raise CrossNavError(f"The stairs lack the layer {name!r}.")
        if layers[name].dtype != dtype or layers[name].shape[1:] != (width,):
            raise CrossNavError(f"The stairs' layer {name!r} has the wrong type or shape.")
    rows = layers["entrances"].copy()
    is_sound = (np.abs(rows) <= LARGEST_VALUE).all() and (np.abs(rows[:, 5]) == 1).all()
    if len(rows) > MOST_ENTRANCES or not is_sound:
        raise CrossNavError("The stairs' layer 'entrances' holds an impossible number.")
    kinds = {1.0: Kind.ASCENT_FRONTIER, -1.0: Kind.DESCEND_FRONTIER}
    return [Candidate(kinds[r[5]], r[:3], r[3:6], float(r[6])) for r in rows], layers["cue"]
