"""Functionals of the lengths of a contour's segments, called as those of ``statistics`` are."""

import re

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

_MOST = 100  # Segments. Later ones are ignored.
_SECONDS = 0.01  # Of a frame.


@njit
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
        before = 0.0
        for t in range(len(x)):
            total = x[t] + x[max(t - 1, 0)] * (t > 0) + x[max(t - 2, 0)] * (t > 1)
            mean = total / np.float32(min(t + 1, 3))
            crosses = _crosses(before, mean, lower) or _crosses(before, mean, upper)
            if crosses and t - start > too_short and count < _MOST:
                found[count] = t - start
                count, start = count + 1, t
            before = mean
        _summarise(found[:count], out[row])
    return out


def voiced(values: Array, lengths: Array) -> Array:
    """The share of frames with an F0, and the lengths of the runs of them, from first to last.

    A run starts with three voiced frames on end, and goes on over single unvoiced ones.
    """
    out = np.zeros((len(values), 5))
    for row, contour, length in zip(out, values, lengths, strict=True):
        is_voiced = contour[:length] != 0
        runs = re.finditer(rb"\x01{3,}(?:\x00\x01+)*", is_voiced.tobytes())
        row[0] = is_voiced.mean()
        _summarise(np.array([len(run[0]) - 1.0 for run in runs]), row[1:])
    return out


@njit
def _crosses(before: float, now: float, level: float) -> bool:
    return before <= level < now or before >= level > now


@njit
def _summarise(frames: Array, out: Array) -> None:
    """The mean, longest, shortest and standard deviation, in seconds."""
    if len(frames):
        out[0], out[1] = _SECONDS * frames.mean(), _SECONDS * frames.max()
        out[2], out[3] = _SECONDS * frames.min(), _SECONDS * frames.std()
