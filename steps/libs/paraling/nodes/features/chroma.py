"""The chroma vector, or pitch class profile (Aholab, section 5.1)."""

from functools import lru_cache

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.stft import HERTZ, power_blocks
from paraling.dsp.tuning import C1, CLASSES, estimate_tuning
from paraling.nodes.base import Feature

# The spectrogram takes 25 MB a minute, so that of a longer clip is computed twice and never held.
_HELD_SAMPLES = 10 * 60 * RATE
_CENTRE_HZ = 880
_WIDTH_OCTAVES = 2


class Chroma(Feature):
    """Power in the 12 pitch classes from C, the largest scaled to 1, as librosa's chroma_stft."""

    yields = "frames"
    frame_shift = HOP / RATE

    tuning: float | None = Field(
        None,
        ge=-0.5,
        le=0.5,
        description="The notes are tuned this many semitones above A = 440 Hz. With null, the "
        "tuning is estimated for each clip.",
    )

    def dimension(self) -> int:
        return CLASSES

    def extract(self, audio: Array) -> Array:
        held = list(power_blocks(audio)) if len(audio) <= _HELD_SAMPLES else []
        tuning = self.tuning
        if tuning is None:
            tuning = estimate_tuning(held or power_blocks(audio), CLASSES)
        chroma = np.hstack([_bank(tuning) @ power for power in held or power_blocks(audio)])
        chroma /= np.maximum(chroma.max(axis=0), np.finfo(np.float32).tiny)
        return chroma.T.copy()


@lru_cache(maxsize=128)
def _bank(tuning: float) -> Array:
    """Weights (12, bins): a Gaussian about each note, under a wide one that favours the middle."""
    # The bin at 0 Hz has no pitch, and stands an octave and a half below the next.
    hertz = np.maximum(HERTZ, HERTZ[1] / 2**1.5)
    notes = CLASSES * np.log2(hertz / C1) - tuning
    widths = np.maximum(np.diff(notes, append=notes[-1]), 1)
    distances = (notes - np.arange(CLASSES)[:, None] + CLASSES / 2) % CLASSES - CLASSES / 2
    weights = np.exp(-2 * (distances / widths) ** 2)
    weights /= np.linalg.norm(weights, axis=0)
    octaves = np.log2(hertz / _CENTRE_HZ) - tuning / CLASSES
    weights *= np.exp(-0.5 * (octaves / _WIDTH_OCTAVES) ** 2)
    # Tails this far down add nothing, and products with them are subnormal, which is slow.
    return np.where(weights > 1e-15, weights, 0).astype(np.float32)
