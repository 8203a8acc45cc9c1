"""Log mel energies on the shared frame grid, as Kaldi computes them without dither."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, WINDOW
from paraling.dsp.mel import mel_bank


def log_energies(audio: Array, filters: int, preemphasis: float) -> Array:
    """Rows (1 + filters, T): the log energy of each frame, then that of each mel band."""
    audio = np.pad(audio * 32768.0, (0, max(0, WINDOW - len(audio))))
    frames = np.lib.stride_tricks.sliding_window_view(audio, WINDOW)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    energy = (frames**2).sum(axis=1)
    frames[:, 1:] -= preemphasis * frames[:, :-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW) ** 0.85, 512)) ** 2
    energies = np.vstack([energy, mel_bank(filters, 257) @ power.T])
    return np.log(np.maximum(energies, np.finfo(np.float32).eps)).astype(np.float32)
