"""Each metric's mean with its 95% confidence interval. Episodes count as independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from crossnav_bridge.scoring import EpisodeResult

Z = 1.959964
RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    count: int


def estimates(results: Sequence[EpisodeResult], goals: int) -> dict[str, Estimate | None]:
    """`sr`, `spl`, `pr`, `ppl`, `conditional_sr_<k>` and `conditional_spl_<k>`; None if no data."""
    tried = {k + 1: [r.stages[k] for r in results if k < len(r.stages)] for k in range(goals)}
    return {
        "sr": wilson([result.sr for result in results]),
        "spl": bootstrap([result.spl for result in results]),
        "pr": bootstrap([result.pr for result in results]),
        "ppl": bootstrap([result.ppl for result in results if result.ppl is not None]),
        **{f"conditional_sr_{k}": wilson([s.succeeded for s in tried[k]]) for k in tried},
        **{f"conditional_spl_{k}": bootstrap([s.spl for s in tried[k]]) for k in tried},
    }


def wilson(successes: Sequence[float]) -> Estimate | None:
    """For a share of successes. Unlike a bootstrap, it has a width at 0% and at 100%."""
    if not (n := len(successes)):
        return None
    share = fmean(successes)
    centre = (n * share + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(n * share * (1 - share) + Z**2 / 4) / (n + Z**2)
    return Estimate(share, max(centre - half, 0.0), min(centre + half, 1.0), n)


def bootstrap(values: Sequence[float]) -> Estimate | None:
    """Percentiles of resampled means. The same values always give the same interval."""
    if not values:
        return None
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(fmean(values), float(low), float(high), len(values))


Scores = dict[str, list[dict[str, Estimate | None]]]  # by subset, then in the runs' order
