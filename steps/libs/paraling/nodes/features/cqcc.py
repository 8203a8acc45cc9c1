"""Constant-Q cepstral coefficients (Aholab, section 2.2; Todisco, Delgado and Evans, 2016)."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.constant_q import ConstantQ
from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.mel import dct_matrix
from paraling.nodes.base import Feature
from paraling.nodes.features._settings import Deltas, DeltaWidth


class Cqcc(Feature):
    """Cepstra of the constant-Q log power, resampled to a linear axis, with Δ and ΔΔ."""

    yields = "frames"
    frame_shift = HOP / RATE

    cepstra: int = Field(
        30, ge=1, le=120, description="This many cepstral coefficients are kept, from c0 upwards."
    )
    octaves: int = Field(
        9,
        ge=2,
        le=10,
        description="The spectrum spans this many octaves below 8 kHz. For example, 9 octaves "
        "start at 15.625 Hz.",
    )
    bins_per_octave: int = Field(
        96,
        ge=24,
        le=192,
        description="Each octave has this many frequency bins. More bins resolve frequency more "
        "finely, and time less so.",
    )
    first_octave_samples: int = Field(
        16,
        ge=2,
        le=96,
        description="The spectrum is resampled to evenly spaced frequencies, of which this many "
        "lie in the lowest octave.",
    )
    floor_db: float = Field(
        -120,
        ge=-200,
        le=0,
        description="A power of this level, in dB from full scale, is added to every bin so that "
        "silence has a logarithm. The rounding noise of 16-bit audio lies at −99 dB.",
    )
    deltas: Deltas = 2
    delta_width: DeltaWidth = 3

    @model_validator(mode="after")
    def _enough_points(self) -> Self:
        points = len(_linear_axis(self))
        if self.cepstra > points:
            raise ValueError(f"these octaves and samples give at most {points} cepstra")
        return self

    def dimension(self) -> int:
        return self.cepstra * (1 + self.deltas)

    def extract(self, audio: Array) -> Array:
        transform, matrix = _analysis(self)
        floor = 10 ** (self.floor_db / 10)
        blocks = [matrix @ np.log(power + floor) for power in transform.power_blocks(audio)]
        return with_deltas(np.hstack(blocks).T, self.deltas, self.delta_width)


def _linear_axis(node: Cqcc) -> Array:
    """Evenly spaced frequencies from the first bin to the last, as fractional bin numbers."""
    highest = 2 ** (node.octaves - 1 / node.bins_per_octave)
    return node.bins_per_octave * np.log2(np.arange(1, highest, 1 / node.first_octave_samples))


@cache
def _analysis(node: Cqcc) -> tuple[ConstantQ, Array]:
    """The transform, and linear interpolation followed by the DCT as one matrix (cepstra, bins)."""
    axis, bins = _linear_axis(node), node.octaves * node.bins_per_octave
    below, share = axis.astype(int), axis % 1
    matrix = [
        np.bincount(below, row * (1 - share), bins) + np.bincount(below + 1, row * share, bins)
        for row in dct_matrix(node.cepstra, len(axis))
    ]
    lowest = RATE / 2 / 2**node.octaves
    return ConstantQ(lowest, node.octaves, node.bins_per_octave), np.array(matrix, np.float32)
