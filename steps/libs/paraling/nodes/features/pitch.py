"""The one pitch tracker, for every feature that needs F0."""

import logging
from typing import Self

from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.nodes.base import Feature

log = logging.getLogger(__name__)


class Pitch(Feature):
    """F0 in Hz, 0 if unvoiced, and voicing strength, by Praat's autocorrelation method.

    The default range takes in low male voices, children and infant-directed speech.
    """

    yields = "frames"
    frame_shift = HOP / RATE
    provides = "pitch"

    floor: float = Field(
        60,
        ge=20,
        le=500,
        description="This is the lowest F0 that is looked for, in Hz. Lower it for creak or "
        "snores.",
    )
    ceiling: float = Field(
        1000, ge=100, le=1600, description="This is the highest F0 that is looked for, in Hz."
    )
    voicing_threshold: float = Field(
        0.45,
        gt=0,
        lt=1,
        description="A frame is voiced if it correlates with itself one period later by about "
        "this much or more. Lower it to find F0 in hoarse voices.",
    )
    silence_threshold: float = Field(
        0.03,
        ge=1e-6,
        lt=1,
        description="A frame is unvoiced if its amplitude is below about this share of the clip's "
        "peak. Lower it if a loud bang hides quiet speech.",
    )

    @model_validator(mode="after")
    def _has_range(self) -> Self:
        if self.floor >= self.ceiling:
            raise ValueError(f"the floor, {self.floor:g} Hz, must lie below the ceiling")
        return self

    def value_names(self) -> tuple[str, ...]:
        return ("f0_hz", "voicing_strength")

    def extract(self, audio: Array) -> Array:
        # Planning should not wait for numba.
        from paraling.dsp.pitch import track

        pitch = track(
            audio, self.floor, self.ceiling, self.voicing_threshold, self.silence_threshold
        )
        if not pitch[:, 0].any():
            log.info("no voiced frame")
        return pitch
