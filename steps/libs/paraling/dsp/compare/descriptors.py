"""The 65 low-level descriptors of ComParE 2016, smoothed, and their deltas."""

from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.names import DESCRIPTORS, ENERGY, VOICE
from paraling.dsp.compare.periods import voice_quality
from paraling.dsp.compare.samples import LONG_WINDOW, sixteen_bit, whole_frames
from paraling.dsp.compare.spectral import spectral_descriptors
from paraling.dsp.compare.subharmonics import candidates
from paraling.dsp.compare.viterbi import best_path
from paraling.dsp.grid import HOP
from paraling.dsp.jit import njit

_QUIETEST_VOICE = 0.001  # RMS of the windowed frame, with full scale 1.


class Contours(NamedTuple):
    """A clip's descriptors.

    Attributes:
        values: Float32 (130, frames + 4), in the order of ``DESCRIPTORS``. The last four columns
            are for those that come from 20 ms windows, of which more fit in the clip.
        frames: How many windows of 60 ms fit in the clip.
        settled: How many of them the pitch tracker had decided before the clip ended.
    """

    values: Array
    frames: int
    settled: int

    def by_frame(self) -> Array:
        """(frames + 1, 130): smoothing adds a frame at the end, as in openSMILE."""
        return self.values[:, : self.frames + 1].T.copy()


def contours(audio: Array) -> Contours:
    """The descriptors of a clip at 16 kHz with full scale 1."""
    samples = sixteen_bit(audio)
    frames = whole_frames(samples, LONG_WINDOW)
    frequency, voicing, level = candidates(samples)
    f0, voicing, settled = best_path(frequency, voicing)
    audible = level >= _QUIETEST_VOICE
    voice = np.vstack([f0 * audible, voicing * audible, voice_quality(samples, f0 * audible)])
    spectral = spectral_descriptors(samples)

    values = np.empty((len(DESCRIPTORS), spectral.shape[1]), np.float32)
    static, delta = np.split(values, 2)
    voices, crossing_row = len(VOICE), len(VOICE) + len(ENERGY) - 1
    _smooth(voice.astype(np.float32), static[:voices], True)
    _smooth(spectral[: len(ENERGY) - 1], static[voices:crossing_row], False)
    crossings = _crossing_rates(samples, frames, LONG_WINDOW, HOP)
    _smooth(crossings[None], static[crossing_row : crossing_row + 1], False)
    _smooth(spectral[len(ENERGY) - 1 :], static[crossing_row + 1 :], False)
    _deltas_within_segments(static[:voices], delta[:voices])
    _deltas(static[voices:], delta[voices:])
    return Contours(values, frames, settled)


@njit
def _crossing_rates(samples: Array, frames: int, window: int, hop: int) -> Array:
    """The share of each frame's samples that change sign, or are a zero on the way across."""
    rates = np.empty(frames, np.float32)
    for t in range(frames):
        x = samples[t * hop : t * hop + window]
        count = 0
        for n in range(window - 2):
            count += (x[n] * x[n + 1] < 0) | ((x[n + 1] == 0) & (x[n] * x[n + 2] <= 0))
        rates[t] = count / window
    return rates


# Roll-offs and crossing rates take few values, so their contours are full of ties, and rounding
# decides what counts as a peak. The filters below therefore add in float32, in this very order.


@njit
def _smooth(raw: Array, out: Array, skip_zeros: bool) -> None:
    """Means of three frames, repeating the ends. Skipped zeros stay, and count in no mean."""
    last = raw.shape[1] - 1
    for row in range(len(raw)):
        x = raw[row]
        for t in range(out.shape[1]):
            before, here, after = x[min(max(t - 1, 0), last)], x[min(t, last)], x[min(t + 1, last)]
            if not skip_zeros:
                out[row, t] = (here + before + after) / np.float32(3)
            elif here == 0:
                out[row, t] = 0
            else:
                out[row, t] = (here + before + after) / np.float32(1 + (before != 0) + (after != 0))


@njit
def _deltas(static: Array, out: Array) -> None:
    """The slope of a regression over five frames, repeating the ends."""
    last = static.shape[1] - 1
    for row in range(len(static)):
        x = static[row]
        for t in range(last + 1):
            near, far = (
                x[min(t + 1, last)] - x[max(t - 1, 0)],
                x[min(t + 2, last)] - x[max(t - 2, 0)],
            )
            out[row, t] = (near + np.float32(2) * far) / np.float32(10)


@njit
def _deltas_within_segments(static: Array, out: Array) -> None:
    """The same slope from the pairs of frames of which neither is zero.

    In openSMILE the divisor grows with every pair used, from the start of the clip and across
    descriptors, so these deltas fade as the clip goes on. Published ComParE results have that too.
    """
    last = static.shape[1] - 1
    divisor = 10
    for t in range(last + 1):
        for row in range(len(static)):
            total = np.float32(0)
            for reach in (1, 2):
                before, after = static[row, max(t - reach, 0)], static[row, min(t + reach, last)]
                if before != 0 and after != 0:
                    total += np.float32(reach) * (after - before)
                    divisor += reach * reach
            out[row, t] = total / np.float32(divisor)
