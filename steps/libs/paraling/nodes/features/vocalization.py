"""The frame features of the ComParE 2013 vocalisation task (Szeged, section 4)."""

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.contours import zero_crossing_rate
from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import HOP, RATE
from paraling.nodes.base import Feature
from paraling.nodes.settings import Odd

# The voicing strengths at which the harmonics-to-noise ratio stops, near −20 dB and 40 dB.
_WEAKEST, _STRONGEST = 0.01, 0.9999


class Vocalization(Feature):
    """MFCCs and four voice descriptors, with their local mean and deviation: 141 a frame.

    The inputs are audio, its ``mfcc39`` and its pitch. A frame holds those 39 values; voicing
    probability, HNR in dB, F0 in Hz and zero-crossing rate; and the Δ of these four. The means of
    the 47 over the neighbouring frames follow, and then their standard deviations.
    """

    takes = ("audio", "frames", "frames")
    yields = "frames"
    frame_shift = HOP / RATE
    expects = ("", "", "pitch")

    context: Odd = Field(
        9,
        ge=3,
        le=101,
        description="The local mean and standard deviation span this many frames, an odd number. "
        "openSMILE takes 5.",
    )
    remove_cepstral_mean: bool = Field(
        False,
        description="If true, c1 to c12 lose their mean over the clip, as in openSMILE. This "
        "removes much of the microphone's effect.",
    )

    def extract(self, audio: Array, mfcc: Array, pitch: Array) -> Array:
        f0, strength = pitch.T
        periodic = np.clip(strength, _WEAKEST, _STRONGEST)
        hnr = 10 * np.log10(periodic / (1 - periodic))
        voice = np.stack([strength, hnr, f0, zero_crossing_rate(audio)], axis=1)
        frames = np.hstack([mfcc, with_deltas(voice, order=1)], dtype=np.float32)
        if self.remove_cepstral_mean:
            cepstra = frames[:, 1 : mfcc.shape[1] // 3]
            cepstra -= cepstra.mean(axis=0, dtype=np.float64)
        return np.hstack([frames, *_neighbourhood(frames, self.context)])


def _neighbourhood(frames: Array, context: int) -> tuple[Array, Array]:
    """The mean and standard deviation around each frame. The outer frames repeat past the ends."""
    count, reach = len(frames), context // 2
    padded = frames.take(np.arange(-reach, count + reach), axis=0, mode="clip")
    total, squares, step = np.zeros((3, *frames.shape), np.float32)
    for shift in range(context):
        # Measured from the frame itself, the variance loses no digits to a large mean.
        np.subtract(padded[shift : shift + count], frames, out=step)
        total += step
        squares += np.square(step, out=step)
    total /= context
    return frames + total, np.sqrt(np.maximum(squares / context - total * total, 0))
