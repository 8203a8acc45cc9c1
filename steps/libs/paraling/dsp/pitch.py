"""Pitch tracking by autocorrelation, with Praat's default costs.

The method is from Boersma, "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound", 1993. It needs numpy alone: loading a compiler would
take longer than tracking a quarter of an hour of speech.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW, num_frames
from paraling.dsp.viterbi import best_path

OCTAVE_COST = 0.01
OCTAVE_JUMP_COST = 0.35
VOICING_CHANGE_COST = 0.14

_STATES = 6  # "unvoiced" and a frame's five best periods
_BLOCK = 128  # frames, so that their spectra stay in the processor's cache
_REACH = 10  # lags on each side that interpolate a peak
_OFFSETS = np.linspace(-0.5, 0.5, 33, dtype=np.float32)
_NEVER = -1e3


def track(audio: Array, floor: float, ceiling: float, voicing: float, silence: float) -> Array:
    """F0 in Hz (0 if unvoiced) and voicing strength, float32 (T, 2), on the shared frame grid.

    Strength is the normalised autocorrelation at the period, from 0 to 1. An unvoiced frame has
    that of its best candidate, or 0 if it is too quiet or too noisy to have one.

    Args:
        floor, ceiling: The range of F0 in Hz. The window spans three periods of the floor.
        voicing: The strength that a frame needs to be voiced, unless its neighbours outweigh it.
        silence: The share of the clip's peak below which frames tend to be unvoiced.
    """
    correlation, unvoiced = _correlate(audio, floor, voicing, silence)
    frequency, strength = _candidates(correlation, floor, ceiling, voicing)
    path = _decode(frequency, strength, unvoiced, ceiling)
    frames = np.arange(len(path))
    return np.stack([frequency[path, frames], strength[np.maximum(path, 1), frames]], axis=1)


@cache
def _window(floor: float) -> tuple[Array, Array, int]:
    """The Hann window, its normalised autocorrelation at the lags needed, and the FFT size."""
    length = 2 * round(1.5 * RATE / floor)
    window = np.hanning(length + 2)[1:-1]
    lags = int(RATE / floor) + 2 + _REACH
    own = np.correlate(window, window, "full")[length - 1 :][:lags]
    # The window's tails are so low that an eighth of it may wrap round.
    size = 128 * -(-(length + lags - length // 8) // 128)
    return window.astype(np.float32), (own / own[0]).astype(np.float32), size


def _correlate(audio: Array, floor: float, voicing: float, silence: float) -> tuple[Array, Array]:
    """Each frame's autocorrelation over the window's own (T, lags), and its score as unvoiced."""
    window, own, size = _window(floor)
    count, half, period = num_frames(len(audio)), len(window) // 2, int(RATE / floor)
    lead = half + WINDOW // 2
    padded = np.zeros(len(audio) + 2 * lead, np.float32)
    np.subtract(audio, np.float32(audio.mean(dtype=np.float64)), out=padded[lead:-lead])
    peak = max(padded.max(), -padded.min())
    if peak > np.finfo(np.float32).tiny:
        padded /= peak
    frames = sliding_window_view(padded[WINDOW:], 2 * half)[::HOP][:count]
    means = np.einsum("tn->t", frames[:, half - period : half + period]) / (2 * period)

    correlation = np.zeros((count, len(own)), np.float32)
    unvoiced = np.empty(count, np.float32)
    buffer = np.zeros((min(count, _BLOCK), size), np.float32)
    window = np.concatenate([window, buffer[0, 2 * half :]])
    for start in range(0, count, _BLOCK):
        span = slice(start, start + _BLOCK)
        block = buffer[: count - start]
        np.subtract(frames[span], means[span, None], out=block[:, : 2 * half])
        block *= window
        level = np.abs(block[:, half - period // 2 : half + period // 2 + 1]).max(axis=1)
        unvoiced[span] = voicing + np.maximum(0, 2 - level * ((1 + voicing) / silence))
        # No path voices a frame that gains more from silence than two changes of state cost.
        live = np.flatnonzero((unvoiced[span] < 1 + 2 * VOICING_CHANGE_COST) & (level > 1e-9))
        # Without a norm, numpy transforms in double precision.
        spectra = np.fft.rfft(block[live], norm="ortho")
        spectra *= spectra.conj()
        lagged = np.fft.irfft(spectra, norm="ortho")
        correlation[start + live] = lagged[:, : len(own)] / lagged[:, :1]
    correlation /= own
    return correlation, unvoiced


@cache
def _interpolator() -> Array:
    """Windowed sincs that take the lags around a peak to the fractional offsets between them."""
    distance = np.arange(-_REACH, _REACH + 1)[:, None] - _OFFSETS
    taps = np.sinc(distance) * np.cos(np.pi / 2 * distance / (_REACH + 0.5)) ** 2
    return (taps / taps.sum(axis=0)).astype(np.float32)


def _candidates(
    correlation: Array, floor: float, ceiling: float, voicing: float
) -> tuple[Array, Array]:
    """Frequencies and strengths (states, T) of the best peaks. State 0 and spare states hold 0."""
    count, lags = correlation.shape
    flat = correlation.ravel()
    rising = flat[1:] > flat[:-1]
    peaks = np.flatnonzero(rising[:-1] & ~rising[1:] & (flat[1:-1] > voicing / 2)) + 1
    frame, lag = np.divmod(peaks, lags)
    inside = (lag >= max(_REACH, int(RATE / ceiling))) & (lag < lags - _REACH)
    peaks, frame, lag = peaks[inside], frame[inside], lag[inside]

    fine = sliding_window_view(flat, 2 * _REACH + 1)[peaks - _REACH] @ _interpolator()
    best = fine.argmax(axis=1)
    height = fine[np.arange(len(best)), best]
    # Short windows can overshoot 1, and Boersma reflects such values.
    height = np.minimum(height, 1 / np.maximum(height, 1))
    hertz = RATE / (lag + _OFFSETS[best])

    kept = np.flatnonzero((hertz >= floor) & (hertz <= ceiling))
    score = height[kept] + OCTAVE_COST * np.log2(hertz[kept])
    order = kept[np.argsort(2 * frame[kept] - score, kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(frame[order], frame[order])
    order, state = order[rank < _STATES - 1], 1 + rank[rank < _STATES - 1]
    frequency, strength = np.zeros((2, _STATES, count), np.float32)
    frequency[state, frame[order]] = hertz[order]
    strength[state, frame[order]] = height[order]
    return frequency, strength


def _decode(frequency: Array, strength: Array, unvoiced: Array, ceiling: float) -> Array:
    """The state of each frame on the strongest path, after the costs of jumps in pitch."""
    octaves = np.log2(np.maximum(frequency, 1) / ceiling)
    gain = np.where(frequency > 0, strength + OCTAVE_COST * octaves, _NEVER)
    gain[0] = unvoiced
    # The first step leads from nowhere in particular into the first frame, at no cost.
    costs = np.zeros((_STATES, _STATES, len(unvoiced)), np.float32)
    costs[1:, 1:, 1:] = OCTAVE_JUMP_COST * np.abs(octaves[1:, None, :-1] - octaves[1:, 1:])
    costs[0, 1:, 1:] = costs[1:, 0, 1:] = VOICING_CHANGE_COST
    return best_path(gain - costs)[1:]
