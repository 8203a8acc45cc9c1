"""The glottal source by quasi closed phase analysis (QCP), which holds for high voices too.

Plain linear prediction takes a strong harmonic for a formant, and so fails where F0 nears the first
formant. QCP fits the vocal tract only to the samples after each closure of the glottis, where it
rings freely. It is from Airaksinen, Raitio, Story and Alku, IEEE/ACM Transactions on Audio, Speech,
and Language Processing 22, 2014.
"""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.envelope import roots_of
from paraling.dsp.grid import RATE
from paraling.dsp.jit import njit

# The analysis keeps the band below 4 kHz, where every second sample says all, and four formants.
_ORDER = 8
_TAPS = np.sinc(2 * 3800 / RATE * np.arange(-15, 16)) * np.hamming(31)
_SETTLING = 6  # samples after a closure, over which the band's filter spreads it
_CLOSED = 0.5  # the share of a period that the tract is fitted to
_LOWEST_FORMANT = 200  # Hz
_SIMD = {"reassoc", "contract"}

LEAD = len(_TAPS) + 2 * _ORDER
"""Samples before the window, on which the filters settle."""


def flow_derivative(frames: Array, window: Array, periods: Array) -> Array:
    """The derivative of the glottal flow below 4 kHz, (frames, len(window)), up to a gain.

    Each row of ``frames`` is float64 speech without offset: ``LEAD`` samples and then those under
    the window. Periods are in samples.
    """
    speech = _filter(frames, np.tile(_TAPS, (len(frames), 1)), 1)
    emphasised = np.diff(speech)
    residual = _filter(emphasised, _predictor(emphasised, np.tile(window, (len(frames), 1))), 2)
    tract = _predictor(emphasised, _closed_phases(residual, window, periods))
    return _filter(speech, _formants_alone(tract), 2)[:, 1:]


def _predictor(signals: Array, weights: Array) -> Array:
    """The inverse filters (frames, 1 + order) that leave the least weighted squared error."""
    covariance = _covariance(signals[:, ::2].copy(), weights[:, ::2].copy())
    # A trace of white noise keeps the equations solvable for a pure tone and for silence.
    covariance += np.eye(_ORDER + 1) * (1e-5 * covariance[:, :1, :1] + 1e-200)
    taps = np.linalg.solve(covariance[:, 1:, 1:], covariance[:, 1:, :1])[..., 0]
    return np.column_stack([np.ones(len(taps)), -taps])


def _formants_alone(filters: Array) -> Array:
    """The filters without their roots below the lowest formant, which would cancel the source."""
    roots = roots_of(filters)
    roots[np.abs(np.angle(roots)) < 2 * np.pi * _LOWEST_FORMANT / (RATE / 2)] = 0
    taps = np.zeros(filters.shape, complex)
    taps[:, 0] = 1
    for root in roots.T:
        taps[:, 1:] -= root[:, None] * taps[:, :-1]
    return taps.real.copy()


@njit
def _closed_phases(residual: Array, window: Array, periods: Array) -> Array:
    """The window in each frame's closed phases, and 0 elsewhere.

    The glottis closes at the point of the period where the residual has most energy.
    """
    weights = np.zeros_like(residual)
    for t, period in enumerate(periods):
        energy, phases = np.zeros(int(period) + 1), np.arange(len(window)) / period
        phases = (phases - np.floor(phases)) * period
        for n, phase in enumerate(phases):
            energy[int(phase)] += window[n] * residual[t, n] ** 2
        start = (energy.argmax() + _SETTLING) % period
        for n, phase in enumerate(phases):
            if 0 < phase - start + period * (phase < start) < _CLOSED * period:
                weights[t, n] = window[n]
    return weights


@njit(fastmath=_SIMD)
def _covariance(signals: Array, weights: Array) -> Array:
    """The weighted sums of products of each signal at every two lags up to the order."""
    out = np.empty((len(signals), _ORDER + 1, _ORDER + 1))
    for t in range(len(signals)):
        for i in range(_ORDER + 1):
            for j in range(i + 1):
                one, other, total = signals[t, _ORDER - i :], signals[t, _ORDER - j :], 0.0
                for n in range(weights.shape[1]):
                    total += weights[t, n] * one[n] * other[n]
                out[t, i, j] = out[t, j, i] = total
    return out


@njit(fastmath=_SIMD)
def _filter(signals: Array, taps: Array, gap: int) -> Array:
    """Each row through its own taps, ``gap`` samples apart, from where all of them reach it."""
    reach = gap * (taps.shape[1] - 1)
    out = np.zeros((len(signals), signals.shape[1] - reach))
    for t in range(len(signals)):
        for k, tap in enumerate(taps[t]):
            delayed, row = signals[t, reach - gap * k :], out[t]
            for n in range(len(row)):
                row[n] += tap * delayed[n]
    return out
