"""Jitter, shimmer and the harmonics-to-noise ratio, from periods found by waveform matching."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.samples import LONG_WINDOW
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.jit import njit

_SEARCH = 0.25  # How far a period may lie from 1 / F0, as a share of it.
_LEAST_CORRELATION = 0.5
_UNVOICED_HNR = -100.0


def voice_quality(samples: Array, f0: Array) -> Array:
    """Local jitter, the jitter of jitter (DDP), shimmer, and HNR in dB: (4, frames).

    Args:
        samples: As int16.
        f0: In Hz for each frame, 0 if unvoiced.
    """
    return _voice_quality(samples, f0, RATE, HOP, LONG_WINDOW)


@njit
def _voice_quality(samples: Array, f0: Array, rate: int, hop: int, window: int) -> Array:
    """Each frame takes up the periods where the last one left off, and holds values it lacks."""
    quality = np.zeros((4, len(f0)))
    position = 0
    last_period = last_change = jitter = ddp = shimmer = 0.0
    for t in range(len(f0)):
        if f0[t] == 0:
            quality[3, t] = _UNVOICED_HNR
            position = hop * (t + 1)
            last_period = last_change = jitter = ddp = shimmer = 0.0
            continue
        expected = rate / f0[t]
        shortest, longest = int((1 - _SEARCH) * expected), int(np.ceil((1 + _SEARCH) * expected))
        due = hop * (t + 1) - position
        wave = samples[position : position + min(max(due, 2 * longest + 2), due - hop + window)]

        starts = np.empty(len(wave) // shortest + 2, np.int64)
        found = start = advance = step = 0
        period_sum = change_sum = ddp_sum = height_sum = height_change_sum = 0.0
        periods = changes = ddps = 0
        while start < len(wave) - 2 * longest - 1:
            lag, period, correlation = _best_match(wave[start:], shortest, longest)
            step = lag or round(expected)
            if lag:
                starts[found] = start
                found += 1
            if correlation > _LEAST_CORRELATION:
                if last_period > 0:
                    change = abs(period - last_period)
                    if last_change > 0:
                        ddp_sum += abs(change - last_change)
                        ddps += 1
                    change_sum += change
                    changes += 1
                    last_change = change
                period_sum += period
                periods += 1
                last_period = period
                this = _height(wave[start : start + lag])
                following = _height(wave[start + lag : start + 2 * lag])
                height_sum += (this + following) / 2
                height_change_sum += abs(this - following)
            start += step
            if start < due:
                advance = start
        position += advance
        starts[found], starts[found + 1] = start, start + step

        if changes:
            jitter = change_sum / changes / (period_sum / periods)
        if ddps:
            ddp = ddp_sum / ddps / (period_sum / periods)
        if height_sum:
            shimmer = height_change_sum / height_sum
        quality[0, t], quality[2, t] = min(jitter, 1), min(shimmer, 1)
        quality[1, t] = min(ddp, 1) if ddps or not periods else 0
        quality[3, t] = _harmonics_to_noise(wave, starts[: found + 2], round(expected))
    return quality


@njit
def _best_match(wave: Array, shortest: int, longest: int) -> tuple[int, float, float]:
    """The highest peak of the correlation between a stretch and the next, over their length.

    Returns:
        Its whole lag, and its lag and height at the top of a parabola. Zeros if there is none.
    """
    # Sums of whole numbers are exact, so flat stretches have a spread of exactly zero.
    sums, squares = np.zeros(2 * longest + 1), np.zeros(2 * longest + 1)
    values = np.empty(2 * longest)
    for n in range(2 * longest):
        values[n] = wave[n]
        sums[n + 1], squares[n + 1] = sums[n] + values[n], squares[n] + values[n] * values[n]
    best, period, height = 0, 0.0, 0.0
    highest, before, here = -np.inf, 0.0, 0.0
    for lag in range(shortest, longest + 1):
        first, second = sums[lag], sums[2 * lag] - sums[lag]
        spread = lag * squares[lag] - first * first
        spread *= lag * (squares[2 * lag] - squares[lag]) - second * second
        products = lag * _dot(values[:lag], values[lag:]) - first * second
        after = products / np.sqrt(spread) if spread > 0 else np.nan
        if shortest + 1 < lag < longest and here > before and here > after and here > highest:
            offset = 0.5 * (after - before) / (2 * here - before - after)
            best, period, highest = lag - 1, lag - 1 + offset, here
            height = here + 0.25 * (after - before) * offset
        before, here = here, after
    return best, period, height


@njit(fastmath={"reassoc", "contract"})
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for n in range(len(a)):
        total += a[n] * b[n]
    return total


@njit
def _height(period: Array) -> float:
    """From trough to crest, without the first and last samples."""
    low = high = period[1]
    for n in range(2, len(period) - 1):
        low, high = min(low, period[n]), max(high, period[n])
    return np.float64(high) - np.float64(low)


@njit
def _harmonics_to_noise(wave: Array, edges: Array, length: int) -> float:
    """The power of the mean of the periods between ``edges`` over that of the rest, in dB."""
    count = len(edges) - 1
    mean = np.zeros(length)
    for start in edges[:-1]:
        for n in range(min(length, len(wave) - start)):
            mean[n] += wave[start + n] / count
    noise = harmonic = 0.0
    terms = 0
    for period in range(count):
        start = edges[period]
        for n in range(2, min(edges[period + 1] - start, length) - 2):
            noise += (wave[start + n] - mean[n]) ** 2
            terms += 1
    for n in range(3, length - 2):
        harmonic += mean[n] ** 2
    if noise == 0 or harmonic == 0:
        return 0.0
    return max(10 * np.log10(harmonic / (length - 4) / (noise / terms)), _UNVOICED_HNR)
