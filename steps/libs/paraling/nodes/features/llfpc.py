"""Long-term log-filter power coefficients (Aholab, section 4.1)."""

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.deltas import with_deltas
from paraling.dsp.fbank import log_energies
from paraling.dsp.moments import six_statistics
from paraling.nodes.base import Feature


class Llfpc(Feature):
    """Six statistics over the clip of each log mel energy, of its Δ and of its ΔΔ.

    They are the mean, variance, minimum, range, skewness and excess kurtosis.
    """

    yields = "vector"

    filters: int = Field(18, ge=3, le=100, description="Mel filters from 20 Hz to 8 kHz.")
    preemphasis: float = Field(0.97, ge=0, le=1, description="Pre-emphasis coefficient.")
    delta_width: int = Field(2, ge=1, le=10, description="Frames on each side of a derivative.")

    def extract(self, audio: Array) -> Array:
        bands = log_energies(audio, self.filters, self.preemphasis)[1:].T
        return six_statistics(with_deltas(bands, width=self.delta_width)).astype(np.float32)
