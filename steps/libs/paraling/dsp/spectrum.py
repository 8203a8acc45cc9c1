"""Short-time power spectra, a block of frames at a time.

A block holds one frame in each column. Every step then runs along rows, on many frames at once,
and the FFT becomes a few matrix products that need nothing slower to import than numpy.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from paraling.arrays import Array

# Samples in a block. It and the FFT's stages should stay in the processor's cache.
_BLOCK = 1 << 17

# glibc hands freed memory back to the system, and faulting it in again costs more than the FFT.
# Once it has seen a large array freed, it keeps twice that much (mallopt(3), M_MMAP_THRESHOLD).
np.empty(1 << 24, np.uint8)


def excerpt(audio: Array, start: int, length: int) -> Array:
    """``length`` samples from ``start``, with zeros wherever they lie outside the clip."""
    if 0 <= start <= len(audio) - length:
        return audio[start : start + length]
    padded = np.zeros(length, audio.dtype)
    inside = audio[max(start, 0) : max(start + length, 0)]
    padded[max(-start, 0) :][: len(inside)] = inside
    return padded


def frame_blocks(
    audio: Array, count: int, length: int, hop: int, start: int = 0
) -> Iterator[Array]:
    """``count`` frames, the first at sample ``start``, in new arrays (length, frames)."""
    hops = -(-length // hop)
    step = _BLOCK // length // 16 * 16
    for first in range(0, count, step):
        width = min(step, count - first)
        samples = excerpt(audio, start + first * hop, (width + hops - 1) * hop)
        # Transposing before the frames overlap moves each sample once, not once for each frame.
        columns = samples.reshape(-1, hop).T.copy()
        row, item = columns.strides
        frames = np.ndarray((hops, hop, width), columns.dtype, columns, 0, (item, row, item))
        yield frames.copy().reshape(-1, width)[:length]


class PowerSpectrum:
    """The squared magnitude of the DFT of windowed frames, in float32.

    This is Cooley and Tukey's FFT, of the size that is the product of ``radices``. With M the
    product of the radices so far, a stage takes each bin k modulo M from the stage before, by a
    small matrix that includes the twiddle factors. The first stage includes the window too, and
    leaves out the bins that mirror others.

    Args:
        window: Its length is at most the size, and a multiple of the size over the first radix.
    """

    def __init__(self, window: Array, radices: Sequence[int]) -> None:
        size, modulus = math.prod(radices), radices[0]
        weights = window.reshape(-1, size // modulus).T
        bins = np.arange(modulus // 2 + 1)
        turns = np.exp(-2j * np.pi / modulus * np.outer(bins, np.arange(weights.shape[1])))
        parts = np.stack([turns.real, turns.imag], axis=1).reshape(2 * len(bins), -1)
        self._first = np.ascontiguousarray(parts * weights[:, None], np.float32)

        self._stages = []
        for radix in radices[1:]:
            finer = bins[:, None] + modulus * np.arange(radix)
            bins, modulus = finer.ravel(), modulus * radix
            turns = np.exp(-2j * np.pi / modulus * finer[..., None] * np.arange(radix))
            # Bin by bin, a row gives the real part and the next the imaginary.
            stage = np.block([[turns.real, -turns.imag, turns.imag, turns.real]])
            self._stages.append(stage.reshape(-1, 2 * radix, 2 * radix).astype(np.float32))
        self._real_rows = 2 * np.unique(np.minimum(bins, size - bins), return_index=True)[1]

    def __call__(self, frames: Array) -> Array:
        """From frames (window, T) to powers (size / 2 + 1, T), from 0 Hz upwards."""
        width = frames.shape[1]
        phases, rows, taps = self._first.shape
        values = np.empty((rows, phases, width), np.float32)
        by_phase = frames.reshape(taps, phases, width).swapaxes(0, 1)
        np.matmul(self._first, by_phase, out=values.swapaxes(0, 1))
        for stage in self._stages:
            values = stage @ values.reshape(*stage.shape[:2], -1)
        squares = np.square(values, out=values).reshape(-1, width)
        power = squares.take(self._real_rows, axis=0)
        power += squares.take(self._real_rows + 1, axis=0)
        return power
