"""Long-term voice quality (Aholab, section 4.2)."""

import logging
from typing import Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp import closed_phase
from paraling.dsp.glottal import amplitude_quotient, flow_derivative
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.perturbation import jitter_and_shimmer
from paraling.dsp.stretches import stretches
from paraling.nodes.base import Feature

log = logging.getLogger(__name__)

_SIZE = 768  # samples in a frame: with under four periods, IAIF depends on where they fall
_HANN = np.hanning(_SIZE + 2)[1:-1]
_BLOCK = 128  # frames


class Lvq(Feature):
    """Jitter, shimmer, amplitude quotient, spectral tilt and balance over the vowels: 5 values.

    The inputs are audio, its pitch and its vowels. Each value is measured in each vowel, then
    averaged over the vowels that have it. It is 0 if none has.
    """

    takes = ("audio", "frames", "frames")
    yields = "vector"
    expects = ("", "pitch", "vowels")

    quotient_method: Literal["iaif", "closed_phase"] = Field(
        "iaif",
        description="This method of inverse filtering gives the glottal flow for the amplitude "
        "quotient. conf/feats/lvq.yaml chooses closed_phase, because iaif is far out "
        "for /i/ and /u/ from a high voice.",
    )
    tract_order: int = Field(
        20,
        ge=4,
        le=60,
        description="Iterative adaptive inverse filtering (IAIF) models the vocal tract with this "
        "many poles, two for each formant.",
    )
    source_order: int = Field(
        4, ge=1, le=20, description="IAIF models the glottal source with this many poles."
    )
    tilt_ceiling: float = Field(
        4000,
        ge=1000,
        le=8000,
        description="The spectral tilt is fitted to the harmonics below this frequency, in Hz.",
    )
    balance_split: float = Field(
        1000,
        ge=100,
        le=7000,
        description="The spectral balance compares the energy above this frequency, in Hz, with "
        "that below it.",
    )

    def value_names(self) -> tuple[str, ...]:
        return ("jitter_ppq5", "shimmer_apq5", "naq", "tilt_db_per_octave", "balance_db")

    def named(self, vector: Array) -> dict[str, float]:
        return super().named(np.where(vector == 0, np.nan, vector))

    def extract(self, audio: Array, pitch: Array, vowels: Array) -> Array:
        f0 = pitch[:, 0]
        vowel = (vowels[:, 0] > 0) & (f0 > 0)
        if not vowel.any():
            log.info("no vowel, so all values are 0")
            return np.zeros(5, np.float32)
        spans, frames = stretches(vowel), np.flatnonzero(vowel)
        blocks = np.split(frames, range(_BLOCK, len(frames), _BLOCK))
        measures = np.vstack([self._measure(audio, block, f0[block]) for block in blocks])
        lengths = spans[:, 1] - spans[:, 0]
        by_vowel = np.hstack(
            [jitter_and_shimmer(audio, f0, spans), _means(measures, np.cumsum(lengths) - lengths)]
        )
        means = _means(by_vowel, np.zeros(1, np.intp))[0]
        if np.isnan(means).any():
            log.info("vowels too short or irregular for some values, which are 0")
        return np.nan_to_num(means).astype(np.float32)

    def _measure(self, audio: Array, frames: Array, f0: Array) -> Array:
        """Amplitude quotient, tilt and balance (frames, 3); NaN where there is none."""
        lead = max(self.tract_order, self.source_order)
        speech, periods = _frames(audio, frames, lead), RATE / f0.astype(float)
        source = slopes = flow_derivative(speech, _HANN, self.tract_order, self.source_order)
        if self.quotient_method == "closed_phase":
            longer = _frames(audio, frames, closed_phase.LEAD)
            slopes = closed_phase.flow_derivative(longer, _HANN, periods)
        with np.errstate(divide="ignore", invalid="ignore"):
            quotient = amplitude_quotient(slopes, periods)
            columns = quotient, self._tilt(source, f0), self._balance(speech[:, lead:])
        measures = np.stack(columns, axis=1)
        return np.where(np.isfinite(measures), measures, np.nan)

    def _tilt(self, source: Array, f0: Array) -> Array:
        """The slope, in dB an octave, of a line through the harmonics of the flow derivative."""
        harmonics = np.arange(1, max(2, self.tilt_ceiling // f0.min()) + 1)
        hertz = f0[:, None] * harmonics
        used = (hertz <= self.tilt_ceiling) | (harmonics <= 2)
        bins = np.minimum(np.rint(hertz * (_SIZE / RATE)).astype(np.intp), _SIZE // 2)
        levels = 20 * np.log10(np.abs(np.take_along_axis(np.fft.rfft(source * _HANN), bins, 1)))
        octaves = np.log2(harmonics) * used
        octaves = (octaves - octaves.sum(axis=1, keepdims=True) / used.sum(axis=1)[:, None]) * used
        return (octaves * levels).sum(axis=1) / (octaves * octaves).sum(axis=1)

    def _balance(self, speech: Array) -> Array:
        """The energy of the speech above the split over that below it, in dB."""
        parts = np.fft.rfft(speech * _HANN).view(np.float64)
        low, high = np.split(parts, [2 * round(self.balance_split * _SIZE / RATE)], axis=1)
        return 10 * np.log10(np.einsum("tk,tk->t", high, high) / np.einsum("tk,tk->t", low, low))


def _frames(audio: Array, frames: Array, lead: int) -> Array:
    """The samples under each frame's window, after ``lead`` earlier ones, without their mean."""
    starts = frames * HOP + (WINDOW - _SIZE) // 2
    speech = audio.take(starts[:, None] + np.arange(-lead, _SIZE), mode="clip").astype(float)
    return speech - speech.mean(axis=1, keepdims=True)


def _means(rows: Array, starts: Array) -> Array:
    """The mean of the rows from each start to the next, leaving out NaN where anything is left."""
    known = ~np.isnan(rows)
    counts = np.add.reduceat(known, starts, dtype=np.intp)
    sums = np.add.reduceat(np.where(known, rows, 0), starts)
    return sums / np.where(counts, counts, np.nan)
