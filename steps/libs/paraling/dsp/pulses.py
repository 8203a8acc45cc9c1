"""Glottal pulses, found by cross-correlation as Praat's manual describes."""

import math

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.jit import njit
from paraling.dsp.stretches import stretches

CENTRE = (WINDOW - 1) / 2
"""The middle of the first frame, in samples."""

_SIMD = {"reassoc", "contract"}


def glottal_pulses(signal: Array, f0: Array) -> Array:
    """The same point of each voiced period, in fractional samples, in a signal without offset.

    In each voiced stretch, the first is the largest swing near the middle. From there each period
    is matched to the next by cross-correlation, in both directions.
    """
    peak = float(max(signal.max(), -signal.min()))
    return _follow(signal, peak, f0 / np.float64(RATE), stretches(f0 > 0), HOP, CENTRE)


@njit
def _follow(signal: Array, peak: float, f0: Array, voiced: Array, hop: int, centre: float) -> Array:
    """Pulses in order. ``f0`` is in cycles a sample, and frame t lies at centre + t·hop."""
    # A step is at least half a period, and a stretch adds its seed and a pulse past each end.
    pulses = np.empty(int(2 * hop * f0.max() * np.sum(f0 > 0)) + 4 * len(voiced))
    count = 0
    for first, last in voiced:
        contour, origin = f0[first:last], centre + first * hop
        start, end = origin - hop / 2, origin + (last - first - 0.5) * hop
        middle = (start + end) / 2
        seed = _largest_swing(signal, middle, _period(contour, (middle - origin) / hop))
        taken, opening = pulses[count - 1] if count else -math.inf, count
        for direction in (-1, 1):
            at = seed
            while start <= at <= end:
                period = _period(contour, (at - origin) / hop)
                at, likeness, level = _next_pulse(signal, at, period, direction)
                if start <= at <= end:
                    clear = likeness > 0.3 and level > 0.01 * peak
                else:
                    clear = likeness > 0.7 and level > 0.0233 * peak
                if clear and at - taken > 0.8 * period:
                    pulses[count] = at
                    count += 1
            if direction < 0:
                for k in range((count - opening) // 2):
                    left, right = opening + k, count - 1 - k
                    pulses[left], pulses[right] = pulses[right], pulses[left]
                if seed > taken:
                    pulses[count] = seed
                    count += 1
    return pulses[:count]


@njit
def _period(contour: Array, frame: float) -> float:
    """The period in samples at a fractional frame, by linear interpolation of F0."""
    frame = min(max(frame, 0.0), len(contour) - 1)
    left = int(frame)
    right = min(left + 1, len(contour) - 1)
    return 1 / (contour[left] + (frame - left) * (contour[right] - contour[left]))


@njit
def _vertex(before: float, top: float, after: float) -> tuple[float, float]:
    """The offset and height of the parabola through three values, if the middle one is a peak."""
    bend = 2 * top - before - after
    if top < before or top < after or bend <= 0:
        return 0.0, top
    offset = (after - before) / (2 * bend)
    return offset, top + offset * (after - before) / 4


@njit
def _largest_swing(signal: Array, middle: float, period: float) -> float:
    """Where the signal is furthest from zero in the period around ``middle``."""
    low = max(1, math.floor(middle - period / 2))
    high = min(len(signal) - 2, math.ceil(middle + period / 2))
    if low > high:
        return middle
    best = low
    for n in range(low, high + 1):
        if abs(signal[n]) > abs(signal[best]):
            best = n
    sign = math.copysign(1.0, float(signal[best]))
    return best + _vertex(sign * signal[best - 1], sign * signal[best], sign * signal[best + 1])[0]


@njit(fastmath=_SIMD)
def _next_pulse(
    signal: Array, at: float, period: float, direction: int
) -> tuple[float, float, float]:
    """The point 0.8 to 1.25 periods away whose surroundings are most like those of ``at``.

    Returns it, the correlation and the peak level there. With no match it moves one period.
    """
    low, high = round(at - period / 2), round(at + period / 2) + 1
    near, far = at + (0.8 * direction - 0.5) * period, at + (1.25 * direction - 0.5) * period
    shift, matched = direction * period, 0
    before = top = highest = likeness = 0.0
    for lag in range(math.floor(min(near, far)) - low, math.ceil(max(near, far)) - low + 1):
        begin = max(low, 0, -lag)
        size = min(high, len(signal), len(signal) - lag) - begin
        here, there = signal[begin:], signal[begin + lag :]
        product = own = other = np.float32(0)
        for n in range(size):
            product += here[n] * there[n]
            own += here[n] * here[n]
            other += there[n] * there[n]
        norm = np.float64(own) * other
        after = float(product) / math.sqrt(norm) if norm > 0 else 0.0
        if top >= before and top >= after and top > highest:
            offset, likeness = _vertex(before, top, after)
            highest, shift, matched = top, lag - 1 + offset, lag - 1
        before, top = top, after
    level = 0.0
    for n in range(max(low + matched, 0), min(high + matched, len(signal))):
        level = max(level, abs(signal[n]))
    return at + shift, likeness, level
