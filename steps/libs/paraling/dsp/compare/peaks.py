"""Functionals of a contour's marked peaks and valleys, called as those of ``statistics`` are."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.statistics import soft_limit
from paraling.dsp.jit import njit

_PROMINENCE = 0.1  # Of the range.
_SECONDS = 0.01  # Of a frame.


def peaks(values: Array, lengths: Array) -> Array:
    """Distances and heights of the peaks, the range of the valleys, and the slopes between."""
    out = _measure(values, lengths)
    # This is the peaks' mean over the contour's, and the mean of a delta is near zero.
    out[:, 6] = soft_limit(out[:, 6], 10, 10)
    return out


@njit
def _measure(values: Array, lengths: Array) -> Array:
    out = np.zeros((len(values), 12))
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        span = x.max() - x.min()
        threshold = np.float32(_PROMINENCE) * span
        turns, tops = _turns(x)
        kept = _marked_peaks(x, turns, tops, threshold)
        count = _alternate(x, turns, tops, kept, threshold)
        first_peak = 0 if count and tops[0] else 1
        _distances(turns[:count], first_peak, out[row, :2])
        _heights(x, turns[:count], first_peak, span, out[row, 2:8])
        _slopes(x, turns[:count], first_peak, out[row, 8:])
    return out


@njit
def _turns(x: Array) -> tuple[Array, Array]:
    """The frames of strict extremes, two or more from the ends, and whether each is a maximum."""
    turns, tops = np.empty(len(x), np.int64), np.empty(len(x), np.bool_)
    count = 0
    for t in range(2, len(x) - 2):
        top = (x[t] > x[t - 1]) & (x[t] > x[t + 1])
        turns[count], tops[count] = t, top
        count += top | ((x[t] < x[t - 1]) & (x[t] < x[t + 1]))
    return turns[:count], tops[:count]


@njit
def _marked_peaks(x: Array, turns: Array, tops: Array, threshold: float) -> Array:
    """False for each maximum that is a ripple, or that a slightly later, higher one replaces."""
    kept = np.ones(len(turns), np.bool_)
    previous = valley = peak = x[0]
    peak_index, after_valley = -1, False
    for i in range(len(turns)):
        y = x[turns[i]]
        is_ripple = abs(y - previous) < threshold
        previous = y
        if not tops[i]:
            if not is_ripple:
                valley, after_valley = y, True
            continue
        if is_ripple:
            is_higher = y > 1.05 * peak
            if y - valley < threshold or not (is_higher or after_valley):
                kept[i] = False
                continue
            if is_higher and peak_index >= 0:
                kept[peak_index] = False
        peak, peak_index, after_valley = y, i, False
    return kept


@njit
def _alternate(x: Array, turns: Array, tops: Array, kept: Array, threshold: float) -> int:
    """Drop shallow valleys, and all but the most extreme of a run of one kind. Count the rest."""
    count, peak = 0, x[0]
    for i in range(len(turns)):
        y = x[turns[i]]
        if not kept[i] or (not tops[i] and peak - y < threshold):
            continue
        if tops[i]:
            peak = y
        if count == 0 or tops[count - 1] != tops[i]:
            turns[count], tops[count] = turns[i], tops[i]
            count += 1
        elif y > x[turns[count - 1]] if tops[i] else y < x[turns[count - 1]]:
            turns[count - 1] = turns[i]
    return count


@njit
def _distances(turns: Array, first_peak: int, out: Array) -> None:
    """The mean time from peak to peak, and a deviation from it."""
    crests = turns[first_peak::2]
    gaps = len(crests) - 1
    if gaps > 0:
        mean = (crests[-1] - crests[0]) / gaps
        squares = 0.0
        for i in range(first_peak + 2, len(turns), 2):
            # openSMILE measures this one from the valley before, not from the peak before.
            squares += (turns[i] - turns[i - 1] - mean) ** 2
        out[0], out[1] = _SECONDS * mean, _SECONDS * np.sqrt(squares / gaps)


@njit
def _heights(x: Array, turns: Array, first_peak: int, span: float, out: Array) -> None:
    """The peaks' range and mean, alone and beside the contour's, and the valleys' range."""
    total = 0.0
    for value in x:
        total += value
    mean = total / len(x)
    out[0], out[2] = _range_and_mean(x, turns[first_peak::2])
    if span > 0:
        out[1], out[5] = out[0] / span, _range_and_mean(x, turns[1 - first_peak :: 2])[0] / span
    out[3] = out[2] - mean
    out[4] = out[2] / mean if mean else np.inf


@njit
def _range_and_mean(x: Array, frames: Array) -> tuple[float, float]:
    if not len(frames):
        return 0.0, 0.0
    low, high, total = np.inf, -np.inf, 0.0
    for t in frames:
        low, high, total = min(low, x[t]), max(high, x[t]), total + x[t]
    return high - low, total / len(frames)


@njit
def _slopes(x: Array, turns: Array, first_peak: int, out: Array) -> None:
    """Mean and deviation of the rises, then of the falls, per second, from end to end.

    As in openSMILE, the stretch after the last turn keeps its sign even if it falls, and counts
    towards a deviation as if it were average.
    """
    count = len(turns)
    if count == 0:
        # Without a turn, openSMILE gives the overall slope per frame.
        change = (x[-1] - x[0]) / len(x)
        out[0], out[2] = max(change, 0), min(change, 0)
        return
    slopes = np.empty(count + 1)
    start = 0
    for i in range(count + 1):
        end = turns[i] if i < count else len(x) - 1
        slopes[i] = (x[end] - x[start]) / ((end - start) * _SECONDS)
        if i < count and i % 2 != first_peak:
            slopes[i] = -slopes[i]
        start = end
    for column, first in ((0, first_peak), (2, 1 - first_peak)):
        alike = slopes[first::2]
        out[column] = alike.mean()
        squares = 0.0
        for i in range(first, count, 2):
            squares += (slopes[i] - out[column]) ** 2
        out[column + 1] = np.sqrt(squares / len(alike))
