"""Spectro-temporal modulation, after the cortical model of Chi, Ru and Shamma (2005)."""

from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.fbank import log_energies
from paraling.dsp.grid import HOP, RATE
from paraling.nodes.base import Feature

BANDS, REGIONS = 64, 8
RATES = (0, 2, 4, 8, 16, 32)
"""Temporal modulations, in Hz."""

SCALES = (0, 2, 4, 8, 16, 25.6)
"""Spectral modulations, in cycles across the mel bands."""

_SIGNED_SCALES = (*(-scale for scale in SCALES[:0:-1]), *SCALES)
_REACH, _STRIDE, _BLOCK = 48, 2, 256


class Modulation(Feature):
    """How strongly each region of the log mel spectrum ripples, at each rate, scale and direction.

    Complex Gabor filters run along time and across bands. Their outputs' magnitudes are averaged
    within 8 regions of frequency, and give a mean and a deviation over the clip: (2, 61, 8). Frames
    count by loudness, so pauses and padding count for little, and the level does not count at all.
    """

    yields = "vector"

    range_db: float = Field(
        80,
        ge=10,
        le=200,
        description="Whatever lies more than this many dB below the peak of the clip's "
        "spectrogram is raised to that level.",
    )
    loudness: float = Field(
        0.3,
        ge=0,
        le=1,
        description="Each frame is weighted by its energy raised to this power. With 0, pauses "
        "count as much as speech.",
    )

    def value_names(self) -> tuple[str, ...]:
        filters = [pair for pair in product(RATES, _SIGNED_SCALES) if pair >= (0, 0)]
        return tuple(
            f"rate{rate}_scale{scale}_region{region + 1}_{statistic}".replace("-", "_minus")
            for statistic, (rate, scale), region in product(("mean", "sd"), filters, range(REGIONS))
        )

    def extract(self, audio: Array) -> Array:
        spectrum = log_energies(audio, BANDS, preemphasis=0.0)[1:]
        spectrum = np.maximum(spectrum - spectrum.max(), -self.range_db * np.log(10) / 10)
        weights = np.exp(spectrum[:, ::_STRIDE]).sum(axis=0, dtype=np.float64) ** self.loudness
        weights /= weights.sum()
        padded = np.pad(spectrum.astype(np.float32), ((0, 0), (_REACH, _REACH)), mode="edge")
        windows = sliding_window_view(padded, 2 * _REACH + 1, axis=1)[:, ::_STRIDE].swapaxes(0, 1)
        mean = square = np.zeros(1)
        for start in range(0, len(weights), _BLOCK):
            block = slice(start, start + _BLOCK)
            strengths = _strengths(windows[block]).astype(np.float64)
            mean = mean + weights[block] @ strengths
            square = square + weights[block] @ strengths**2
        return np.concatenate([mean, np.sqrt(np.maximum(square - mean**2, 0))], dtype=np.float32)


def _strengths(windows: Array) -> Array:
    """From (frames, bands, taps) to (frames, filters × regions)."""
    along_time, across_bands = _filters()
    by_rate = (windows.reshape(-1, windows.shape[2]) @ along_time).view(np.complex64)
    by_rate = by_rate.reshape(len(windows), BANDS, -1).swapaxes(1, 2).reshape(-1, BANDS)
    outputs = np.abs(by_rate @ across_bands).reshape(-1, BANDS // _STRIDE // REGIONS)
    regions = outputs @ np.full(outputs.shape[1], 1 / outputs.shape[1], np.float32)
    # A ripple that stands still has no direction, so rate 0 needs no negative scales.
    return regions.reshape(len(windows), -1)[:, (len(SCALES) - 1) * REGIONS :]


@cache
def _filters() -> tuple[Array, Array]:
    """Taps (taps, rates × 2), real beside imaginary, and weights (bands, scales × places)."""
    taps = np.arange(-_REACH, _REACH + 1) * HOP / RATE
    along_time = np.stack([_gabor(taps, rate, 1.0) for rate in RATES], axis=1)
    distances = (np.arange(BANDS) - np.arange(0.5, BANDS, _STRIDE)[:, None]) / BANDS
    across_bands = np.concatenate([_gabor(distances, scale, 0.8) for scale in _SIGNED_SCALES]).T
    return along_time.astype(np.complex64).view(np.float32), across_bands.astype(np.complex64)


def _gabor(offsets: Array, frequency: float, narrowest: float) -> Array:
    """Filters along the last axis, with a bandwidth of 0.4 of the frequency but at least
    ``narrowest``. At frequency 0 they smooth; otherwise they ignore a constant."""
    envelope = np.exp(-2 * (np.pi * max(0.4 * abs(frequency), narrowest) * offsets) ** 2)
    envelope /= envelope.sum(axis=-1, keepdims=True)
    wave = np.exp(2j * np.pi * frequency * offsets)
    return envelope * (wave - bool(frequency) * (envelope * wave).sum(axis=-1, keepdims=True))
