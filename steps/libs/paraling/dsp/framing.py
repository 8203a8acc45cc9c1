"""Frames, windows and pre-emphasis as Praat's manual defines them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraling.arrays import Array

_BLOCK = 64  # frames


def centred_frames(samples: int, length: int, hop: int) -> tuple[int, int]:
    """How many frames fit in a clip, and where the first starts if both margins are equal."""
    count = max(0, 1 + (samples - length) // hop)
    return count, (samples - length - (count - 1) * hop) // 2


def centred_blocks(signal: Array, length: int, hop: int) -> Iterator[Array]:
    """Those frames as read-only views (frames, length), few enough at a time to stay in cache."""
    count, start = centred_frames(len(signal), length, hop)
    for first in range(0, count, _BLOCK):
        yield sliding_window_view(signal[start + first * hop :], length)[::hop][:_BLOCK]


def preemphasis(bins: int, top: float) -> Array:
    """The gain in power, from 0 to ``top`` Hz, that lifts a spectrum 6 dB an octave from 50 Hz."""
    return np.abs(1 - np.exp(-np.pi * 50 / top - 1j * np.linspace(0, np.pi, bins))) ** 2


def gaussian_window(length: int) -> Array:
    """A Gaussian that falls to zero at its ends. It resolves like a Hamming window half as long."""
    place = np.linspace(-0.5, 0.5, length + 2)
    bell = np.exp(-48 * place**2)
    return (bell[1:-1] - bell[0]) / (1 - bell[0])
