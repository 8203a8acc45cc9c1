"""Pitch classes, and how far a clip's partials lie from those of A = 440 Hz."""

from collections.abc import Iterable

import numpy as np

from paraling.arrays import Array
from paraling.dsp.stft import HERTZ

CLASSES = 12
C1 = 440 * 2 ** (-45 / CLASSES)
"""The lowest C of a piano, in Hz."""

_LOW, _HIGH = (int(edge) for edge in np.searchsorted(HERTZ, [150, 4000]))
_PEAK_SHARE = 0.1
_STEPS = 100


def estimate_tuning(blocks: Iterable[Array], bins_per_octave: int) -> float:
    """The commonest offset of strong peaks from the bins, as librosa's ``estimate_tuning``.

    Args:
        blocks: A clip's spectrogram of powers or magnitudes, as ``stft.power_blocks`` lays it out.

    Returns:
        A fraction of a bin, in hundredths from −0.5 to 0.49. It is 0 if there is no peak.
    """
    peaks = [_peaks(block, bins_per_octave) for block in blocks]
    steps, heights = (np.concatenate(column) for column in zip(*peaks, strict=True))
    if not len(steps):
        return 0.0
    # The upper of two middle values selects the same peaks as their mean.
    median = np.partition(heights, len(heights) // 2)[len(heights) // 2]
    return int(np.bincount(steps[heights >= median]).argmax()) / _STEPS - 0.5


def _peaks(block: Array, bins_per_octave: int) -> tuple[Array, Array]:
    """Each peak's offset, in hundredths of a bin above −0.5, and its height, from a parabola."""
    width = block.shape[1]
    values = block[_LOW - 1 : _HIGH + 1].ravel()
    strong = np.flatnonzero(block[_LOW:_HIGH] > _PEAK_SHARE * block.max(axis=0))
    below, top, above = values[strong], values[strong + width], values[strong + 2 * width]
    peaks = np.flatnonzero((top > below) & (top >= above))
    top = top[peaks].astype(np.float64)
    rise, fall = top - below[peaks], top - above[peaks]
    shift = (rise - fall) / (2 * (rise + fall))
    hertz = (_LOW + strong[peaks] // width + shift) * HERTZ[1]
    steps = np.floor((bins_per_octave * np.log2(hertz / C1) + 0.5) * _STEPS) % _STEPS
    return steps.astype(np.uint8), (top + (rise - fall) * shift / 4).astype(np.float32)
