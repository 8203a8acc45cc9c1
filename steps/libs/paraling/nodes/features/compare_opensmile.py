"""The ComParE 2016 set from openSMILE itself, whose licence allows no commercial use."""

from functools import cache
from importlib import metadata, util
from typing import Any, Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.compare.samples import sixteen_bit
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.nodes.base import Feature, Form


class CompareOpensmile(Feature):
    """ComParE 2016 from the opensmile package, an extra with a non-commercial licence."""

    level: Literal["functionals", "descriptors"] = Field(
        "functionals", description="6373 values a clip, or 130 a frame as in compare_lld."
    )

    @property
    def yields(self) -> Form:  # type: ignore[override]
        return "vector" if self.level == "functionals" else "frames"

    def check(self) -> None:
        if util.find_spec("opensmile") is None:
            raise UserError(
                "The feature compare_opensmile needs the opensmile package. Install it with "
                "pip install opensmile, or use the built-in feature compare."
            )

    def outside(self) -> str:
        self.check()
        return f"opensmile {metadata.version('opensmile')}"

    def extract(self, audio: Array) -> Array:
        # Left to itself, openSMILE gives NaN for under 60 ms, and wraps a sample of +1.0 to −1.
        signal = sixteen_bit(audio) / np.float32(32768)
        if self.level == "functionals":
            return _run("Functionals", signal)[0]
        static = _run("LowLevelDescriptors", signal)
        return np.hstack([static, _run("LowLevelDescriptors_Deltas", signal)[: len(static)]])


def _run(level: str, signal: Array) -> Array:
    """Float32 (frames, values) at one of openSMILE's feature levels."""
    return np.ascontiguousarray(_extractor(level)(signal, RATE)[0].T, np.float32)


@cache
def _extractor(level: str) -> Any:
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel[level])
