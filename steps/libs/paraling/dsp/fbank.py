"""Log mel energies on the shared frame grid, as Kaldi computes them without dither."""

from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import WINDOW, num_frames
from paraling.dsp.mel import mel_bank
from paraling.dsp.spectrum import PowerSpectrum

_SIZE = 512
_GROUP = 6
# Kaldi's samples are 16-bit integers, and its floor on energies is on that scale.
_SCALE = 32768.0**2
_FLOOR = np.finfo(np.float32).eps


@cache
def _spectrum(preemphasis: float) -> PowerSpectrum:
    povey_window = np.hanning(WINDOW) ** 0.85
    return PowerSpectrum(povey_window, _SIZE, centre=True, preemphasis=preemphasis)


@cache
def _groups(filters: int) -> list[tuple[slice, slice, Array]]:
    """The bank without most of its zeros: a few filters, the bins they cover and their weights."""
    bank, groups = mel_bank(filters, _SIZE // 2 + 1).astype(np.float32), []
    for first in range(0, filters, _GROUP):
        rows = slice(first, first + _GROUP)
        covered = np.flatnonzero(bank[rows].any(axis=0))
        bins = slice(covered[0], covered[-1] + 1)
        groups.append((rows, bins, bank[rows, bins]))
    return groups


def log_energies(audio: Array, filters: int, preemphasis: float) -> Array:
    """Float32 rows (1 + filters, T): the log energy of each frame, then that of each mel band.

    A frame loses its mean and gives its energy. It is then pre-emphasised and windowed.
    """
    count, first = num_frames(len(audio)), 0
    energies = np.empty((1 + filters, count), np.float32)
    for power, energy in _spectrum(preemphasis).blocks(audio, count):
        block = energies[:, first : first + len(energy)]
        block[0] = energy
        for rows, bins, weights in _groups(filters):
            np.matmul(weights, power[bins], out=block[1:][rows])
        first += len(energy)
    energies *= _SCALE
    return np.log(np.maximum(energies, _FLOOR, out=energies), out=energies)
