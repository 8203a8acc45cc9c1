"""Pitch tracking by autocorrelation, with Praat's default costs.

The method is from Boersma, "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound", 1993.
"""

import math
from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW, num_frames
from paraling.dsp.jit import njit
from paraling.dsp.sinc import REACH, summit, weights

OCTAVE_COST = 0.01
OCTAVE_JUMP_COST = 0.35
VOICING_CHANGE_COST = 0.14

_STATES = 15  # "unvoiced", then a frame's best periods
_BLOCK = 64  # frames, so that their spectra stay in the processor's cache
_SIMD = {"reassoc", "contract"}


def track(audio: Array, floor: float, ceiling: float, voicing: float, silence: float) -> Array:
    """F0 in Hz (0 if unvoiced) and voicing strength, float32 (T, 2), on the shared frame grid.

    Strength is the normalised autocorrelation at the period, from 0 to 1. An unvoiced frame has
    that of its best candidate, or 0 if it is too quiet or too noisy to have one.

    Args:
        floor, ceiling: The range of F0 in Hz. The window spans three periods of the floor.
        voicing: The strength that a frame needs to be voiced, unless its neighbours outweigh it.
        silence: The share of the clip's peak below which frames tend to be unvoiced.
    """
    window, inverse, size = _window(floor)
    count, lead = num_frames(len(audio)), len(window) // 2
    signal = np.zeros(len(audio) + 2 * lead + WINDOW, np.float32)
    np.subtract(audio, np.float32(audio.mean(dtype=np.float64)), out=signal[lead:][: len(audio)])
    signal /= max(signal.max(), -signal.min(), np.finfo(np.float32).tiny)

    hertz, strength, gain = np.zeros((3, count, _STATES), np.float32)
    # One allocation, which the next clip gets back without page faults.
    work: Array = np.empty(_BLOCK * (2 * size + 2), np.float32)
    frames = work[: _BLOCK * size].reshape(_BLOCK, size)
    spectra: Array = work[_BLOCK * size :].view(np.complex64).reshape(_BLOCK, -1)
    indices, done = np.empty(_BLOCK, np.intp), 0
    limits = RATE / ceiling, RATE / floor, voicing / 2
    while done < count:
        done, rows = _cut(
            signal[WINDOW // 2 :], HOP, window, voicing, silence, done, frames, indices, gain
        )
        # Without a norm, numpy transforms in double precision.
        np.fft.rfft(frames[:rows], norm="ortho", out=spectra[:rows])
        _square(spectra[:rows].ravel().view(np.float32))
        np.fft.irfft(spectra[:rows], norm="ortho", out=frames[:rows])
        _rank_peaks(frames, indices[:rows], inverse, weights(), limits, RATE, hertz, strength, gain)
    return _best_path(hertz, strength, gain)


@cache
def _window(floor: float) -> tuple[Array, Array, int]:
    """The Hann window, 1 over its normalised autocorrelation at the lags needed, the FFT size."""
    length = 2 * round(1.5 * RATE / floor)
    window = np.hanning(length + 2)[1:-1]
    longest = int(RATE / floor) + 1
    # Past half the window, too little of it overlaps to be trusted.
    own = np.correlate(window, window, "full")[length - 1 :][: min(longest + REACH, length // 2)]
    # The window's tails are so low that a sixteenth of it may wrap round.
    size = 128 * math.ceil((length + longest - length // 16) / 128)
    return window.astype(np.float32), (own[0] / own).astype(np.float32), size


@njit(fastmath=_SIMD)
def _cut(
    signal: Array,
    hop: int,
    window: Array,
    voicing: float,
    silence: float,
    t: int,
    frames: Array,
    indices: Array,
    gain: Array,
) -> tuple[int, int]:
    """Fill ``frames`` with windowed frames from t on, and score each as unvoiced.

    No path voices a frame that gains more from silence than two changes of state cost, so those
    are left out. Returns the next frame and the number of rows filled.
    """
    length, rows = len(window), 0
    half, period = length // 2, length // 3
    while t < len(gain) and rows < len(frames):
        samples, frame = signal[t * hop :], frames[rows]
        middle, mean = samples[half - period :], np.float32(0)
        for n in range(2 * period):
            mean += middle[n]
        mean /= np.float32(2 * period)
        for n in range(length):
            frame[n] = (samples[n] - mean) * window[n]
        frame[length:] = 0
        level = 0.0
        for sample in frame[half - period // 2 :][: period + 1]:
            level = max(level, abs(sample))
        gain[t, 0] = voicing + max(0.0, 2 - level * (1 + voicing) / silence)
        if gain[t, 0] < 1 + 2 * VOICING_CHANGE_COST:
            indices[rows] = t
            rows += 1
        t += 1
    return t, rows


@njit(fastmath=_SIMD)
def _square(parts: Array) -> None:
    """Replace complex numbers, as real and imaginary parts in turn, by their squared size."""
    for k in range(len(parts) // 2):
        parts[2 * k] = parts[2 * k] * parts[2 * k] + parts[2 * k + 1] * parts[2 * k + 1]
        parts[2 * k + 1] = 0


@njit(fastmath=_SIMD, error_model="numpy")
def _rank_peaks(
    correlations: Array,
    indices: Array,
    inverse: Array,
    sincs: Array,
    limits: tuple[float, float, float],
    rate: int,
    hertz: Array,
    strength: Array,
    gain: Array,
) -> None:
    """Enter the peaks of each autocorrelation as its frame's states 1 upwards, best first."""
    shortest, longest, lowest = limits
    mirrored = np.zeros(int(longest) + 2 + 2 * REACH, np.float32)
    r = mirrored[REACH:]
    for row, t in enumerate(indices):
        scale = np.float32(1) / correlations[row, 0]
        for lag in range(len(inverse)):
            r[lag] = correlations[row, lag] * inverse[lag] * scale
        for lag in range(REACH):
            mirrored[lag] = r[REACH - lag]
        found = 0
        for lag in range(np.uint32(shortest), np.uint32(longest + 2)):
            if not (r[lag] > lowest and r[lag] > r[lag - 1] and r[lag] >= r[lag + 1]):
                continue
            offset, height = summit(mirrored[lag:], sincs)
            period = lag + offset
            if not shortest <= period <= longest:
                continue
            # Short windows can overshoot 1, and Boersma reflects such values.
            height = min(height, np.float32(1) / height)
            score = height - OCTAVE_COST * math.log2(period / shortest)
            if found == _STATES - 1 and score <= gain[t, found]:
                continue
            state = found = min(found + 1, _STATES - 1)
            while state > 1 and score > gain[t, state - 1]:
                hertz[t, state], gain[t, state] = hertz[t, state - 1], gain[t, state - 1]
                strength[t, state] = strength[t, state - 1]
                state -= 1
            hertz[t, state], strength[t, state], gain[t, state] = rate / period, height, score


@njit
def _best_path(hertz: Array, strength: Array, gain: Array) -> Array:
    """F0 and strength along the path that gains most after the costs of its jumps (Viterbi)."""
    count = len(gain)
    origin = np.empty((count, _STATES), np.uint8)
    total, octave = np.empty((2, _STATES)), np.empty((2, _STATES))
    total[1, 0], earlier = 0.0, 1
    for t in range(count):
        now, before, states = t % 2, 1 - t % 2, 1
        while states < _STATES and hertz[t, states] > 0:
            octave[now, states] = math.log2(hertz[t, states])
            states += 1
        for state in range(states):
            best = -math.inf
            for previous in range(earlier):
                value = total[before, previous]
                if state and previous:
                    value -= OCTAVE_JUMP_COST * abs(octave[now, state] - octave[before, previous])
                elif t and (state or previous):
                    value -= VOICING_CHANGE_COST
                if value > best:
                    best, origin[t, state] = value, previous
            total[now, state] = best + gain[t, state]
        earlier = states

    state, last = 0, total[(count - 1) % 2]
    for other in range(earlier):
        if last[other] > last[state]:
            state = other
    pitch = np.empty((count, 2), np.float32)
    for t in range(count - 1, -1, -1):
        pitch[t, 0], pitch[t, 1] = hertz[t, state], strength[t, max(state, 1)]
        state = origin[t, state]
    return pitch
