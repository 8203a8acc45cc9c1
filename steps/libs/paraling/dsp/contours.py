"""Power and zero-crossing rate on the shared frame grid."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraling.arrays import Array
from paraling.dsp.grid import HOP, WINDOW


def power(audio: Array) -> Array:
    """The level of each frame, (T,), in dB above one step of 16-bit audio. Silence gives 0."""
    frames = sliding_window_view(_centred(audio), WINDOW)[::HOP]
    return 10 * np.log10(1 + np.einsum("tn,tn->t", frames, frames) * (32768**2 / WINDOW))


def zero_crossing_rate(audio: Array) -> Array:
    """The share of neighbouring samples in each frame, (T,), on different sides of the offset."""
    above = _centred(audio) > 0
    changes = sliding_window_view((above[1:] != above[:-1]).view(np.uint8), WINDOW - 1)[::HOP]
    return changes.sum(axis=1, dtype=np.uint16) / np.float32(WINDOW - 1)


def _centred(audio: Array) -> Array:
    """The clip without its offset, and at least one frame long."""
    signal = np.zeros(max(len(audio), WINDOW), np.float32)
    np.subtract(audio, np.float32(audio.mean(dtype=np.float64)), out=signal[: len(audio)])
    return signal
