"""Long-term prosody (Aholab, section 4.3)."""

import logging

import numpy as np

from paraling.arrays import Array
from paraling.dsp.contours import power
from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import HOP, RATE
from paraling.dsp.moments import six_statistics, statistic_names
from paraling.dsp.stretches import stretches, with_deltas_inside
from paraling.nodes.base import Feature
from paraling.nodes.features._settings import DeltaWidth

log = logging.getLogger(__name__)

_STEP = HOP / RATE

_OF_F0 = statistic_names(["f0_hz"])
_OF_A_VOWEL = "f0_slope", "power_slope", "f0", "power", "length"
_OF_VOWELS = (
    "vowel_length_mean",
    "vowel_length_variance",
    *(f"vowel_{of}_{name}" for of in _OF_A_VOWEL[:2] for name in ("mean", "variance", "maximum")),
    *(f"last_vowel_{name}{form}" for form in ("", "_relative") for name in _OF_A_VOWEL),
)


class Lpros(Feature):
    """Statistics of intonation, power, speech rate and the last vowel: 54 values.

    The inputs are audio, its pitch and its vowels. The values follow the paper's order: 18 of F0
    in Hz over voiced frames, 18 of power in dB, 2 of vowel length in seconds, 6 of slopes in vowels
    and 10 of the last vowel. Those that need a voiced frame or a vowel are 0 without one.
    """

    takes = ("audio", "frames", "frames")
    yields = "vector"
    expects = ("", "pitch", "vowels")

    delta_width: DeltaWidth = 2

    def value_names(self) -> tuple[str, ...]:
        return _OF_F0 + statistic_names(["power_db"]) + _OF_VOWELS

    def named(self, vector: Array) -> dict[str, float]:
        values = super().named(vector)
        for names in _OF_F0, _OF_VOWELS:
            if not values[names[0]]:
                values |= dict.fromkeys(names, np.nan)
        return values

    def extract(self, audio: Array, pitch: Array, vowels: Array) -> Array:
        contours = np.stack([pitch[:, 0], power(audio)], axis=1, dtype=np.float64)
        voiced = contours[:, 0] > 0
        vowel = (vowels[:, 0] > 0) & voiced
        if not voiced.any():
            log.info("no voiced frame, so all values but those of power are 0")
        elif not vowel.any():
            log.info("no vowel, so the values of vowels are 0")
        parts = (
            six_statistics(with_deltas_inside(contours[voiced, :1], voiced, self.delta_width)),
            six_statistics(with_deltas(contours[:, 1:], width=self.delta_width)),
            _vowel_statistics(contours, vowel) if vowel.any() else np.zeros(18),
        )
        return np.concatenate(parts, dtype=np.float32)


def _vowel_statistics(contours: Array, vowel: Array) -> Array:
    """The paper's speech-rate, regression and sentence-end features."""
    table = _describe(contours, vowel)
    sizes = np.abs(table)
    slopes, lengths = sizes[:, :2], sizes[:, 4]
    rate = lengths.mean(), lengths.var()
    regression = np.stack([slopes.mean(axis=0), slopes.var(axis=0), slopes.max(axis=0)], axis=1)
    # Rises and falls cancel, so dividing by the mean of signed slopes would have no bound.
    typical = sizes.mean(axis=0)
    relative = table[-1] / np.where(typical > 0, typical, 1)
    return np.concatenate([rate, regression.ravel(), table[-1], relative])


def _describe(contours: Array, vowel: Array) -> Array:
    """A row per vowel: slopes of F0 and power per second, their central values, its length."""
    first, last = stretches(vowel).T
    lengths = last - first
    starts = np.cumsum(lengths) - lengths
    time = (np.flatnonzero(vowel) - np.repeat((first + last - 1) / 2, lengths))[:, None]
    central = (contours[(first + last - 1) // 2] + contours[(first + last) // 2]) / 2
    rises = contours[vowel] - np.repeat(central, lengths, axis=0)
    # Only a vowel of one frame has less spread in time than one of two, and its slope is 0.
    spread = np.maximum(np.add.reduceat(time * time, starts), 0.5)
    slopes = np.add.reduceat(time * rises, starts) / (spread * _STEP)
    return np.column_stack([slopes, central, lengths * _STEP])
