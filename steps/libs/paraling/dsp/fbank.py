"""Log mel energies on the shared frame grid, as Kaldi computes them without dither."""

from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, WINDOW, num_frames
from paraling.dsp.mel import mel_bank
from paraling.dsp.spectrum import PowerSpectrum, frame_blocks

_RADICES = (32, 4, 4)
_BINS = 257
_ONES = np.ones(WINDOW, np.float32)
# Kaldi's samples are 16-bit integers, and its floor on energies is on that scale.
_SCALE = 32768.0**2
_FLOOR = np.finfo(np.float32).eps


@cache
def _analysis(filters: int) -> tuple[PowerSpectrum, Array]:
    povey_window = np.hanning(WINDOW) ** 0.85
    return PowerSpectrum(povey_window, _RADICES), mel_bank(filters, _BINS).astype(np.float32)


def log_energies(audio: Array, filters: int, preemphasis: float) -> Array:
    """Float32 rows (1 + filters, T): the log energy of each frame, then that of each mel band.

    A frame loses its mean and gives its energy. It is then pre-emphasised and windowed.
    """
    spectrum, bank = _analysis(filters)
    blocks = []
    for frames in frame_blocks(audio, num_frames(len(audio)), WINDOW, HOP):
        frames -= _ONES @ frames / WINDOW
        energy = np.einsum("nt,nt->t", frames, frames)
        frames[1:] -= preemphasis * frames[:-1]
        blocks.append(np.vstack([energy, bank @ spectrum(frames)]))
    return np.log(np.maximum(np.hstack(blocks) * _SCALE, _FLOOR))
