"""Time derivatives of frame features."""

from functools import cache

import numpy as np

from paraling.arrays import Array


@cache
def _filters(order: int, width: int) -> Array:
    """Row k is the regression filter applied k + 1 times, centred among zeros."""
    slope = np.arange(-width, width + 1.0)
    slope /= slope @ slope
    rows = np.zeros((order, 2 * order * width + 1))
    taps = np.ones(1)
    for k, row in enumerate(rows):
        taps = np.convolve(taps, slope)
        row[:] = np.pad(taps, (order - k - 1) * width)
    return rows


def with_deltas(frames: Array, order: int = 2, width: int = 2) -> Array:
    """Frames (T, D) beside their derivatives, (T, D·(order + 1)), as Kaldi's ``add-deltas``.

    A derivative is the slope of a regression over ``width`` frames on each side. The first and
    last frames repeat past the ends. Floats keep their precision.
    """
    count, size = frames.shape
    out = np.empty((count, order + 1, size), np.result_type(frames, np.float32))
    out[:, 0] = frames
    if frames.size:
        reach = order * width
        # The filters sum to zero, so removing a frame changes nothing but makes a constant exact.
        padded = np.zeros((count + 2 * reach, size), out.dtype)
        np.subtract(frames, frames[0], out=padded[reach : reach + count])
        padded[reach + count :] = padded[reach + count - 1]
        row, item = padded.strides
        around = np.ndarray((count, 2 * reach + 1, size), out.dtype, padded, 0, (row, row, item))
        np.matmul(_filters(order, width).astype(out.dtype), around, out=out[:, 1:])
    return out.reshape(count, (order + 1) * size)
