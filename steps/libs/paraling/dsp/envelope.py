"""The envelope of the spectrum: its formants and its slope."""

from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp import stft
from paraling.dsp.framing import (
    centred_frames,
    centres,
    gaussian_window,
    preemphasis,
    preemphasis_factor,
)
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.spectrum import PowerSpectrum

_LENGTH, _SIZE = 800, 1024
_HERTZ = np.arange(_SIZE // 2 + 1) * (RATE / _SIZE)
_ORDER = 10  # poles, for five formants
_MARGIN = 50  # Hz: a pole nearer than this to 0 or to the ceiling is slope, not a formant


def slope(signal: Array) -> float:
    """The mean power from 1 to 4 kHz over that below 1 kHz, in dB, or NaN if either is none."""
    blocks = stft.power_blocks(signal, hop=stft.SIZE // 4)
    total = np.sum([power.sum(axis=1, dtype=np.float64) for power in blocks], axis=0)
    low, high = _band(total, 0, 1000), _band(total, 1000, 4000)
    return float(10 * np.log10(high / low)) if low > 0 and high > 0 else np.nan


def frame_times(samples: int) -> Array:
    """The middle, in seconds, of each frame that ``formants`` can measure in a clip."""
    return centres(samples, _LENGTH, HOP)


def formants(signal: Array, wanted: Array, ceiling: float) -> Array:
    """The lowest three formants in Hz of each frame that is ``wanted``; NaN where one is missing.

    Five resonances are fitted to the spectrum below ``ceiling`` by selective linear prediction
    (Makhoul, 1975), which is as if the audio had been resampled to twice that frequency.
    """
    count, start = centred_frames(len(signal), _LENGTH, HOP)
    blocks, first = [np.empty((0, 3))], 0
    for power, _ in _spectrum().blocks(signal, count, start=start):
        blocks.append(_resonances(power[:, wanted[first : first + power.shape[1]]], ceiling))
        first += power.shape[1]
    return np.vstack(blocks)


def roots_of(polynomials: Array) -> Array:
    """``np.roots`` of many polynomials at once: rows of coefficients that start with 1."""
    companions = np.tile(np.eye(polynomials.shape[1] - 1, k=-1), (len(polynomials), 1, 1))
    companions[:, 0] = -polynomials[:, 1:]
    return np.linalg.eigvals(companions)


def _resonances(power: Array, ceiling: float) -> Array:
    cosines, top = _cosines(ceiling)
    r = (cosines @ power[: cosines.shape[1]]).T
    # A trace of white noise keeps the equations solvable for a pure tone and for silence.
    r[:, 0] = r[:, 0] * (1 + 1e-12) + 1e-200
    lags = np.abs(np.arange(_ORDER) - np.arange(_ORDER)[:, None])
    taps = np.linalg.solve(r[:, lags], r[:, 1:, None])[..., 0]
    hertz = np.angle(roots_of(np.column_stack([np.ones(len(r)), -taps]))) * (top / np.pi)
    hertz[(hertz < _MARGIN) | (hertz > top - _MARGIN)] = np.nan
    return np.sort(hertz, axis=1)[:, :3]


@cache
def _spectrum() -> PowerSpectrum:
    return PowerSpectrum(gaussian_window(_LENGTH), _SIZE, preemphasis=preemphasis_factor(RATE))


@cache
def _cosines(ceiling: float) -> tuple[Array, float]:
    """The matrix from powers to the autocorrelation, and its last bin in Hz."""
    bins = round(ceiling / _HERTZ[1]) + 1
    angles, top = np.linspace(0, np.pi, bins), float(_HERTZ[bins - 1])
    # The frames were pre-emphasised at 16 kHz, and the model expects that done at its own rate.
    gain = preemphasis(bins, top) / preemphasis(len(_HERTZ), RATE / 2)[:bins]
    gain[[0, -1]] /= 2
    return np.cos(np.arange(_ORDER + 1)[:, None] * angles) * gain, top


def _band(power: Array, low: float, high: float) -> float:
    inside = slice(*np.searchsorted(stft.HERTZ, [low, high + 1]))
    return float(np.trapezoid(power[inside], stft.HERTZ[inside]) / (high - low))
