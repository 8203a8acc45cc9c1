"""F0 candidates by subharmonic summation (Hermes, 1988), from Gaussian windows of 60 ms."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.samples import FULL_SCALE, LONG_WINDOW, whole_frames
from paraling.dsp.grid import RATE
from paraling.dsp.jit import njit
from paraling.dsp.spectrum import PowerSpectrum

_CANDIDATES = 6
_LOWEST, _HIGHEST = 52.0, 620.0
_POINTS = 513

_WINDOW = np.exp(-0.5 * (np.linspace(-1, 1, LONG_WINDOW) / 0.4) ** 2) / FULL_SCALE
_SPECTRUM = PowerSpectrum(_WINDOW, 2 * (_POINTS - 1))
_PARSEVAL = np.r_[0.5, np.ones(_POINTS - 2), 0.5].astype(np.float32) / (_POINTS - 1) / LONG_WINDOW

# Both axes are in octaves above 1 Hz. The bin at 0 Hz stands an octave below the next.
_KNOTS = np.log2(np.linspace(0, RATE / 2, _POINTS).clip(min=RATE / 4 / (_POINTS - 1)))
_GRID = np.linspace(np.log2(25), _KNOTS[-1], _POINTS)
_PER_OCTAVE = _POINTS / (_GRID[-1] - _GRID[0])

_SENSITIVITY = 0.5 + np.arctan(3 * ((np.arange(_POINTS) + 2) / _PER_OCTAVE - np.log2(1.3))) / np.pi
_SHIFTS = (_PER_OCTAVE * np.log2(np.arange(1, 16))).astype(np.int64)
_DECAYS = (0.85 ** np.arange(15)).astype(np.float32)


def candidates(samples: Array) -> tuple[Array, Array, Array]:
    """The candidates of each frame of int16 samples.

    Returns:
        Their frequencies in Hz and their voicing probabilities, each (frames, 6), with the best
        first and zeros for those missing; and the RMS level of each windowed frame.
    """
    blocks = []
    for power, _ in _SPECTRUM.blocks(samples, whole_frames(samples, LONG_WINDOW)):
        peaks = _peaks_alone(np.sqrt(power))
        sums = _harmonic_sums(_on_octave_scale(peaks, _curvature(peaks)))
        level = np.sqrt(_PARSEVAL @ power)
        blocks.append((*_refined(sums, _highest_peaks(sums), sums.mean(axis=0)), level))
    frequency, voicing, level = map(np.concatenate, zip(*blocks, strict=True))
    return frequency, voicing, level


@njit
def _peaks_alone(magnitude: Array) -> Array:
    """Spectra (bins, frames), cleared beyond two bins from a peak and smoothed, in place."""
    frames = magnitude.shape[1]
    # Bin k is row k + 2. The slopes outside the first and last peaks count as peaks, and stay.
    peak = np.zeros((_POINTS + 4, frames), np.uint8)
    for k in range(1, _POINTS - 1):
        below, here, above, row = magnitude[k - 1], magnitude[k], magnitude[k + 1], peak[k + 2]
        for t in range(frames):
            row[t] = (here[t] > below[t]) & (here[t] >= above[t])
    for t in range(frames):
        low, high = 0, _POINTS - 1
        while low < high and magnitude[low, t] < magnitude[low + 1, t]:
            peak[low + 2, t] = 1
            low += 1
        while high > low and magnitude[high, t] <= magnitude[high - 1, t]:
            peak[high + 2, t] = 1
            high -= 1
        peak[low + 2, t] = peak[high + 2, t] = 1

    kept = np.zeros((_POINTS + 1, frames), np.float32)
    for k in range(_POINTS):
        a, b, c, d, e = peak[k], peak[k + 1], peak[k + 2], peak[k + 3], peak[k + 4]
        here, out = magnitude[k], kept[k + 1]
        for t in range(frames):
            out[t] = here[t] * np.float32(a[t] | b[t] | c[t] | d[t] | e[t])
    for k in range(_POINTS - 1):
        below, here, above, out = kept[k], kept[k + 1], kept[k + 2], magnitude[k]
        for t in range(frames):
            out[t] = (below[t] + here[t] + here[t] + above[t]) * np.float32(0.25)
    return magnitude


@njit
def _curvature(values: Array) -> Array:
    """Second derivatives of the natural cubic spline through each column, by Thomas's algorithm."""
    curvature = np.zeros(values.shape, np.float32)
    carry = np.zeros(_POINTS, np.float32)
    for k in range(1, _POINTS - 1):
        left, right = _KNOTS[k] - _KNOTS[k - 1], _KNOTS[k + 1] - _KNOTS[k]
        pivot = 2 * (left + right) - left * carry[k - 1]
        carry[k] = right / pivot
        above, below = np.float32(6 / right / pivot), np.float32(6 / left / pivot)
        back = np.float32(left / pivot)
        a, b, c = values[k - 1], values[k], values[k + 1]
        before, here = curvature[k - 1], curvature[k]
        for t in range(len(here)):
            here[t] = above * (c[t] - b[t]) - below * (b[t] - a[t]) - back * before[t]
    for k in range(_POINTS - 2, 0, -1):
        here, after, share = curvature[k], curvature[k + 1], carry[k]
        for t in range(len(here)):
            here[t] -= share * after[t]
    return curvature


