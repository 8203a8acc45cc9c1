"""Runs of neighbouring frames, such as vowels and voiced speech."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.deltas import with_deltas


def stretches(mask: Array) -> Array:
    """The first frame, and the one after the last, of each run of true values: (runs, 2)."""
    bounded = np.zeros(len(mask) + 2, bool)
    bounded[1:-1] = mask
    return np.flatnonzero(bounded[1:] != bounded[:-1]).reshape(-1, 2)


def with_deltas_inside(frames: Array, mask: Array, width: int = 2) -> Array:
    """``with_deltas`` of each run apart, where ``frames`` has a row for each true value.

    No derivative spans a gap, as the frames on its two sides are not neighbours in time.
    """
    first, last = stretches(mask).T
    ends = np.cumsum(last - first)
    # Each run's outer frames repeat for as far as the second derivative reaches.
    before, after = np.zeros((2, len(frames)), np.intp)
    before[ends - (last - first)] = after[ends - 1] = 2 * width
    copies = before + 1 + after
    spaced = with_deltas(np.repeat(frames, copies, axis=0), width=width)
    return spaced[np.cumsum(copies) - after - 1]
