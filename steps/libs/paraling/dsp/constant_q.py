"""The constant-Q transform (Brown, 1991), a frame every 10 ms.

The bin at f Hz correlates the clip with exp(2πi·f·t) under a Hann window of Q periods. An octave
needs only its own band of the clip's spectrum. Sampled at a rate in proportion to its frequency,
every band looks alike, so one small matrix of kernels serves all octaves and clips of any length.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, excerpt

_FRAME_RATE = RATE / HOP
# The share of a band that fades at each edge.
_FADE = 0.04
# Frames that share one FFT, and frames that share one product with the kernels.
_STRETCH = 4096
_BLOCK = 256


class ConstantQ:
    """Bins from ``lowest`` Hz upwards, ``bins_per_octave`` in each of ``octaves``.

    Q is a bin's frequency over half the gap between its neighbours, and a window of N samples
    sums to √N. Both are as in librosa, and white noise gives the same power in every bin.

    Args:
        margin: How many bins of its window a band reaches past its octave. A Hann window is down
            by 90 dB at 25 bins, and by 64 dB at 8.
    """

    def __init__(self, lowest: float, octaves: int, bins_per_octave: int, margin: int = 25) -> None:
        q = 1 / math.tanh(math.log(2) / bins_per_octave)
        self._lowest, self._octaves = lowest, octaves
        self._reach = math.ceil(q / lowest / 2 * _FRAME_RATE)
        # The lowest band has 2 ** level samples a frame.
        self._level = math.ceil(math.log2(lowest * (1 + 3 * margin / q) / _FRAME_RATE))

        rate = _FRAME_RATE * 2.0**self._level
        hertz = lowest * 2 ** (np.arange(bins_per_octave)[:, None] / bins_per_octave)
        periods = hertz * np.arange(0, q / lowest / 2, 1 / rate)
        half = np.cos(np.pi * periods / q) ** 2 * (periods < q / 2)
        half[:, 0] /= 2
        half *= np.sqrt(q * RATE / hertz) / (2 * half.sum(axis=1, keepdims=True))
        turns = 2 * np.pi * periods
        self._kernels = np.hstack([half * np.cos(turns), half * np.sin(turns)], dtype=np.float32)

    def power_blocks(self, audio: Array) -> Iterator[Array]:
        """Powers in blocks (bins, frames), of a frame centred on every 160th sample from 0."""
        count = 1 + len(audio) // HOP
        for first in range(0, count, _STRETCH):
            frames = min(_STRETCH, count - first)
            # The FFT is circular, so the silence before a whole clip also serves after it.
            span = _fast_length(frames + self._reach * (1 if frames == count else 2))
            samples = excerpt(audio, (first - self._reach) * HOP, span * HOP)
            spectrum = np.fft.rfft(samples, norm="forward")
            spectrum = np.concatenate([spectrum, spectrum[-2:0:-1].conj()])
            bands = [self._band(spectrum, octave, frames) for octave in range(self._octaves)]
            for start in range(0, frames, _BLOCK):
                yield np.vstack([self._powers(band[:, start : start + _BLOCK]) for band in bands])

    def _band(self, spectrum: Array, octave: int, frames: int) -> Array:
        """The complex samples of an octave's band that lie under the kernels: (taps, frames)."""
        span, level = len(spectrum) // HOP, self._level + octave
        # A band narrower than the frame rate is sampled at every frame, with its taps spread out.
        hop, spread = 2 ** max(level, 0), 2 ** max(-level, 0)
        width = span * hop // spread
        # Bins are twice as wide at the top of the octave, so two thirds of the margin go there.
        bottom = self._lowest * 2**octave * span / _FRAME_RATE
        low = round(bottom - (width - bottom) / 3)
        band = np.zeros(span * hop, spectrum.dtype)
        gain = len(band) * 0.5 ** (octave / 2)
        band[:width] = spectrum.take(np.arange(low, low + width), mode="wrap") * gain
        # A sharp edge would ring on through the silence after a sound.
        edge = math.ceil(width * _FADE)
        rise, fall = np.hanning(2 * edge).astype(np.float32).reshape(2, edge)
        band[:edge] *= rise
        band[width - edge : width] *= fall
        samples = np.fft.ifft(np.roll(band, low))

        side = (self._kernels.shape[1] // 2 - 1) * spread
        needed = np.arange(-side, (frames - 1) * hop + side + 1) + self._reach * hop
        windows = sliding_window_view(samples.take(needed, mode="wrap"), 2 * side + 1)
        return windows[::hop, ::spread].T

    def _powers(self, band: Array) -> Array:
        """An octave's powers. Cosines are even and sines odd, so folding halves the product."""
        centre = len(band) // 2
        folded = np.empty((2, centre + 1, band.shape[1]), np.complex64)
        np.add(band[centre:], band[centre::-1], out=folded[0])
        np.subtract(band[centre:], band[centre::-1], out=folded[1])
        folded[1] *= -1j
        parts = self._kernels @ folded.reshape(-1, band.shape[1]).view(np.float32)
        parts *= parts
        return parts[:, ::2] + parts[:, 1::2]


def _fast_length(length: int) -> int:
    """The next length that is a small factor times a power of two, which suits the FFT."""
    return min(factor << (-(-length // factor) - 1).bit_length() for factor in (1, 3, 5, 9, 15))
