"""A text query over the feature map, beside float32 products in numpy."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from crossnav.arrays import Floats
from crossnav.memory import codes
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.fusion import Stored, add_votes, group
from crossnav.memory.layers import PROBE
from crossnav.perception.interfaces import Query
from crossnav_bridge.speed.timing import Result, time_calls

TEXTS = ("sofa", "toilet", "laptop", "a red suitcase")  # two are usual rivals, one is no known word
VOXELS = 500_000
VOTES = 3  # for each voxel
NEAR = 20  # patches apart, at most, that vote for one voxel
LEAST_SHARED = 0.95  # of the best hundredth


class QueryRows:
    """Each voxel is the mean of a few of the (N, D) patches: ours as the memory fuses and stores
    it, the peer's in float32. Embedding the text is not timed."""

    def __init__(self, patches: Floats, query: Callable[[str], Query], voxels: int) -> None:
        self._queries = [query(text) for text in TEXTS]
        self._map, self._exact = _fused(patches, query(PROBE).prompts, voxels)

    def matrix(self) -> Result:
        """The logits of the text and its rivals. The softmax that must follow is not timed."""
        products = (partial(np.matmul, self._exact, one.prompts.T) for one in self._queries)
        return self._result(time_calls(products))

    def vector(self) -> Result:
        """The text's logit alone, which is less than our answer."""
        products = (partial(np.matmul, self._exact, one.prompts[0]) for one in self._queries)
        return self._result(time_calls(products))

    def _result(self, peer: float) -> Result:
        ours = time_calls(partial(self._map.similarity, one) for one in self._queries)
        note = f"{self._shared:.1%} of the top 1% the same (at least {LEAST_SHARED:.0%})"
        return Result(ours, peer, note, self._shared >= LEAST_SHARED)

    @cached_property
    def _shared(self) -> float:
        """For the text on which the two agree least."""
        return min(
            shared_top(self._map.similarity(one), one.similarity(self._exact))
            for one in self._queries
        )


def shared_top(a: Floats, b: Floats) -> float:
    count = len(a) // 100
    best = [np.argpartition(scores, -count)[-count:] for scores in (a, b)]
    return len(np.intersect1d(best[0], best[1])) / count


def _fused(patches: Floats, probe: Floats, count: int) -> tuple[FeatureMap, Floats]:
    random, width = np.random.default_rng(0), patches.shape[1]
    numbers = (np.zeros(shape, np.float32) for shape in (count, count, (count, 4)))
    stored = Stored(np.zeros((count, width), np.int8), *numbers)
    exact, groups = np.zeros((count, width), np.float32), group(np.arange(count))
    first = random.integers(len(patches), size=count)
    for _ in range(VOTES):
        chosen = ((first + random.integers(NEAR, size=count)) % len(patches)).astype(np.int32)
        confidence, dither = (random.random(size, np.float32) for size in (count, width))
        add_votes(
            stored, groups, chosen, confidence, patches, codes.gains(width), dither, np.zeros(3)
        )
        exact += confidence[:, None] * patches[chosen]
    features = FeatureMap(0.1, probe)
    voxels = np.column_stack(np.unravel_index(np.arange(count), (count, 100, 100)))
    features.restore({"voxels": voxels.astype(np.int32), **stored._asdict()})
    return features, exact / np.linalg.norm(exact, axis=1, keepdims=True)
