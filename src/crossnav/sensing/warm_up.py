"""Runs ingestion's numba loops once, so that none compiles or loads while frames arrive."""

from typing import TYPE_CHECKING

import numpy as np

from crossnav.sensing.compressed_images import RVL_SIZE, read_rvl_codes
from crossnav.sensing.frame import Intrinsics, Observation
from crossnav.sensing.ingest import Ingest
from crossnav.sensing.intake import NO_COLOUR
from crossnav.sensing.registration import register

if TYPE_CHECKING:
    from crossnav.settings import Settings

ALL_ZERO = RVL_SIZE.pack(8, 8) + (0x8810_0000).to_bytes(4, "little")  # 64 zeros, then no reading


def warm_up(settings: "Settings") -> None:
    k, still = Intrinsics(8, 8, 8.0, 8.0, 3.5, 3.5), np.eye(4)
    observation = Observation(0, NO_COLOUR, read_rvl_codes(ALL_ZERO), k, still, still)
    register(Ingest(settings).process(observation), k, still)
