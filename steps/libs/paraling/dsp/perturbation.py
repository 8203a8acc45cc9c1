"""Jitter and shimmer: how much glottal cycles differ from their neighbours.

The definitions, and the limits on what counts as a cycle, are those of Praat's manual.
"""

import math
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.jit import njit
from paraling.dsp.pulses import CENTRE, glottal_pulses

SHORTEST_PERIOD, LONGEST_PERIOD = 0.0001 * RATE, 0.02 * RATE  # samples
PERIOD_RATIO, AMPLITUDE_RATIO = 1.3, 1.6  # the most by which neighbours may differ


class Cycles(NamedTuple):
    """The periods or the amplitudes of successive glottal cycles.

    Attributes:
        values: One for each cycle.
        linked: Whether each may be compared with the one before.
        mean: The mean value, or NaN if there is none.
    """

    values: Array
    linked: Array
    mean: float

    def deviation(self, points: int) -> float:
        """The mean distance of a value from the mean of the ``points`` values around it.

        With 2 points, it is the distance from the value before. It is NaN if no run of linked
        cycles is long enough.
        """
        return _deviation(self.values, self.linked, points)

    def quotient(self, points: int) -> float:
        """The deviation as a share of the mean: 2 points give "local", 5 give ppq5 or apq5."""
        return self.deviation(points) / self.mean


def periods(pulses: Array) -> Cycles:
    """The distances between pulses, in samples. Their quotients are jitter."""
    return Cycles(*_periods(pulses))


def amplitudes(signal: Array, pulses: Array) -> Cycles:
    """The level of a signal without offset at each regular pulse. Their quotients are shimmer."""
    return Cycles(*_amplitudes(signal, pulses))


def jitter_and_shimmer(audio: Array, f0: Array, spans: Array) -> Array:
    """Praat's ppq5 and apq5, as shares, in each span of frames: (spans, 2) from (spans, 2).

    ``f0`` is in Hz on the shared grid, and a span is a first frame and the one after the last.
    Jitter needs five regular periods in a row and shimmer six; without them the value is NaN.
    """
    signal = audio - np.float32(audio.mean(dtype=np.float64))
    pulses = glottal_pulses(signal, f0)
    bounds = np.searchsorted(pulses, (spans - 0.5) * HOP + CENTRE)
    inside = (pulses[first:last] for first, last in bounds)
    return np.array([(periods(p).quotient(5), amplitudes(signal, p).quotient(5)) for p in inside])


@njit
def _alike(one: float, other: float, ratio: float) -> bool:
    return max(one, other) <= ratio * min(one, other)


@njit
def _is_period(samples: float) -> bool:
    return SHORTEST_PERIOD <= samples <= LONGEST_PERIOD


@njit
def _deviation(values: Array, linked: Array, points: int) -> float:
    total, count, run = 0.0, 0, 0
    for k in range(len(values)):
        run = run + 1 if linked[k] else 1
        if run >= points:
            around = values[k] if points == 2 else values[k + 1 - points : k + 1].sum() / points
            total += abs(values[k - points // 2] - around)
            count += 1
    return total / count if count else math.nan


@njit
def _periods(pulses: Array) -> tuple[Array, Array, float]:
    size = max(len(pulses) - 1, 0)
    values, linked = np.empty(size), np.zeros(size, np.bool_)
    for k in range(size):
        values[k] = pulses[k + 1] - pulses[k]
    total, count = 0.0, 0
    for k in range(size):
        if _is_period(values[k]):
            like_last = k > 0 and _alike(values[k], values[k - 1], PERIOD_RATIO)
            linked[k] = like_last and _is_period(values[k - 1])
            # The mean period leaves out those that are like neither neighbour.
            if k in (0, size - 1) or like_last or _alike(values[k], values[k + 1], PERIOD_RATIO):
                total += values[k]
                count += 1
    return values, linked, total / count if count else math.nan


@njit
def _amplitudes(signal: Array, pulses: Array) -> tuple[Array, Array, float]:
    values, linked = np.empty(len(pulses)), np.empty(len(pulses), np.bool_)
    count, previous = 0, -math.inf
    for k in range(1, len(pulses) - 1):
        left, right = pulses[k] - pulses[k - 1], pulses[k + 1] - pulses[k]
        if _is_period(left) and _is_period(right) and _alike(left, right, PERIOD_RATIO):
            values[count] = _level(signal, pulses[k], 0.2 * left, 0.2 * right)
            if values[count] > 0:
                near, previous = pulses[k] - previous <= LONGEST_PERIOD, pulses[k]
                linked[count] = near and _alike(values[count - 1], values[count], AMPLITUDE_RATIO)
                count += 1
    # Praat's mean leaves out the last amplitude.
    mean = values[: count - 1].sum() / (count - 1) if count > 1 else math.nan
    return values[:count], linked[:count], mean


@njit
def _level(signal: Array, at: float, left: float, right: float) -> float:
    """The RMS under a Hann window that reaches ``left`` and ``right`` samples from a pulse."""
    energy = weight = 0.0
    for n in range(max(math.ceil(at - left), 0), min(math.floor(at + right) + 1, len(signal))):
        window = 0.5 + 0.5 * math.cos(math.pi * (n - at) / (left if n < at else right))
        energy += (signal[n] * window) ** 2
        weight += window**2
    return math.sqrt(energy / weight) if weight else 0.0
