"""The spectrogram of the music features: Hann windows of 2048 samples, centred as in librosa."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.spectrum import PowerSpectrum

SIZE = 2048
HERTZ = np.arange(SIZE // 2 + 1) * (RATE / SIZE)
"""The frequency of each bin."""


@cache
def _spectrum(precision: type) -> PowerSpectrum:
    return PowerSpectrum(np.hanning(SIZE + 1)[:-1], SIZE, precision=precision)


def power_blocks(audio: Array, hop: int = HOP, precision: type = np.float32) -> Iterator[Array]:
    """Powers in blocks (1025, frames), of a frame centred on every ``hop``-th sample from 0."""
    blocks = _spectrum(precision).blocks(audio, 1 + len(audio) // hop, hop, start=-SIZE // 2)
    return (power for power, _ in blocks)
