"""The work between 8-bit layers, each part in one pass. In torch it is as slow as the layers."""

import math

import numpy as np
from numba import njit

from crossnav.arrays import Floats, Ints
from crossnav.loops import lean_loop

TINY = 1e-12
MIDDLE = 128  # the level of 0 in a row
MIX = 32  # channels that one rotation mixes


@njit(cache=True, nogil=True)
def mixed(rows: Floats) -> Floats:
    """Each run of MIX channels times a Hadamard matrix, in another order of channels. A product of
    two such rows is MIX times that of the plain rows."""
    result, spare = np.empty_like(rows), np.empty(rows.shape[1], np.float32)
    for n in range(len(rows)):
        _pair_up(rows[n], result[n])
        for _ in range(2):  # five passes in all
            _pair_up(result[n], spare)
            _pair_up(spare, result[n])
    return result


@lean_loop  # type: ignore[call-overload]
def _pair_up(values: Floats, result: Floats) -> None:
    half = len(values) // 2
    sums, differences = result[:half], result[half:]
    for n in range(half):
        sums[n] = values[2 * n] + values[2 * n + 1]
        differences[n] = values[2 * n] - values[2 * n + 1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def gelu(values: Floats) -> Floats:
    """GELU's tanh form, with Lambert's continued fraction for tanh: within 1e-4 of a value."""
    f32, result = np.float32, np.empty_like(values)
    for n in range(len(values)):
        x = values[n]
        u = min(max(x * (f32(0.7978846) + f32(0.03567741) * x * x), f32(-4.9718)), f32(4.9718))
        s = u * u
        above = u * (f32(135135) + s * (f32(17325) + s * (f32(378) + s)))
        below = f32(135135) + s * (f32(62370) + s * (f32(3150) + s * f32(28)))
        result[n] = f32(0.5) * x * (f32(1) + above / below)
    return result


@njit(cache=True, nogil=True, error_model="numpy")
def row_levels(rows: Floats) -> tuple[Ints, Floats]:
    """The levels, and each row's own step. The sizes of floats order as their bits do, and a
    maximum of integers is vectorised."""
    levels, largest = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.int32)
    bits, steps = rows.view(np.int32), largest.view(np.float32)
    for n in range(len(rows)):
        most = np.int32(0)
        for m in range(rows.shape[1]):
            most = max(most, np.int32(bits[n, m] & 0x7FFFFFFF))
        largest[n, 0] = most
        steps[n, 0] = max(steps[n, 0], np.float32(TINY)) / np.float32(MIDDLE - 1)
        _round(rows[n], steps[n, 0], MIDDLE, levels[n])
    return levels, steps


@njit(cache=True, nogil=True)
def common_levels(values: Floats) -> tuple[Ints, float, int]:
    """The levels of a flat array, their one step, and the level of 0."""
    bits, most, least = values.view(np.int32), np.int32(0), np.uint32(1 << 31)
    for n in range(len(values)):
        most, least = max(most, bits[n]), max(least, np.uint32(bits[n]))
    high = max(np.float64(np.int32(most).view(np.float32)), TINY)
    low = np.float64(np.uint32(least).view(np.float32))
    step = (high - low) / 254
    levels, zero = np.empty(len(values), np.uint8), math.ceil(-low / step)
    _round(values, np.float32(step), zero, levels)
    return levels, step, zero


@njit(cache=True, error_model="numpy")
def _round(values: Floats, step: np.float32, zero: int, levels: Ints) -> None:
    offset = np.float32(zero + 0.5)
    for n in range(len(values)):
        levels[n] = np.int32(values[n] / step + offset)
