"""Mel-frequency cepstral coefficients (Szeged's frame features; Aholab, section 2.1)."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.deltas import with_deltas
from paraling.dsp.fbank import log_energies
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.mel import dct_matrix
from paraling.nodes.base import Feature
from paraling.nodes.features._settings import Deltas, DeltaWidth, MelFilters, Preemphasis


class Mfcc(Feature):
    """Mel cepstra with Δ and ΔΔ, as Kaldi's compute-mfcc-feats and add-deltas without dither.

    A frame holds the log energy, if asked for, then c1 upwards, then the derivatives of these.
    """

    yields = "frames"
    frame_shift = HOP / RATE

    cepstra: int = Field(
        12, ge=1, le=99, description="This many cepstral coefficients are kept, from c1 upwards."
    )
    energy: bool = Field(
        True,
        description="If true, each frame starts with its log energy, which takes the place of c0.",
    )
    filters: MelFilters = 23
    preemphasis: Preemphasis = 0.97
    lifter: float = Field(
        22,
        ge=0,
        le=1000,
        description="The higher coefficients are scaled up by a sine lifter of this length, as in "
        "Kaldi. Use 0 to leave them as they are.",
    )
    deltas: Deltas = 2
    delta_width: DeltaWidth = 2

    @model_validator(mode="after")
    def _enough_filters(self) -> Self:
        if self.cepstra >= self.filters:
            raise ValueError(f"{self.cepstra} cepstra need at least {self.cepstra + 1} filters")
        return self

    def dimension(self) -> int:
        return (self.energy + self.cepstra) * (1 + self.deltas)

    def extract(self, audio: Array) -> Array:
        energies = log_energies(audio, self.filters, self.preemphasis)
        matrix = _to_cepstra(self.cepstra, self.filters, self.lifter, self.energy)
        return with_deltas(energies.T @ matrix, self.deltas, self.delta_width)


@cache
def _to_cepstra(cepstra: int, filters: int, lifter: float, energy: bool) -> Array:
    """The matrix that takes the log energies of a frame and its bands to the static values."""
    matrix = np.zeros((1 + filters, 1 + cepstra), np.float32)
    matrix[0, 0] = 1
    matrix[1:, 1:] = dct_matrix(1 + cepstra, filters)[1:].T
    if lifter:
        matrix *= 1 + lifter / 2 * np.sin(np.pi * np.arange(1 + cepstra) / lifter)
    return matrix if energy else matrix[:, 1:].copy()