@njit
def _on_octave_scale(values: Array, curvature: Array) -> Array:
    """The positive part of the splines on the even grid, weighted by the ear's sensitivity."""
    octaves = np.empty(values.shape, np.float32)
    k = 0
    for point in range(_POINTS):
        while _KNOTS[k + 1] < _GRID[point]:
            k += 1
        width = _KNOTS[k + 1] - _KNOTS[k]
        b = np.float32((_GRID[point] - _KNOTS[k]) / width)
        a = np.float32(1 - b)
        c, d = np.float32((a**3 - a) * width**2 / 6), np.float32((b**3 - b) * width**2 / 6)
        weight = np.float32(_SENSITIVITY[point])
        y0, y1, z0, z1 = values[k], values[k + 1], curvature[k], curvature[k + 1]
        row = octaves[point]
        for t in range(len(row)):
            row[t] = weight * max(a * y0[t] + b * y1[t] + c * z0[t] + d * z1[t], np.float32(0))
    return octaves


@njit
def _harmonic_sums(octaves: Array) -> Array:
    """At each point, the sum over 15 harmonics, each of which counts less than the one before."""
    sums = np.zeros(octaves.shape, np.float32)
    for point in range(_POINTS):
        row = sums[point]
        for harmonic in range(len(_SHIFTS)):
            if point + _SHIFTS[harmonic] < _POINTS:
                source, decay = octaves[point + _SHIFTS[harmonic]], _DECAYS[harmonic]
                for t in range(len(row)):
                    row[t] += decay * source[t]
    return sums


@njit
def _highest_peaks(sums: Array) -> Array:
    """The points (frames, 6) of each frame's highest peaks, highest first, or 0 for none."""
    points = np.zeros((sums.shape[1], _CANDIDATES), np.int64)
    heights = np.zeros((sums.shape[1], _CANDIDATES), np.float32)
    for point in range(1, _POINTS - 1):
        before, here, after = sums[point - 1], sums[point], sums[point + 1]
        for t in range(len(here)):
            if here[t] > max(before[t], after[t], heights[t, _CANDIDATES - 1]):
                rank = _CANDIDATES - 1
                while rank > 0 and here[t] > heights[t, rank - 1]:
                    points[t, rank], heights[t, rank] = points[t, rank - 1], heights[t, rank - 1]
                    rank -= 1
                points[t, rank], heights[t, rank] = point, here[t]
    return points


@njit
def _refined(sums: Array, points: Array, means: Array) -> tuple[Array, Array]:
    """Frequency and voicing at the top of a parabola through each peak that lies in range."""
    frequency, voicing = np.zeros(points.shape), np.zeros(points.shape)
    for t in range(len(points)):
        count = best = 0
        for point in points[t]:
            if point == 0:
                break
            rise, fall = sums[point, t] - sums[point - 1, t], sums[point, t] - sums[point + 1, t]
            offset = 0.5 * (rise - fall) / (rise + fall)
            hertz = 2 ** (_GRID[point] + offset * (_GRID[1] - _GRID[0]))
            if _LOWEST <= hertz <= _HIGHEST:
                height = sums[point, t] + 0.25 * (rise - fall) * offset
                frequency[t, count], voicing[t, count] = hertz, max(0, 1 - means[t] / height)
                if voicing[t, count] > voicing[t, best]:
                    best = count
                count += 1
        frequency[t, 0], frequency[t, best] = frequency[t, best], frequency[t, 0]
        voicing[t, 0], voicing[t, best] = voicing[t, best], voicing[t, 0]
    return frequency, voicing
