"""The glottal source by iterative adaptive inverse filtering (IAIF), and its amplitude quotient.

IAIF is from Alku, Speech Communication 11, 1992, and the normalised amplitude quotient from Alku,
Bäckström and Vilkman, Journal of the Acoustical Society of America 112, 2002.
"""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

_LEAK = 0.99  # of the integrator that cancels radiation at the lips
_SIMD = {"reassoc", "contract"}


@njit
def flow_derivative(frames: Array, window: Array, tract_order: int, source_order: int) -> Array:
    """The derivative of the glottal flow, (frames, len(window)), up to a gain.

    Each row of ``frames`` is float64 speech without offset. It has at least as many samples before
    the window as the higher order, on which the inverse filters settle.
    """
    size, lead = len(window), frames.shape[1] - len(window)
    out, scratch = np.empty((len(frames), size)), np.empty(size)
    for t in range(len(frames)):
        speech, estimate = frames[t], out[t]
        # A first-order model of the source gives a first vocal tract, and so a first flow.
        _filter(speech, _predictor(speech[lead:], window, 1, scratch), estimate)
        _filter(speech, _predictor(estimate, window, tract_order, scratch), estimate)
        _integrate(estimate)
        # That flow gives a better model of the source, and so a better tract.
        _filter(speech, _predictor(estimate, window, source_order, scratch), estimate)
        _integrate(estimate)
        _filter(speech, _predictor(estimate, window, tract_order, scratch), estimate)
    return out


@njit
def amplitude_quotient(derivatives: Array, periods: Array) -> Array:
    """NAQ of the middle period of each row: the flow's swing / (steepest slope × period).

    Periods are in samples. The slope is the steepest of either sign, as a recording's polarity is
    unknown. A flat row gives NaN.
    """
    out = np.empty(len(periods))
    for t in range(len(periods)):
        size = min(round(periods[t]), derivatives.shape[1])
        start = (derivatives.shape[1] - size) // 2
        cycle = derivatives[t, start : start + size]
        # The flow ends a period where it began, so a mean slope is drift.
        drift = cycle.sum() / size
        flow = low = high = steepest = 0.0
        for slope in cycle:
            flow += slope - drift
            low, high, steepest = min(low, flow), max(high, flow), max(steepest, abs(slope - drift))
        out[t] = (high - low) / (steepest * periods[t]) if steepest else np.nan
    return out


@njit(fastmath=_SIMD)
def _predictor(signal: Array, window: Array, order: int, scratch: Array) -> Array:
    """The inverse filter, 1 first, from linear prediction by Levinson's recursion."""
    size = len(window)
    for n in range(size):
        scratch[n] = signal[n] * window[n]
    r, taps = np.empty(order + 1), np.zeros(order + 1)
    for lag in range(order + 1):
        total, later = 0.0, scratch[lag:]
        for n in range(size - lag):
            total += scratch[n] * later[n]
        r[lag] = total
    # A trace of white noise keeps the equations solvable for a pure tone and for silence.
    taps[0], error = 1.0, r[0] * (1 + 1e-9) + 1e-200
    for m in range(1, order + 1):
        reflection = 0.0
        for k in range(m):
            reflection -= taps[k] * r[m - k]
        reflection /= error
        for k in range(m // 2 + 1):
            low, high = taps[k], taps[m - k]
            taps[k], taps[m - k] = low + reflection * high, high + reflection * low
        error *= 1 - reflection * reflection
    return taps


@njit(fastmath=_SIMD)
def _filter(speech: Array, taps: Array, out: Array) -> None:
    """Write the last ``len(out)`` samples of the filtered speech."""
    out[:] = 0
    for k in range(len(taps)):
        tap, delayed = taps[k], speech[len(speech) - len(out) - k :]
        for n in range(len(out)):
            out[n] += tap * delayed[n]


@njit(fastmath=_SIMD)
def _integrate(signal: Array) -> None:
    total = 0.0
    for n in range(len(signal)):
        total = _LEAK * total + signal[n]
        signal[n] = total
