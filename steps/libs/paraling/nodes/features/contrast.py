"""Octave-based spectral contrast (Aholab, section 5.3; Jiang and others, 2002)."""

from functools import cache
from itertools import pairwise

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.stft import HERTZ, power_blocks
from paraling.nodes.base import Feature

_OCTAVE_EDGES_HZ = 200 * 2 ** np.arange(6)
_FLOOR = 1e-10
_RANGE_DB = 80


class Contrast(Feature):
    """Peak over valley in 7 bands split at the octaves of 200 Hz, as librosa's spectral_contrast.

    As there, a value is 10·log10 of a ratio of magnitudes: half the ratio in decibels.
    """

    yields = "frames"
    frame_shift = HOP / RATE

    quantile: float = Field(
        0.02,
        gt=0,
        le=0.5,
        description="A band's peak is the mean of this share of its bins, the strongest, and its "
        "valley is the mean of as many of the weakest.",
    )

    def dimension(self) -> int:
        return 1 + len(_OCTAVE_EDGES_HZ)

    def extract(self, audio: Array) -> Array:
        bands = _bands(self.quantile)
        blocks = [
            np.array([_extremes(power[bins], count) for bins, count in bands])
            for power in power_blocks(audio, precision=np.float64)  # Valleys can be very deep.
        ]
        levels = 10 * np.log10(np.maximum(np.concatenate(blocks, axis=2).T, _FLOOR))
        levels = np.maximum(levels, levels.max(axis=(0, 2), keepdims=True) - _RANGE_DB)
        return np.ascontiguousarray(levels[:, 1] - levels[:, 0])


@cache
def _bands(quantile: float) -> list[tuple[slice, int]]:
    """Each band's bins, and how many of them make its peak or its valley."""
    edges = [0, *(np.searchsorted(HERTZ, _OCTAVE_EDGES_HZ) - 1).tolist(), len(HERTZ)]
    # librosa counts the bin on a band's upper edge, though it gives that bin to the next band.
    return [
        (slice(low, high), max(1, round(quantile * len(HERTZ[low : high + 1]))))
        for low, high in pairwise(edges)
    ]


def _extremes(power: Array, count: int) -> Array:
    """The mean magnitude of the ``count`` weakest bins of each frame, then of the strongest."""
    ranked = power.T.copy()
    ranked.sort()
    return np.sqrt([ranked[:, :count], ranked[:, -count:]]).mean(axis=2)
