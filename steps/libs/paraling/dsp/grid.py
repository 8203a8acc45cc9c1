"""The sample rate and the frame grid that the speech features share with Kaldi."""

import numpy as np

from paraling.arrays import Array

RATE = 16_000
HOP = 160
WINDOW = 400


def num_frames(samples: int) -> int:
    """Frames of 25 ms, 10 ms apart, in a clip. One shorter than a frame is padded to one."""
    return max(1, 1 + (samples - WINDOW) // HOP)


def excerpt(audio: Array, start: int, length: int) -> Array:
    """``length`` samples from ``start``, with zeros wherever they lie outside the clip."""
    if 0 <= start <= len(audio) - length:
        return audio[start : start + length]
    padded = np.zeros(length, audio.dtype)
    inside = audio[max(start, 0) : max(start + length, 0)]
    padded[max(-start, 0) :][: len(inside)] = inside
    return padded
