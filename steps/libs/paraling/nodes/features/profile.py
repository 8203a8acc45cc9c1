"""What a saved model must know of each training clip."""

import numpy as np

from paraling.arrays import Array
from paraling.corpus import copies
from paraling.dsp.traits import Traits, measure
from paraling.nodes.base import Feature


class Profile(Feature):
    """A clip's length, pauses, bandwidth and steadiness, and the sketch that finds its copies.

    Every run extracts it. From it a saved model learns which clips to decline, how to cut long
    recordings, and which recordings it was trained on.
    """

    yields = "vector"

    def value_names(self) -> tuple[str, ...]:
        return *Traits._fields, *(f"sketch_{k + 1}" for k in range(copies.SIZE))

    def extract(self, audio: Array) -> Array:
        return np.concatenate([measure(audio), copies.sketch(audio)], dtype=np.float32)
