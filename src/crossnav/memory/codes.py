"""Features in one byte a number, and their similarity to a text.

A unit feature is `code * step / gains`. A similarity is a softmax against some fifty rivals, but
nearly all texts have the same ones. So each voxel keeps the total of the usual rivals' odds, and a
query pays only for its own text and for the rivals in which it differs.
"""

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.perception.interfaces import Query

LARGEST_CODE = 127
LAST_GAIN = 0.25  # the encoder's last number, a length, is four times the largest of the others
LANES = 32
CHUNK = 16384  # voxels whose logits fit the processor's cache
SAME_PROMPT = 1e-3  # logits
RELIABLE = 1e-3  # the least share of a total that float32 can tell by subtraction
LARGEST_EXPONENT = 60


def gains(dimensions: int) -> Floats:
    return np.append(np.ones(dimensions - 1), LAST_GAIN).astype(np.float32)


def padded(rows: Ints) -> Ints:
    """A copy with zeros added, so that each row fills whole vector registers."""
    count, width = rows.shape
    wider = np.zeros((count, width + -width % LANES), rows.dtype)
    wider[:, :width] = rows
    return wider


def log_odds(codes: Ints, steps: Floats, prompts: Floats) -> Floats:
    """The logarithm of the prompts' summed odds. A row's result never depends on the other rows."""
    weights, units = _whole_numbers(prompts)
    totals = np.empty(len(codes), np.float32)
    for part in _chunks(len(codes)):
        logits = _logits(codes[part], steps[part], weights, units)
        most = logits.max(axis=0)
        totals[part] = most + np.log(sum(np.exp(logits - most)))
    return totals


def similarity(codes: Ints, steps: Floats, totals: Floats, usual: Floats, query: Query) -> Floats:
    """`query.similarity` of the features, given their `log_odds` for the usual rivals."""
    rivals = query.prompts[1:]
    same = _same_rows(rivals, usual)
    added, dropped = rivals[~same.any(axis=1)], usual[~same.any(axis=0)]
    weights, units = _whole_numbers(np.vstack([query.prompts[:1], added, dropped]))
    result = np.empty(len(codes), np.float32)
    for part in _chunks(len(codes)):
        odds = _logits(codes[part], steps[part], weights, units)
        odds -= totals[part]
        np.exp(np.minimum(odds, LARGEST_EXPONENT, out=odds), out=odds)
        unsure = part.start + _share(odds, len(added), result[part])
        if len(unsure):
            rows = (codes[unsure], steps[unsure])
            behind = log_odds(*rows, rivals) - log_odds(*rows, query.prompts[:1])
            result[unsure] = 1 / (1 + np.exp(np.minimum(behind, LARGEST_EXPONENT)))
    return result


def _chunks(count: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, count, CHUNK)]


def _same_rows(a: Floats, b: Floats) -> np.ndarray:
    a, b = a.astype(np.float64), b.astype(np.float64)
    return (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T < SAME_PROMPT**2


def _whole_numbers(prompts: Floats) -> tuple[Ints, Floats]:
    """The prompts as int16, whose products with any code add up within int32, and their units."""
    scaled = prompts / gains(prompts.shape[1])
    sizes = np.abs(scaled)
    units = np.maximum(sizes.max(axis=1) / 32000, sizes.sum(axis=1) / 2**23) + 1e-20
    return padded(np.rint(scaled / units[:, None]).astype(np.int16)), units.astype(np.float32)


@njit(cache=True)
def _logits(codes: Ints, steps: Floats, weights: Ints, units: Floats) -> Floats:
    logits = np.empty((len(weights), len(codes)), np.float32)
    for n in range(len(codes)):
        for k in range(len(weights)):
            total = np.int32(0)
            for d in range(codes.shape[1]):
                total = np.int32(total + np.int32(codes[n, d]) * np.int32(weights[k, d]))
            logits[k, n] = np.float32(total) * steps[n] * units[k]
    return logits


@njit(cache=True, error_model="numpy")
def _share(odds: Floats, added: int, result: Floats) -> Ints:
    """Row 0's share, from odds relative to the usual rivals' total: those of the added rivals,
    then of the dropped ones. Gives the columns where the result is unreliable."""
    rest = np.ones(len(result), np.float32)
    for k in range(1, len(odds)):
        sign = np.float32(1 if k <= added else -1)
        for n in range(len(rest)):
            rest[n] += sign * odds[k, n]
    for n in range(len(rest)):
        result[n] = odds[0, n] / (odds[0, n] + rest[n])
    return np.flatnonzero((rest < RELIABLE) | (rest > 1 / RELIABLE))
