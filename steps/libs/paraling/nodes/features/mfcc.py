"""Mel-frequency cepstral coefficients (Szeged's frame features; Aholab, section 2.1)."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.deltas import with_deltas
from paraling.dsp.fbank import log_energies
from paraling.dsp.mel import dct_matrix
from paraling.nodes.base import Feature


class Mfcc(Feature):
    """Mel cepstra with Δ and ΔΔ, as Kaldi's compute-mfcc-feats and add-deltas without dither.

    A frame holds the log energy, if asked for, then c1 upwards, then the derivatives of these.
    """

    yields = "frames"

    cepstra: int = Field(12, ge=1, le=99, description="Coefficients kept, from c1 upwards.")
    energy: bool = Field(True, description="Put the frame's log energy in the place of c0.")
    filters: int = Field(23, ge=3, le=100, description="Mel filters from 20 Hz to 8 kHz.")
    preemphasis: float = Field(0.97, ge=0, le=1, description="Pre-emphasis coefficient.")
    lifter: float = Field(22, ge=0, le=1000, description="Length of the sine lifter; 0 for none.")
    deltas: int = Field(2, ge=0, le=3, description="Orders of derivative appended.")
    delta_width: int = Field(2, ge=1, le=10, description="Frames on each side of a derivative.")

    @model_validator(mode="after")
    def _enough_filters(self) -> Self:
        if self.cepstra >= self.filters:
            raise ValueError(f"{self.cepstra} cepstra need at least {self.cepstra + 1} filters")
        return self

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
