"""Short-time power spectra, a block of frames at a time.

A block holds one frame in each column, so that later steps too run on many frames at once.
"""

from collections.abc import Iterator

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, excerpt

# Powers in a block, which should stay in the processor's cache.
_BLOCK = 100_000


class PowerSpectrum:
    """The squared magnitude of the DFT of windowed frames, in float32.

    Args:
        size: Of the DFT. A power of two, and at least the window's length.
        centre: Whether a frame first loses its mean.
        preemphasis: Applied within each frame, as in Kaldi.
        precision: Of the transform. With float32, bins 120 dB below the strongest are inexact.
    """

    def __init__(
        self,
        window: Array,
        size: int,
        centre: bool = False,
        preemphasis: float = 0.0,
        precision: type = np.float32,
    ) -> None:
        from paraling.dsp import fft

        self._window: Array = window.astype(precision)
        self._centre, self._preemphasis = centre, preemphasis
        self._tables, self._bins = fft.tables(size, precision), size // 2 + 1

    def blocks(
        self, audio: Array, count: int, hop: int = HOP, start: int = 0
    ) -> Iterator[tuple[Array, Array]]:
        """Of ``count`` frames, the first at sample ``start``, new arrays of powers and energies.

        Powers are (size / 2 + 1, frames), from 0 Hz upwards. A frame's energy is its sum of squares
        before pre-emphasis and the window.
        """
        from paraling.dsp.fft import LANES, power_spectra

        # With an odd number of tiles, the rows do not compete for the same lines of cache.
        step, overlap = (_BLOCK // self._bins // LANES | 1) * LANES, len(self._window) // hop
        for first in range(0, count, step):
            width = min(step, count - first)
            padded = -(-width // LANES) * LANES
            samples = excerpt(audio, start + first * hop, (padded + overlap) * hop)
            # Transposing before the frames overlap moves each sample once, not once for each frame.
            columns = samples.reshape(-1, hop).T.astype(np.float32, order="C")
            out = np.empty((1 + self._bins, padded), np.float32)
            power_spectra(columns, self._window, self._centre, self._preemphasis, self._tables, out)
            yield out[1:, :width], out[0, :width]
