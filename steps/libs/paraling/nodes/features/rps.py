"""Relative phase shifts, in the DCT-mel-RPS form (Aholab, section 3)."""

import logging
from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.harmonics import phase_steps
from paraling.dsp.mel import dct_matrix, mel_bank
from paraling.dsp.stretches import with_deltas_inside
from paraling.nodes.base import Feature
from paraling.nodes.features._settings import DeltaWidth

log = logging.getLogger(__name__)

_BINS = 257
_BLOCK = 4096  # frames


class Rps(Feature):
    """Relative phases of the harmonics, with Δ and ΔΔ: 63 values for each voiced frame.

    The inputs are audio and its pitch. A frame holds the DCT of the mel-filtered steps in phase
    from one harmonic to the next, their mean, and then the derivatives. A clip with no voiced
    frame gets one frame of zeros.
    """

    takes = ("audio", "frames")
    yields = "frames"
    expects = ("", "pitch")

    filters: int = Field(
        48,
        ge=2,
        le=100,
        description="The steps in phase from one harmonic to the next are averaged within this "
        "many mel bands.",
    )
    coefficients: int = Field(
        20,
        ge=1,
        le=100,
        description="This many coefficients of the bands' cosine transform are kept, from the "
        "zeroth upwards.",
    )
    delta_width: DeltaWidth = 2

    @model_validator(mode="after")
    def _enough_filters(self) -> Self:
        if self.coefficients > self.filters:
            raise ValueError(f"{self.coefficients} coefficients need at least as many filters")
        return self

    def dimension(self) -> int:
        return 3 * (self.coefficients + 1)

    def extract(self, audio: Array, pitch: Array) -> Array:
        f0 = pitch[:, 0] / np.float64(RATE)
        voiced = f0 > 0
        frames = np.flatnonzero(voiced)
        if not len(frames):
            log.info("no voiced frame, so one frame of zeros")
            return np.zeros((1, self.dimension()), np.float32)
        signal = audio - np.float32(audio.mean(dtype=np.float64))
        static = []
        for block in np.split(frames, range(_BLOCK, len(frames), _BLOCK)):
            curves, slopes = phase_steps(signal, block * HOP + WINDOW // 2, f0[block], _BINS)
            cepstra = curves @ _to_cepstra(self.filters, self.coefficients)
            static.append(np.column_stack([cepstra, slopes]))
        return with_deltas_inside(np.vstack(static), voiced, self.delta_width)


@cache
def _to_cepstra(filters: int, coefficients: int) -> Array:
    """Filter bank and DCT as one matrix. Each filter takes a weighted mean, so gives radians."""
    bank = mel_bank(filters, _BINS)
    bank = bank / bank.sum(axis=1, keepdims=True)
    return (dct_matrix(coefficients, filters) @ bank).T.astype(np.float32)
