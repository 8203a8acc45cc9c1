"""Peaks that lie between the lags of a correlation, by windowed sinc interpolation."""

from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

REACH = 64
"""Lags on each side that interpolate a peak."""

_OFFSETS = 32  # points on each side, within half a lag, at which it may lie


@cache
def weights() -> Array:
    """Weights (offsets from −½ to ½, lags around a peak) of windowed sinc interpolation."""
    distance = np.arange(-REACH, REACH) - np.linspace(-0.5, 0.5, 2 * _OFFSETS + 1)[:, None]
    taps = np.sinc(distance) * np.cos(np.pi / 2 * distance / REACH) ** 2
    return (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)


@njit(fastmath={"reassoc", "contract"})
def summit(around: Array, sincs: Array) -> tuple[float, np.float32]:
    """The offset and height of the peak that lies near ``around[REACH]``, by bisection."""
    best, height, step = _OFFSETS, around[REACH], _OFFSETS // 2
    while step:
        left = right = np.float32(0)
        for n in range(2 * REACH):
            left += around[n] * sincs[best - step, n]
            right += around[n] * sincs[best + step, n]
        if max(left, right) > height:
            best, height = best - step if left > right else best + step, max(left, right)
        step //= 2
    return (best - _OFFSETS) / (2 * _OFFSETS), height
