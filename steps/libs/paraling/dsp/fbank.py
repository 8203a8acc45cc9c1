"""Log mel energies on the shared frame grid, as Kaldi computes them without dither."""

from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, WINDOW, num_frames
from paraling.dsp.mel import mel_bank
from paraling.dsp.spectrum import PowerSpectrum, frame_blocks

_RADICES = (32, 4, 4)
_BINS = 257
_GROUP = 6
_ONES = np.ones(WINDOW, np.float32)
# Kaldi's samples are 16-bit integers, and its floor on energies is on that scale.
_SCALE = 32768.0**2
_FLOOR = np.finfo(np.float32).eps


@cache
def _spectrum() -> PowerSpectrum:
    povey_window = np.hanning(WINDOW) ** 0.85
    return PowerSpectrum(povey_window, _RADICES)


@cache
def _groups(filters: int) -> list[tuple[slice, slice, Array]]:
    """The bank without most of its zeros: a few filters, the bins they cover and their weights."""
    bank, groups = mel_bank(filters, _BINS).astype(np.float32), []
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
    blocks = []
    for frames in frame_blocks(audio, num_frames(len(audio)), WINDOW, HOP):
        block = np.empty((1 + filters, frames.shape[1]), np.float32)
        frames -= _ONES @ frames / WINDOW
        block[0] = np.einsum("nt,nt->t", frames, frames)
        frames[1:] -= preemphasis * frames[:-1]
        power = _spectrum()(frames)
        for rows, bins, weights in _groups(filters):
            np.matmul(weights, power[bins], out=block[1:][rows])
        blocks.append(block)
    return np.log(np.maximum(np.concatenate(blocks, axis=1) * _SCALE, _FLOOR))
