"""The statistics that turn a contour into a vector (Aholab, section 4.1)."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from paraling.arrays import Array

# A spread this small beside the values is float32 rounding, and its shape means nothing.
_RESOLUTION = 1e-6


def statistic_names(contours: Iterable[str]) -> tuple[str, ...]:
    """The names of the six statistics of some contours, then of their Δ, then of their ΔΔ."""
    statistics = "mean", "variance", "minimum", "range", "skewness", "kurtosis"
    names = product(("", "_delta", "_delta2"), contours, statistics)
    return tuple(f"{contour}{order}_{statistic}" for order, contour, statistic in names)


def six_statistics(frames: Array) -> Array:
    """Mean, variance, minimum, range, skewness and excess kurtosis: (T, D) to float64 (D·6,).

    The six of the first column come first. Moments divide by T, as in ``scipy.stats``. A constant
    column has no skewness or kurtosis, and no frames give zeros.
    """
    if not len(frames):
        return np.zeros(6 * frames.shape[1])
    values = np.array(frames.T, dtype=np.float64, order="C")
    mean, low, high = values.mean(axis=1), values.min(axis=1), values.max(axis=1)
    values -= mean[:, None]
    squares = values * values
    variance = squares.mean(axis=1)
    varies = variance > (_RESOLUTION * mean) ** 2 + np.finfo(np.float32).tiny
    spread = np.where(varies, variance, 1.0)
    skewness = np.einsum("dt,dt->d", squares, values) / (len(frames) * spread**1.5)
    kurtosis = np.einsum("dt,dt->d", squares, squares) / (len(frames) * spread**2) - 3
    columns = mean, variance, low, high - low, skewness * varies, kurtosis * varies
    return np.stack(columns, axis=1).ravel()
