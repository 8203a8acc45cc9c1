"""Smoothed cepstral peak prominence (CPPS): how far the harmonics stand out of the spectrum.

The measure is from Hillenbrand and Houde, Journal of Speech and Hearing Research 39, 1996. The
settings are those with which Praat computes it for the Acoustic Voice Quality Index.
"""

import math

import numpy as np
import scipy.fft

from paraling.arrays import Array
from paraling.dsp.framing import centred_blocks, gaussian_window, preemphasis
from paraling.dsp.grid import HOP, RATE

_WINDOW = gaussian_window(RATE // 10).astype(np.float32)
_TOP, _BINS = 5000, 501  # the spectrum ends at 5 kHz, so a step of quefrency is 0.1 ms
_PREEMPHASIS = preemphasis(_BINS, _TOP).astype(np.float32)
_SMOOTHING = 10  # steps of quefrency
_PEAK = slice(math.ceil(2 * _TOP / 330), 2 * _TOP // 60 + 1)  # the periods from 330 to 60 Hz
_TREND = 10  # the step from which the trend is fitted
_TINY = np.finfo(np.float32).tiny


def prominences(signal: Array) -> Array:
    """The prominence in dB every 20 ms. Frames of digital silence are left out."""
    blocks = [np.empty(0)]
    for frames in centred_blocks(signal, len(_WINDOW) + HOP // 2, 2 * HOP):
        sounding = frames[frames.min(axis=1) < frames.max(axis=1)]
        # Two cepstra 5 ms apart smooth over 10 ms, as Praat's five that are 2 ms apart do.
        cepstra = _cepstra(sounding[:, : len(_WINDOW)]) + _cepstra(sounding[:, HOP // 2 :])
        blocks.append(_prominence(_smooth(cepstra)))
    return np.concatenate(blocks)


def _cepstra(frames: Array) -> Array:
    """The power cepstrum of each frame: the squared transform of its log power spectrum."""
    power = np.abs(scipy.fft.rfft(frames * _WINDOW)[:, :_BINS]) ** 2 * _PREEMPHASIS
    return scipy.fft.dct(np.log(np.maximum(power, _TINY)), type=1) ** 2


def _smooth(cepstra: Array) -> Array:
    """The power cepstra (frames, quefrencies) in dB, after a moving average along quefrency."""
    width, reach = cepstra.shape[1], _SMOOTHING // 2
    padded = np.pad(cepstra, ((0, 0), (reach, reach)), mode="reflect")
    total = (padded[:, :width] + padded[:, _SMOOTHING:]) / 2
    for shift in range(1, _SMOOTHING):
        total += padded[:, shift : shift + width]
    return 10 * np.log10(np.maximum(total, _TINY))


def _prominence(cepstra: Array) -> Array:
    """The height of each row's peak over a straight line fitted by Theil's incomplete method."""
    steps = np.arange(_TREND, cepstra.shape[1], dtype=np.float32)
    tail, gap = cepstra[:, _TREND:], (len(steps) + 1) // 2
    slope = _median(tail[:, gap:] - tail[:, :-gap]) / gap
    intercept = _median(tail - slope[:, None] * steps)
    place = _PEAK.start + cepstra[:, _PEAK].argmax(axis=1)
    return cepstra[:, _PEAK].max(axis=1) - (intercept + slope * place)


def _median(rows: Array) -> Array:
    """Of rows of odd length. A sort uses the processor's vectors, and so beats ``np.median``."""
    return np.sort(rows, axis=1)[:, rows.shape[1] // 2]
