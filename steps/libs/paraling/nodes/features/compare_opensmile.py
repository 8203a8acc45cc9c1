"""The ComParE 2016 set from openSMILE itself, whose licence allows no commercial use."""

import logging
from functools import cache
from importlib import metadata, util
from typing import Any

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.nodes.base import Feature

log = logging.getLogger(__name__)

SHORTEST = RATE // 10
"""Samples. openSMILE gives NaN for a clip that does not fill its 60 ms window."""

LOUDEST = 32767 / 32768
"""openSMILE casts to 16 bits, so a sample of +1.0 would wrap round to −1."""


class CompareOpensmile(Feature):
    """The 6373 ComParE 2016 functionals from the opensmile package (non-commercial licence)."""

    yields = "vector"

    def check(self) -> None:
        if util.find_spec("opensmile") is None:
            raise UserError(
                "The feature compare_opensmile needs the opensmile package. Install it with "
                "pip install 'paraling[opensmile]', or use the built-in feature compare."
            )

    def outside(self) -> str:
        self.check()
        return f"opensmile {metadata.version('opensmile')}"

    def extract(self, audio: Array) -> Array:
        if len(audio) < SHORTEST:
            log.info("shorter than 100 ms, so padded with silence")
            audio = np.pad(audio, (0, SHORTEST - len(audio)))
        return _extractor()(np.clip(audio, -1, LOUDEST), RATE).ravel().astype(np.float32)


@cache
def _extractor() -> Any:
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.Functionals)
