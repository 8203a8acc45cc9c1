"""Frames, windows and pre-emphasis as Praat's manual defines them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraling.arrays import Array
from paraling.dsp.grid import RATE

_BLOCK = 64  # frames


def centred_frames(samples: int, length: int, hop: int) -> tuple[int, int]:
    """How many frames fit in a clip, and where the first starts if both margins are equal."""
    count = max(0, 1 + (samples - length) // hop)
    return count, (samples - length - (count - 1) * hop) // 2


def centres(samples: int, length: int, hop: int) -> Array:
    """The middle of each of those frames, in seconds."""
    count, start = centred_frames(samples, length, hop)
    return (start + length / 2 + hop * np.arange(count)) / RATE


def centred_blocks(signal: Array, length: int, hop: int) -> Iterator[Array]:
    """Those frames as read-only views (frames, length), few enough at a time to stay in cache."""
    count, start = centred_frames(len(signal), length, hop)
    for first in range(0, count, _BLOCK):
        yield sliding_window_view(signal[start + first * hop :], length)[::hop][:_BLOCK]


def preemphasis_factor(rate: float) -> float:
    """The share of the sample before that, subtracted, lifts a sound 6 dB an octave from 50 Hz."""
    return float(np.exp(-2 * np.pi * 50 / rate))


def preemphasis(bins: int, top: float) -> Array:
    """The gain in power of that filter from 0 to ``top`` Hz, half the rate of the samples."""
    return np.abs(1 - preemphasis_factor(2 * top) * np.exp(-1j * np.linspace(0, np.pi, bins))) ** 2


def gaussian_window(length: int) -> Array:
    """A Gaussian that falls to zero at its ends. It resolves like a Hamming window half as long."""
    place = np.linspace(-0.5, 0.5, length + 2)
    bell = np.exp(-48 * place**2)
    return (bell[1:-1] - bell[0]) / (1 - bell[0])
