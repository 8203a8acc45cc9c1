"""Trimming the silence around a sound, and setting its level."""

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.nodes.base import Feature

_BLOCK = RATE // 500
_WINDOW = 16
"""Power is measured every 2 ms, in windows of this many blocks."""

_STEADY_BLOCKS, _STEADY_DB = 150, 6
"""An end of the clip is steady if its power stays within so many dB for so many blocks."""

_MARGIN_DB, _BACKGROUND_DB = 3, 15
"""A steady end is background if it lies so far below the peak. A sound passes it by the margin."""


class Level(Feature):
    """The clip without the silence at its ends, at a fixed level.

    The sound runs from the first to the last moment within ``range_db`` of its peak. A steady
    background at either end is cut too, though it be louder than that. Pauses inside the sound
    stay. So later features ignore the gain of a recording and how loosely it was cut.
    """

    yields = "audio"

    range_db: float = Field(
        35, ge=10, le=200, description="Each end is cut while it lies this many dB below the peak."
    )
    normalise: bool = Field(
        True, description="The level is set. Turn this off for calibrated recordings."
    )
    peak_db: float = Field(
        -20, ge=-60, le=-10, description="The loudest 32 ms get this level, in dBFS."
    )
    dither_db: float = Field(
        -85,
        ge=-200,
        le=-20,
        description="White noise of this level, in dBFS, hides digital silence.",
    )

    def extract(self, audio: Array) -> Array:
        sound = np.trim_zeros(audio)
        if not len(sound) or sound.min() == sound.max():
            return np.zeros_like(audio)
        sound = sound - np.median(sound)  # An offset would look like a step at each end.
        powers = _powers(sound)
        peak = powers.max()
        relative = powers / peak
        # Each end is cut at the inner edge of its first loud window, so no padding gets in.
        first = self._onset(relative)
        last = len(powers) - _WINDOW - self._onset(relative[::-1])
        sound = sound[max(min(first, last), 0) * _BLOCK : (max(first, last) + 1) * _BLOCK]
        gain = np.sqrt(_ratio(self.peak_db) / max(peak, 1e-30)) if self.normalise else 1
        levelled = np.random.default_rng(0).standard_normal(len(sound), np.float32)
        levelled *= _ratio(self.dither_db) ** 0.5
        levelled += (sound - sound.mean()) * np.float32(gain)
        return levelled

    def _onset(self, powers: Array) -> int:
        """The first window that is loud and follows all steady background. The peak power is 1."""
        loud = powers > _ratio(-self.range_db)
        onset = int(loud.argmax())
        while len(rest := powers[onset + _WINDOW :]) > _STEADY_BLOCKS:
            low, high = rest[:_STEADY_BLOCKS].min(), rest[:_STEADY_BLOCKS].max()
            above = loud[onset + _WINDOW :] & (rest > high * _ratio(_MARGIN_DB))
            if high > min(low * _ratio(_STEADY_DB), _ratio(-_BACKGROUND_DB)) or not above.any():
                break
            onset += _WINDOW + int(above.argmax())
        return onset


def _powers(sound: Array) -> Array:
    """The variance in every window that overlaps the sound. Window n ends with block n."""
    blocks = np.pad(sound, (0, _BLOCK - len(sound) % _BLOCK)).reshape(-1, _BLOCK)
    means = blocks.mean(axis=1, dtype=np.float64)
    squares = np.einsum("ij,ij->i", blocks, blocks, dtype=np.float64) / _BLOCK
    window = np.full(_WINDOW, 1 / _WINDOW)
    return np.convolve(squares, window) - np.convolve(means, window) ** 2


def _ratio(decibels: float) -> float:
    return float(10 ** (decibels / 10))
