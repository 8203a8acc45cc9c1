"""Vowel detection from the sound alone: vowels are the voiced peaks of sonority."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.fbank import log_energies
from paraling.dsp.stretches import stretches

# A logistic regression on the cues. benchmarks/vowel_agreement.py fits it on seven speakers of
# the Berlin emotional speech database, with the phone labels of Burkhardt et al. (2005).
WEIGHTS = np.array([-1.44, 0.08, 0.22, 0.24, -0.05, 0.22, 0.14, 0.19, 0.16, -0.41])
BIAS = 4.96

# Eight mel filters, pooled into bands around 250 Hz, 0.5–1 kHz, 1.5–2.2 kHz and 3–6 kHz.
_BANDS = np.repeat(np.eye(4), [1, 2, 2, 3], axis=1)
_PHONE, _PHRASE = 6, 50  # frames on each side
_DEEPEST = 8.0  # nats, or 35 dB: below that, the level of a band tells only of the room


def cues(audio: Array, pitch: Array) -> Array:
    """Ten values (T, 10) that tell vowels from voiced consonants, whatever the gain.

    They are the voicing strength; the fall in log energy of four bands from their peak within
    60 ms, and then within 500 ms; and the lowest band over the next, which is high in nasals.
    """
    bands = np.log(_BANDS @ np.exp(log_energies(audio, 8, 0.97)[1:], dtype=np.float64))
    falls = [np.maximum(bands - _peak(bands, reach), -_DEEPEST) for reach in (_PHONE, _PHRASE)]
    return np.vstack([pitch[:, 1], *falls, bands[0] - bands[1]]).T


def detect(audio: Array, pitch: Array, threshold: float, shortest: int) -> Array:
    """Whether each frame lies in a vowel, (T,).

    A vowel is a run of at least ``shortest`` voiced frames whose probability passes ``threshold``.
    """
    odds = cues(audio, pitch) @ WEIGHTS + BIAS
    vowel = (pitch[:, 0] > 0) & (odds > np.log(threshold / (1 - threshold)))
    first, last = stretches(vowel).T
    vowel[vowel] = np.repeat(last - first >= shortest, last - first)
    return vowel


def _peak(rows: Array, reach: int) -> Array:
    """The running maximum along each row, over ``reach`` values on each side."""
    margin = np.full((len(rows), reach), -np.inf)
    peak, covered = np.hstack([margin, rows, margin]), 1
    while shift := min(covered, 2 * reach + 1 - covered):
        peak, covered = np.maximum(peak[:, :-shift], peak[:, shift:]), covered + shift
    return peak
