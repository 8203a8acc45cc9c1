"""Features from the opensmile package, an extra whose licence allows no commercial use."""

from functools import cache
from importlib import metadata, util
from typing import Any, ClassVar

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.samples import sixteen_bit
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.nodes.base import Feature


class Smile(Feature):
    """One of openSMILE's sets of features.

    Class attributes:
        feature_set: The set's name in ``opensmile.FeatureSet``.
        built_in: The library's own feature that comes nearest to it.
    """

    feature_set: ClassVar[str]
    built_in: ClassVar[str]

    def check(self) -> None:
        if util.find_spec("opensmile") is None:
            raise UserError(
                f"The features of {self.feature_set} need the opensmile package. Install it with "
                f"pip install opensmile, or use the built-in feature {self.built_in}."
            )

    def outside(self) -> str:
        self.check()
        return f"opensmile {metadata.version('opensmile')}"

    def run(self, level: str, audio: Array) -> Array:
        """Float32 (frames, values) at one of the levels in ``opensmile.FeatureLevel``."""
        # Left to itself, openSMILE gives NaN for under 60 ms, and wraps a sample of +1.0 to −1.
        signal = sixteen_bit(audio) / np.float32(32768)
        values = extractor(self.feature_set, level)(signal, RATE)[0]
        return np.ascontiguousarray(values.T, np.float32)


@cache
def extractor(feature_set: str, level: str) -> Any:
    """The ``opensmile.Smile`` of a set at a level."""
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel[level])
