"""The envelope of the spectrum: its formants and its slope."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.framing import gaussian_window, preemphasis
from paraling.dsp.grid import RATE, WINDOW
from paraling.dsp.spectrum import PowerSpectrum

_LENGTH, _SIZE = 800, 1024
_HERTZ = np.arange(_SIZE // 2 + 1) * (RATE / _SIZE)
_ORDER = 10  # poles, for five formants
_MARGIN = 50  # Hz: a pole nearer than this to 0 or to the ceiling is slope, not a formant


def spectra(signal: Array, count: int) -> Iterator[Array]:
    """Blocks (bins, frames) of the powers in ``count`` frames of the shared grid."""
    return (power for power, _ in _spectrum().blocks(signal, count, start=(WINDOW - _LENGTH) // 2))


def slope(power: Array) -> float:
    """The mean power from 1 to 4 kHz over that below 1 kHz, in dB, or NaN if either is none."""
    low, high = _band(power, 0, 1000), _band(power, 1000, 4000)
    return float(10 * np.log10(high / low)) if low > 0 and high > 0 else np.nan


def formants(power: Array, ceiling: float) -> Array:
    """The lowest three formants in Hz (frames, 3), from powers (bins, frames); NaN where missing.

    Five resonances are fitted to the spectrum below ``ceiling`` by selective linear prediction
    (Makhoul, 1975), which is as if the audio had been resampled to twice that frequency.
    """
    cosines, top = _cosines(ceiling)
    r = (cosines @ power[: cosines.shape[1]]).T
    # A trace of white noise keeps the equations solvable for a pure tone and for silence.
    r[:, 0] = r[:, 0] * (1 + 1e-12) + 1e-200
    lags = np.abs(np.arange(_ORDER) - np.arange(_ORDER)[:, None])
    taps = np.linalg.solve(r[:, lags], r[:, 1:, None])[..., 0]
    hertz = np.angle(roots_of(np.column_stack([np.ones(len(r)), -taps]))) * (top / np.pi)
    hertz[(hertz < _MARGIN) | (hertz > top - _MARGIN)] = np.nan
    return np.sort(hertz, axis=1)[:, :3]


def roots_of(polynomials: Array) -> Array:
    """``np.roots`` of many polynomials at once: rows of coefficients that start with 1."""
    companions = np.tile(np.eye(polynomials.shape[1] - 1, k=-1), (len(polynomials), 1, 1))
    companions[:, 0] = -polynomials[:, 1:]
    return np.linalg.eigvals(companions)


@cache
def _spectrum() -> PowerSpectrum:
    return PowerSpectrum(gaussian_window(_LENGTH), _SIZE)


@cache
def _cosines(ceiling: float) -> tuple[Array, float]:
    """The matrix from powers to the pre-emphasised autocorrelation, and its last bin in Hz."""
    bins = round(ceiling / _HERTZ[1]) + 1
    angles, top = np.linspace(0, np.pi, bins), float(_HERTZ[bins - 1])
    gain = preemphasis(bins, top)
    gain[[0, -1]] /= 2
    return np.cos(np.arange(_ORDER + 1)[:, None] * angles) * gain, top


def _band(power: Array, low: float, high: float) -> float:
    inside = (low <= _HERTZ) & (high >= _HERTZ)
    return float(np.trapezoid(power[inside], _HERTZ[inside]) / (high - low))
