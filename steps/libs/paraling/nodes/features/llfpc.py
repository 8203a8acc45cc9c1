"""Long-term log-filter power coefficients (Aholab, section 4.1)."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.deltas import with_deltas
from paraling.dsp.fbank import log_energies
from paraling.dsp.moments import six_statistics, statistic_names
from paraling.nodes.base import Feature
from paraling.nodes.features._settings import DeltaWidth, MelFilters, Preemphasis


class Llfpc(Feature):
    """Six statistics over the clip of each log mel energy, of its Δ and of its ΔΔ.

    They are the mean, variance, minimum, range, skewness and excess kurtosis.
    """

    yields = "vector"

    filters: MelFilters = 18
    preemphasis: Preemphasis = 0.97
    delta_width: DeltaWidth = 2

    def value_names(self) -> tuple[str, ...]:
        return statistic_names(f"log_mel{k + 1}" for k in range(self.filters))

    def extract(self, audio: Array) -> Array:
        bands = log_energies(audio, self.filters, self.preemphasis)[1:].T
        return six_statistics(with_deltas(bands, width=self.delta_width)).astype(np.float32)
