"""The named measures of a clinical voice report."""

import logging
import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.nodes.base import Feature

log = logging.getLogger(__name__)

MEASURES = (
    "f0_median_hz", "f0_mean_hz", "f0_sd_hz", "f0_sd_semitones", "f0_p10_hz", "f0_p90_hz",
    "jitter_local_percent", "jitter_local_us", "jitter_rap_percent", "jitter_ppq5_percent",
    "shimmer_local_percent", "shimmer_local_db",
    "shimmer_apq3_percent", "shimmer_apq5_percent", "shimmer_apq11_percent",
    "hnr_db", "cpps_db",
    "f1_mean_hz", "f2_mean_hz", "f3_mean_hz", "spectral_slope_db",
    "unvoiced_percent", "voice_breaks_count", "voice_breaks_percent",
    "speech_duration_s", "pauses_count", "pauses_percent", "pause_mean_s",
    "speech_rate_syllables_per_s", "articulation_rate_syllables_per_s",
)  # fmt: skip
"""Each name ends in its unit."""


class VoiceReport(Feature):
    """Thirty named measures of pitch, voice quality, formants and timing, as Praat defines them.

    The vector holds the measures, and then a flag for each: 1 if the clip has it. Where it has
    not, as with the jitter of a whisper, both are 0, and ``named`` gives NaN.
    """

    yields = "vector"

    floor: float = Field(
        75,
        ge=40,
        le=500,
        description="This is the lowest F0 that is looked for, in Hz. Use 50 for creak.",
    )
    ceiling: float = Field(
        600,
        ge=100,
        le=1600,
        description="This is the highest F0 that is looked for, in Hz. Use 1000 for infants, "
        "speech to infants or singing.",
    )
    formant_ceiling: float = Field(
        5500,
        ge=3000,
        le=8000,
        description="Five formants are looked for below this frequency, in Hz. "
        "The usual choices are 5500 for women, 5000 for men and 8000 for children.",
    )
    silence_db: float = Field(
        -25,
        ge=-80,
        lt=0,
        description="A frame is silent if its level, in dB from the clip's loudest, is below this. "
        "Use −20 if there is much background noise.",
    )
    shortest_pause: float = Field(
        0.3, gt=0, le=10, description="A silence is a pause if it lasts this many seconds or more."
    )

    @model_validator(mode="after")
    def _has_range(self) -> Self:
        if self.floor >= self.ceiling:
            raise ValueError(f"the floor, {self.floor:g} Hz, must lie below the ceiling")
        return self

    def dimension(self) -> int:
        return 2 * len(MEASURES)

    def value_names(self) -> tuple[str, ...]:
        return (*MEASURES, *(f"has_{name}" for name in MEASURES))

    def named(self, vector: Array) -> dict[str, float]:
        values, flags = np.split(vector, 2)
        return dict(zip(MEASURES, np.where(flags > 0, values, np.nan).tolist(), strict=True))

    def extract(self, audio: Array) -> Array:
        measures = self._measure(audio) if audio.min() < audio.max() else {}
        if "f0_median_hz" not in measures:
            log.info("no voice, so most values are missing")
        values = np.array([measures.get(name, math.nan) for name in MEASURES])
        known = np.isfinite(values)
        return np.concatenate([np.where(known, values, 0), known], dtype=np.float32)

    def _measure(self, audio: Array) -> dict[str, float]:
        from paraling.dsp.voice_report import Voice

        voice = Voice(audio, self.floor, self.ceiling)
        return (
            voice.pitch()
            | voice.cycles()
            | voice.noise()
            | voice.spectrum(self.formant_ceiling)
            | voice.timing(self.silence_db, self.shortest_pause)
        )
