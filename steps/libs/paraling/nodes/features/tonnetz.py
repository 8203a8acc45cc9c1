"""The tonal centroid (Aholab, section 5.2; Harte, Sandler and Gasser, 2006)."""

from functools import lru_cache

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.constant_q import ConstantQ
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.stft import SIZE, power_blocks
from paraling.dsp.tuning import C1, CLASSES, estimate_tuning
from paraling.nodes.base import Feature

_OCTAVES = 7
_BINS_PER_CLASS = 3
_BINS_PER_OCTAVE = CLASSES * _BINS_PER_CLASS
# The radius of each circle, and the angle that a semitone turns on it.
_CIRCLES = ((1.0, 7 * np.pi / 6), (1.0, 3 * np.pi / 2), (0.5, 2 * np.pi / 3))
# A frame this far below the loudest holds only rounding error, and is put at the origin.
_SILENCE = 1e-5


class Tonnetz(Feature):
    """The centroid of the constant-Q chroma in tonal space, as librosa's tonnetz.

    A frame holds a sine and a cosine on the circles of fifths, minor thirds and major thirds.
    """

    yields = "frames"
    frame_shift = HOP / RATE

    tuning: float | None = Field(
        None,
        ge=-0.5,
        le=0.5,
        description="The notes are tuned this many thirds of a semitone above A = 440 Hz. With "
        "null, the tuning is estimated for each clip.",
    )

    def dimension(self) -> int:
        return 2 * len(_CIRCLES)

    def extract(self, audio: Array) -> Array:
        tuning = self.tuning
        if tuning is None:
            magnitudes = map(np.sqrt, power_blocks(audio, hop=SIZE // 4))
            tuning = estimate_tuning(magnitudes, _BINS_PER_OCTAVE)
        blocks = _transform(tuning).power_blocks(audio)
        sums = np.vstack([np.sqrt(power).T @ _PLACES for power in blocks])
        total = sums[:, :1]
        return sums[:, 1:] / np.where(total > _SILENCE * total.max(), total, np.inf)


@lru_cache(maxsize=128)
def _transform(tuning: float) -> ConstantQ:
    return ConstantQ(C1 * 2 ** (tuning / _BINS_PER_OCTAVE), _OCTAVES, _BINS_PER_OCTAVE, margin=8)


def _places() -> Array:
    """For each constant-Q bin, a 1 that sums the weights, then where its nearest note lies."""
    notes = np.round(np.arange(_OCTAVES * _BINS_PER_OCTAVE) / _BINS_PER_CLASS)
    axes = [radius * wave(angle * notes) for radius, angle in _CIRCLES for wave in (np.sin, np.cos)]
    return np.stack([np.ones_like(notes), *axes], axis=1, dtype=np.float32)


_PLACES = _places()
