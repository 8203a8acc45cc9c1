"""The vowels over which voice quality and prosody are measured (Aholab, sections 4.2 and 4.3)."""

import logging

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.vowels import detect
from paraling.nodes.base import Feature

log = logging.getLogger(__name__)


class Vowels(Feature):
    """1 in the frames of a vowel and 0 elsewhere, from audio and its pitch.

    An acoustic detector stands in for the paper's phone recogniser. Every vowel frame is voiced.
    """

    takes = ("audio", "frames")
    yields = "frames"
    frame_shift = HOP / RATE
    provides = "vowels"
    expects = ("", "pitch")

    threshold: float = Field(
        0.5,
        gt=0,
        lt=1,
        description="A voiced frame lies in a vowel if the detector gives that a higher "
        "probability than this. Raise it to keep only the clearest vowels.",
    )
    min_frames: int = Field(
        3, ge=1, le=100, description="A vowel lasts at least this many frames of 10 ms."
    )

    def value_names(self) -> tuple[str, ...]:
        return ("vowel",)

    def extract(self, audio: Array, pitch: Array) -> Array:
        vowel = detect(audio, pitch, self.threshold, self.min_frames)
        if not vowel.any():
            log.info("no vowel")
        return vowel.astype(np.float32)[:, None]
