"""Functionals of the lengths of a contour's segments, called as those of ``statistics`` are."""

import numba
import numpy as np

from paraling.arrays import Array

_MOST = 100
_SECONDS = 0.01  # Of a frame.


@numba.njit(cache=True)
def segments(values: Array, lengths: Array) -> Array:
    """A segment ends where the mean of three frames crosses 25% or 75% of the range."""
    out = np.zeros((len(values), 4))
    found = np.empty(_MOST)
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        low = x.min()
        span = x.max() - low
        lower, upper = low + span * np.float32(0.25), low + span * np.float32(0.75)
        too_short = max(2, len(x) // _MOST - 1)
        count, start = 0, -(too_short // 2)
        total = before = np.float32(0)
        for t in range(len(x)):
            total += x[t]
            if t >= 3:
                total -= x[t - 3]
            mean = total / np.float32(min(t + 1, 3))
            crosses = _crosses(before, mean, lower) or _crosses(before, mean, upper)
            if crosses and t - start > too_short and count < _MOST:
                found[count] = t - start
                count, start = count + 1, t
            before = mean
        _summarise(found[:count], out[row])
    return out


@numba.njit(cache=True)
def voiced(values: Array, lengths: Array) -> Array:
    """The share of frames with an F0, and the lengths of the runs of them."""
    out = np.zeros((len(values), 5))
    found = np.empty(1000)
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        count = run = pause = 0
        inside = False
        start = 0
        for t in range(len(x)):
            if x[t] != 0:
                out[row, 0] += 1 / len(x)
                if not inside:
                    if run == 0:
                        start = t
                    run += 1
                    inside = run >= 3
                pause = 0
            elif inside:
                pause += 1
                if pause >= 2:
                    if count < 1000:
                        found[count] = t - 2 - start
                        count += 1
                    inside, run = False, 0
            else:
                run = 0
        if inside and count < 1000:
            found[count] = len(x) - 1 - pause - start
            count += 1
        _summarise(found[:count], out[row, 1:])
    return out


@numba.njit(cache=True)
def _crosses(before: float, now: float, level: float) -> bool:
    return before <= level < now or before >= level > now


@numba.njit(cache=True)
def _summarise(frames: Array, out: Array) -> None:
    """The mean, longest, shortest and standard deviation, in seconds."""
    if len(frames):
        out[0], out[1] = _SECONDS * frames.mean(), _SECONDS * frames.max()
        out[2], out[3] = _SECONDS * frames.min(), _SECONDS * frames.std()
