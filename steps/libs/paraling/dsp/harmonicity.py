"""The harmonics-to-noise ratio by cross-correlation, as Praat's "To Harmonicity (cc)".

The measure is from Boersma, "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound", 1993: if a sound correlates with itself one period
later by r, then r of its energy is periodic and 1 − r is noise.
"""

import math

import numpy as np

from paraling.arrays import Array
from paraling.dsp.framing import centred_frames
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.jit import njit
from paraling.dsp.sinc import REACH, summit, weights

SILENCE = 0.1
"""Frames count if their peak is above about this share of the clip's."""

_CLOSEST = 1e-6  # of r to 1, in single precision: 60 dB
_CONTENDER = 0.6  # of the highest peak: interpolation seldom lifts a lower one above it


def harmonics_to_noise(signal: Array, floor: float) -> Array:
    """The ratio in dB of each frame that is not silent, in a signal without offset.

    A frame is one period of ``floor``, the lowest F0 in Hz. Frames are 10 ms apart.
    """
    period = int(RATE / floor)
    count, start = centred_frames(len(signal), 2 * period, HOP)
    peak = max(signal.max(), -signal.min())
    r, level = _periodicity(signal, start + HOP * np.arange(count), period, weights())
    # Boersma's strength of the silent candidate is 2 − level / (threshold × peak).
    r = np.minimum(r[level > (2 - r) * SILENCE * peak], 1 - _CLOSEST)
    r = r[r > 0]
    return 10 * np.log10(r / (1 - r))


@njit(fastmath={"reassoc", "contract"}, error_model="numpy")
def _periodicity(signal: Array, starts: Array, period: int, sincs: Array) -> tuple[Array, Array]:
    """The highest correlation of each frame with what follows it, and the peak at its middle."""
    best, level = np.zeros(len(starts)), np.zeros(len(starts))
    frame = np.empty(2 * period + REACH, np.float32)
    mirrored = np.empty(period + 2 * REACH, np.float32)
    r = mirrored[REACH:]
    for t, start in enumerate(starts):
        samples = signal[start : start + len(frame)]
        mean = samples[: 2 * period].sum() / np.float32(2 * period)
        for n in range(len(samples)):
            frame[n] = samples[n] - mean
        frame[len(samples) :] = 0
        for sample in frame[period // 2 : period // 2 + period]:
            level[t] = max(level[t], abs(sample))
        _correlate(frame, period, r)
        for lag in range(REACH):
            mirrored[lag] = r[REACH - lag]
        for lag in range(2, period - 3):
            if r[lag] > _CONTENDER * best[t] and r[lag - 1] < r[lag] >= r[lag + 1]:
                height = summit(mirrored[lag:], sincs)[1]
                best[t] = max(best[t], min(height, 1 / height))
    return best, level


@njit(fastmath={"reassoc", "contract"})
def _correlate(frame: Array, size: int, out: Array) -> None:
    """Fill ``out`` with the normalised correlation of the first ``size`` samples at each lag."""
    own = 0.0
    for n in range(size):
        own += np.float64(frame[n]) ** 2
    other = own
    for lag in range(len(out)):
        later, product = frame[lag:], np.float32(0)
        for n in range(size):
            product += frame[n] * later[n]
        out[lag] = product / math.sqrt(own * other) if own * other > 0 else 0
        other += np.float64(later[size]) ** 2 - np.float64(later[0]) ** 2
